//! Turns a pull request on the wire into facts.

use chrono::{SubsecRound, Utc};
use drover_facts::{AutoMerge, MergeMethod, PrFacts, PrNumber, QueueEntry, Repository, build};
use serde_json::Value;

use super::nodes::{count, state};
use super::{activity, branch, checks, timeline};
use crate::ForgeError;
use crate::github::wire::{self, word};

/// A pull request's facts, and what is needed to finish them.
pub(super) struct Reading {
    pub(super) facts: PrFacts,
    /// The failed jobs whose annotations were not asked for: each one's row and node id.
    pub(super) unexplained: Vec<(usize, String)>,
}

pub(super) fn convert(
    repository: &wire::RepositoryFacts,
    wire: wire::PullRequestRepositoryPullRequest,
) -> Result<Reading, ForgeError> {
    let pull = wire.pull_facts;
    let distance = wire.distance.and_then(|base| base.compare);
    let head_commit = pull.commits.nodes.into_iter().flatten().flatten().next();
    let head_commit = head_commit.map(|node| node.commit);
    let head = head_commit.as_ref().filter(|commit| commit.oid == pull.head_ref_oid);
    let head_committed_at = head.map(|head| head.committed_date);
    let (checks, unexplained) = checks::convert(head_commit);
    let (activity, threads) = activity::convert(pull.comments, pull.reviews, wire.review_threads);
    let base_tip = wire.base_ref.as_ref().and_then(|base| base.target.as_ref());
    let branch_tip = pull.head_ref.and_then(|head| head.target);
    let facts = build!(PrFacts {
        number: PrNumber(count(pull.number)),
        node_id: Some(pull.id),
        url: pull.url,
        title: pull.title,
        body: pull.body,
        labels: timeline::labels(pull.labels),
        timeline: timeline::events(pull.timeline_items),
        state: state(&pull.state)?,
        is_draft: pull.is_draft,
        author: pull.author.map(activity::actor),
        author_association: Some(word(&pull.author_association).into()),
        by_viewer: pull.viewer_did_author,
        repository: convert_repository(repository),
        base_ref: pull.base_ref_name,
        base_sha: wire.base_ref.as_ref().and_then(branch::tip),
        base_committed_at: base_tip.and_then(branch::committed_at),
        head_ref: pull.head_ref_name,
        head_sha: Some(pull.head_ref_oid),
        head_committed_at,
        branch_committed_at: branch_tip.as_ref().and_then(branch::committed_at),
        branch_sha: branch_tip.map(|tip| tip.oid),
        is_fork: pull.is_cross_repository,
        created_at: Some(pull.created_at),
        updated_at: Some(pull.updated_at),
        merged_at: pull.merged_at,
        merge_commit_sha: pull.merge_commit.map(|commit| commit.oid),
        mergeable: word(&pull.mergeable).into(),
        merge_state_status: Some(word(&pull.merge_state_status).into()),
        viewer_can_merge: repository.viewer_permission.as_ref().and_then(can_merge),
        auto_merge: pull
            .auto_merge_request
            .map(|order| build!(AutoMerge { by: order.enabled_by.map(activity::actor) })),
        checks,
        rules: wire.base_ref.as_ref().map(branch::rules).unwrap_or_default(),
        review_decision: pull.review_decision.map(|decision| word(&decision).into()),
        review_requests: activity::requests(pull.review_requests),
        activity,
        threads,
        behind: distance.as_ref().map(|distance| count(distance.behind_by)),
        ahead: distance.as_ref().map(|distance| count(distance.ahead_by)),
        has_merge_queue: pull.is_merge_queue_enabled,
        queue_entry: pull.merge_queue_entry.map(|entry| build!(QueueEntry {
            position: count(entry.position),
            state: word(&entry.state).to_lowercase(),
        })),
        read_at: Some(Utc::now().trunc_subsecs(0)),
    });
    Ok(Reading { facts, unexplained })
}

/// Gives each non-null field that was left out of the query its empty value.
pub(super) fn fill_omitted_fields(pull: &mut Value) {
    fn fill(object: Option<&mut Value>, field: &str, value: Value) {
        if let Some(Value::Object(fields)) = object {
            fields.entry(field).or_insert(value);
        }
    }
    fill(Some(pull), "isMergeQueueEnabled", false.into());
    fill(pull.get_mut("baseRef"), "associatedPullRequests", serde_json::json!({}));
    let suites = pull.pointer_mut("/commits/nodes/0/commit/checkSuites/nodes");
    for suite in suites.and_then(Value::as_array_mut).into_iter().flatten() {
        fill(suite.get_mut("workflowRun"), "event", "".into());
    }
}

pub(super) fn can_merge(permission: &wire::RepositoryPermission) -> Option<bool> {
    use wire::RepositoryPermission::{ADMIN, MAINTAIN, READ, TRIAGE, WRITE};
    match permission {
        ADMIN | MAINTAIN | WRITE => Some(true),
        READ | TRIAGE => Some(false),
        _ => None,
    }
}

pub(super) fn convert_repository(repository: &wire::RepositoryFacts) -> Repository {
    let methods = [
        (MergeMethod::Squash, repository.squash_merge_allowed),
        (MergeMethod::Merge, repository.merge_commit_allowed),
        (MergeMethod::Rebase, repository.rebase_merge_allowed),
    ];
    build!(Repository {
        name_with_owner: repository.name_with_owner.clone(),
        default_branch: repository.default_branch_ref.as_ref().map(|branch| branch.name.clone()),
        deletes_merged_branches: repository.delete_branch_on_merge,
        merge_methods: methods.iter().filter(|(_, allowed)| *allowed).map(|(it, _)| *it).collect(),
    })
}
