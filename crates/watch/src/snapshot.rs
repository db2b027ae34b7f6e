//! What a watcher compares from one reading of a pull request to the next.

use std::collections::{BTreeMap, BTreeSet};

use drover_classify::{Code, Outcome, Readiness};
use drover_facts::{Activity, MergeState, Mergeable, PrFacts, PrState, ReviewState, Sha};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::delta::fingerprint;
use crate::gaps::{has_passing_gap, is_incomplete, may_close};

/// The blockers that rest on mergeability, which the forge forgets whenever the base moves.
const NEED_MERGEABILITY: [Code; 4] =
    [Code::Conflicts, Code::Behind, Code::Protection, Code::ChecksUnknown];

/// Everything about a pull request that is worth waking for. It holds no times and no prose.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    /// Open, closed or merged.
    pub state: PrState,
    /// Its latest commit.
    pub head_sha: Option<Sha>,
    /// The branch that it merges into.
    pub base_ref: String,
    /// The tip of that branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_sha: Option<Sha>,
    /// Whether it is in the merge queue.
    pub queued: bool,
    /// Each blocker, as `code (needs)`.
    pub blockers: BTreeSet<String>,
    /// The gravest outcome under each check's name.
    pub checks: BTreeMap<String, String>,
    /// Each reviewer's state.
    pub reviewers: BTreeMap<String, String>,
    /// The file of each unresolved thread, by the thread's id.
    pub open_threads: BTreeMap<String, String>,
    /// How many comments and reviews each author has written, with a digest of them.
    pub posts: BTreeMap<String, String>,
    /// A digest of its title and description.
    pub description: String,
}

impl Snapshot {
    /// Takes a snapshot. Whatever this reading failed to see is kept from the `last` one, so that
    /// a hiccup of the forge is no change.
    pub fn of(facts: &PrFacts, readiness: &Readiness, last: Option<&Self>) -> Self {
        let open = facts.threads.seen().iter().filter(|thread| !thread.is_resolved);
        let blockers = readiness.blockers.iter().filter(|it| it.code != Code::MergeabilityUnknown);
        let reviewers = readiness.reviewers.iter();
        let mut snapshot = Self {
            state: facts.state,
            head_sha: facts.head_sha.clone(),
            base_ref: facts.base_ref.clone(),
            base_sha: facts.base_sha.clone(),
            queued: facts.queue_entry.is_some(),
            blockers: blockers.map(|it| format!("{} ({})", it.code, it.needs)).collect(),
            checks: checks(readiness),
            reviewers: reviewers.map(|it| (it.name.clone(), it.state.to_string())).collect(),
            open_threads: open.map(|it| (it.id.clone(), it.location.path.clone())).collect(),
            posts: posts(facts.activity.seen()),
            description: short_digest(&json!({ "title": facts.title, "body": facts.body })),
        };
        if let Some(last) = last.filter(|last| last.head_sha == facts.head_sha) {
            snapshot.fill_gaps(facts, readiness, last);
        }
        snapshot
    }

    fn fill_gaps(&mut self, facts: &PrFacts, readiness: &Readiness, last: &Self) {
        if may_close(&facts.checks.rows) || may_close(&facts.checks.runs) || may_close(&facts.rules)
        {
            self.checks.clone_from(&last.checks);
        }
        if may_close(&facts.threads) {
            self.open_threads.clone_from(&last.open_threads);
        }
        if may_close(&facts.threads) || may_close(&facts.activity) {
            self.posts.clone_from(&last.posts);
        }
        if self.state != PrState::Open {
            // The base of what has ended moves on, and means nothing to it.
            self.base_sha.clone_from(&last.base_sha);
        } else if has_passing_gap(facts) || is_incomplete(readiness) {
            self.blockers.clone_from(&last.blockers);
            self.reviewers.clone_from(&last.reviewers);
        } else if facts.mergeable == Mergeable::Unknown
            || facts.merge_state_status == Some(MergeState::Unknown)
        {
            let codes = NEED_MERGEABILITY.map(|code| format!("{code} "));
            let is_unjudged = |blocker: &&String| codes.iter().any(|it| blocker.starts_with(it));
            self.blockers.extend(last.blockers.iter().filter(is_unjudged).cloned());
        }
    }
}

fn checks(readiness: &Readiness) -> BTreeMap<String, String> {
    let mut gravest = BTreeMap::<&str, Outcome>::new();
    for check in readiness.checks.iter().filter(|check| !check.waived) {
        let outcome = gravest.entry(&check.name).or_insert(check.outcome);
        *outcome = check.outcome.min(*outcome);
    }
    gravest.into_iter().map(|(name, outcome)| (name.to_owned(), outcome.to_string())).collect()
}

/// Unsent drafts are nobody's news, and neither is what Drover wrote for the caller.
fn posts(activity: &[Activity]) -> BTreeMap<String, String> {
    let is_news = |entry: &&Activity| {
        let is_drovers = entry.by_viewer && entry.body.contains("<!-- drover:");
        !entry.is_draft() && !is_drovers
    };
    let mut by_author = BTreeMap::<&str, Vec<Value>>::new();
    for entry in activity.iter().filter(is_news) {
        let Activity { id, kind, body, review_state, thread_id, .. } = entry;
        let post = json!({ "id": id, "kind": kind, "body": body, "state": review_state });
        // Each lone reply comes wrapped in a review of its own that says nothing.
        let is_wrapper =
            body.is_empty() && thread_id.is_none() && *review_state == Some(ReviewState::Commented);
        if !is_wrapper {
            by_author.entry(entry.author_name()).or_default().push(post);
        }
    }
    let summary = |(author, posts): (&str, Vec<Value>)| {
        (author.to_owned(), format!("{} ({})", posts.len(), short_digest(&posts.into())))
    };
    by_author.into_iter().map(summary).collect()
}

fn short_digest(value: &Value) -> String {
    fingerprint(value).chars().take(8).collect()
}
