//! The root of the facts.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Activity, Actor, Association, BranchRules, Checks, MergeState, Mergeable, PolicyFile, PrNumber,
    QueueEntry, Reaction, Repository, ReviewDecision, ReviewRequest, Section, Sha, Stack, Thread,
    Time,
};

/// One reading of one pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PrFacts {
    /// Its number.
    pub number: PrNumber,
    /// The id by which the forge's writes name it, where that is not the number.
    pub node_id: Option<String>,
    /// Its page.
    pub url: String,
    /// Its title, which is untrusted.
    pub title: String,
    /// Its description, which is untrusted.
    pub body: String,
    /// Open, closed or merged.
    pub state: PrState,
    /// Whether it is a draft.
    pub is_draft: bool,
    /// Who opened it; `None` for a deleted account.
    pub author: Option<Actor>,
    /// That author's tie to the repository.
    pub author_association: Option<Association>,
    /// The repository that it asks to change.
    pub repository: Repository,
    /// The branch that it merges into.
    pub base_ref: String,
    /// The live tip of that branch.
    pub base_sha: Option<Sha>,
    /// When that tip was committed.
    pub base_committed_at: Option<Time>,
    /// Its own branch.
    pub head_ref: String,
    /// Its latest commit.
    pub head_sha: Option<Sha>,
    /// When that commit was made, which is no later than it was pushed.
    pub head_committed_at: Option<Time>,
    /// The live tip of its branch, which the forge's `head_sha` can trail.
    pub branch_sha: Option<Sha>,
    /// When that tip was committed; it may be left unread where the tip is the head.
    pub branch_committed_at: Option<Time>,
    /// Whether its branch is in another repository.
    pub is_fork: bool,
    /// When it last changed. Checks and the base move without moving this.
    pub updated_at: Option<Time>,
    /// When it was merged.
    pub merged_at: Option<Time>,
    /// The commit that merged it.
    pub merge_commit_sha: Option<Sha>,
    /// Whether it merges without a conflict.
    pub mergeable: Mergeable,
    /// Whether the forge would accept a merge; `None` on a forge that does not say.
    pub merge_state_status: Option<MergeState>,
    /// What reported on its head.
    pub checks: Checks,
    /// Whether the repository runs CI on pull requests; looked up only when no CI has reported.
    pub repository_runs_ci: Option<bool>,
    /// What the base demands.
    pub rules: Section<BranchRules>,
    /// The forge's summary of the reviews; `None` where the base demands no review.
    pub review_decision: Option<ReviewDecision>,
    /// The reviews still awaited.
    pub review_requests: Section<Vec<ReviewRequest>>,
    /// Comments, reviews and inline comments, the viewer's unsent drafts included.
    pub activity: Section<Vec<Activity>>,
    /// The conversations on the diff.
    pub threads: Section<Vec<Thread>>,
    /// The latest reactions to it. One that is missing can only keep a reviewer awaited.
    pub reactions: Vec<Reaction>,
    /// Whether the reactions were read. Not every reading can afford them.
    pub has_read_reactions: bool,
    /// The repository's `AUTOMATED_REVIEW_ROUNDS` variable, if it is set and was read.
    pub review_round_cap: Option<u32>,
    /// How many commits of the base the head lacks; `None` when that is not known.
    pub behind: Option<u32>,
    /// How many commits of the head the base lacks; `None` when that is not known.
    pub ahead: Option<u32>,
    /// Whether the base has a merge queue.
    pub has_merge_queue: bool,
    /// Its place in that queue.
    pub queue_entry: Option<QueueEntry>,
    /// What it stands on.
    pub stack: Section<Stack>,
    /// The configuration that governs it, if the [trunk](Self::trunk) has one.
    pub policy: Section<Option<PolicyFile>>,
    /// Other files of the trunk that came with the reading, by path; `None` for one that is absent.
    pub trunk_files: BTreeMap<String, Option<String>>,
    /// When all this was read, so that a replay judges ages as the first reading did.
    pub read_at: Option<Time>,
}

impl PrFacts {
    /// The branch on which this work finally lands: the base, or the base of the whole stack.
    pub fn trunk(&self) -> &str {
        let stack = self.stack.seen();
        match (&stack.native, stack.below.first()) {
            (Some(native), _) => &native.base_ref,
            (None, Some(bottom)) => &bottom.base_ref,
            (None, None) => &self.base_ref,
        }
    }
}

/// Where a pull request is in its life.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PrState {
    /// Neither merged nor closed.
    #[default]
    Open,
    /// Closed without a merge.
    Closed,
    /// Merged.
    Merged,
}
