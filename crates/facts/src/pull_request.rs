//! The root of the facts.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Activity, Actor, Association, AutoMerge, BranchRules, Change, Checks, CiSigns, CommitChecks,
    Event, MergeState, Mergeable, PolicyFile, PrNumber, PrState, Push, QueueEntry, Reaction,
    Repository, ReviewDecision, ReviewRequest, Section, Sha, Stack, Thread, Time,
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
    /// Its labels.
    pub labels: Section<Vec<String>>,
    /// Open, closed or merged.
    pub state: PrState,
    /// Whether it is a draft.
    pub is_draft: bool,
    /// Who opened it; `None` for a deleted account.
    pub author: Option<Actor>,
    /// Whether the token that read it belongs to that author.
    pub by_viewer: bool,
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
    /// Whether it never had a branch, as when it was pushed with Gitea's AGit.
    pub has_no_branch: bool,
    /// What has been done to it, oldest first.
    pub timeline: Section<Vec<Event>>,
    /// The latest pushes to its branch, oldest first; looked up only where a label is the authority.
    pub pushes: Section<Vec<Push>>,
    /// When it was opened.
    pub created_at: Option<Time>,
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
    /// Why a forge that has no merge state will refuse a merge, whatever the checks and reviews say.
    pub merge_refusals: Vec<String>,
    /// Whether the token may merge into the base; `None` where the forge does not say.
    pub viewer_can_merge: Option<bool>,
    /// The forge's own auto-merge, if somebody has armed it.
    pub auto_merge: Option<AutoMerge>,
    /// What reported on its head.
    pub checks: Checks,
    /// The last commits of its base, newest first; looked up only when it is red itself.
    pub base_history: Vec<CommitChecks>,
    /// What reports on the repository's pull requests; looked up only when its own CI is in doubt.
    pub ci_signs: Option<CiSigns>,
    /// Whether the repository runs CI on pull requests, for facts that have no `ciSigns`.
    pub repository_runs_ci: Option<bool>,
    /// What the base demands.
    pub rules: Section<BranchRules>,
    /// The forge's summary of the reviews; `None` where the base demands no review.
    pub review_decision: Option<ReviewDecision>,
    /// The reviews still awaited: each was asked for after that reviewer's last one.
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
    /// The text of that file at its own head, which never governs it; `None` if it is absent there.
    pub head_policy: Section<Option<String>>,
    /// The pull requests that its description depends on, as far as they were looked up.
    pub dependencies: Vec<Dependency>,
    /// Whether each of these logins has write access; looked up only for those who lift a hold.
    pub may_write: BTreeMap<String, bool>,
    /// Other files of the trunk that came with the reading, by path; `None` for one that is absent.
    pub trunk_files: BTreeMap<String, Option<String>>,
    /// When all this was read, so that a replay judges ages as the first reading did.
    pub read_at: Option<Time>,
}

/// How the name of each branch of a train starts.
pub const BATCH_BRANCHES: &str = "drover/train/";

impl PrFacts {
    /// Whether it is a train's batch, which is no member of the fleet.
    pub fn is_batch(&self) -> bool {
        !self.is_fork && self.head_ref.starts_with(BATCH_BRANCHES)
    }

    /// The branch on which this work finally lands: the base, or the base of the whole stack.
    pub fn trunk(&self) -> &str {
        let stack = self.stack.seen();
        match (&stack.native, stack.below.first()) {
            (Some(native), _) => &native.base_ref,
            (None, Some(bottom)) => &bottom.base_ref,
            (None, None) => &self.base_ref,
        }
    }

    /// The branches that used to be its base, each with the time that it left, oldest first.
    pub fn former_bases(&self) -> impl DoubleEndedIterator<Item = (&str, Time)> {
        self.timeline.seen().iter().filter_map(|event| match &event.change {
            Change::RetargetedFrom(branch) => Some((branch.as_str(), event.at)),
            _ => None,
        })
    }

    /// When its base was last changed.
    pub fn base_changed_at(&self) -> Option<Time> {
        self.former_bases().next_back().map(|(_, at)| at)
    }

    /// When it was given a label that it still has, in any letter case.
    pub fn labelled_at(&self, name: &str) -> Option<Time> {
        let label =
            self.labels.seen().iter().find(|it| it.to_lowercase() == name.trim().to_lowercase())?;
        self.last(&Change::Labeled(label.clone())).map(|event| event.at)
    }

    /// The last time that this was done to it.
    pub fn last(&self, change: &Change) -> Option<&Event> {
        self.timeline.seen().iter().rfind(|event| event.change == *change)
    }
}

/// A pull request that must merge first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Dependency {
    /// Its name, such as `acme/widgets#12`.
    pub name: String,
    /// Its state; `None` if the token finds no such pull request.
    pub state: Section<Option<PrState>>,
}
