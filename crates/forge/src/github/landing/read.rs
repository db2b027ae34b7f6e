//! What merging and cleaning up depend on.

use drover_facts::{PrFacts, PrNumber, Sha, Time};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::github::graphql::{Call, decode};

use crate::github::read::{actor, checks};
use crate::github::{GitHub, wire};
use crate::{ForgeError, MergedPull, QueueRemoval};

const DEFAULT_BRANCH: &str = "query DefaultBranch($owner: String!, $name: String!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) { defaultBranchRef { name } }
}";
const MERGED_PULLS: &str = "query MergedPulls($owner: String!, $name: String!, $commit: GitObjectID!
    $branch: String!
) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        id
        named: pullRequests(headRefName: $branch, states: [MERGED], last: 20) { nodes { number state headRefOid baseRefName baseRepository { id } } }
        object(oid: $commit) { ... on Commit {
            associatedPullRequests(last: 20) { nodes { number state headRefOid baseRefName baseRepository { id } } }
        } }
    }
}";
const REMOVALS: &str = "query QueueRemovals($owner: String!, $name: String!, $number: Int!, $size: Int!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) { pullRequest(number: $number) {
        timelineItems(last: 40, itemTypes: [ADDED_TO_MERGE_QUEUE_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT, PULL_REQUEST_COMMIT, HEAD_REF_FORCE_PUSHED_EVENT]) {
            nodes { __typename ... on AddedToMergeQueueEvent { createdAt } ... on RemovedFromMergeQueueEvent {
                reason createdAt actor { ...Account } beforeCommit { ...CommitChecks }
            } }
        }
    } }
}";

impl GitHub {
    pub(crate) fn default_branch(&self) -> Result<String, ForgeError> {
        let answer = self.graphql(&Call::read("DefaultBranch", DEFAULT_BRANCH, json!({})))?;
        answer.whole("/repository/defaultBranchRef/name")
    }

    pub(crate) fn has_native_stacks(&self) -> Result<bool, ForgeError> {
        // A rate limit is an error by now, so a 403 can only mean that the feature is off.
        let reply = self.http.send(&self.get(&["stacks"]).query("per_page", 1))?;
        if matches!(reply.status, 403 | 404) { Ok(false) } else { reply.success().map(|_| true) }
    }

    pub(crate) fn merged_pulls(
        &self,
        branch: Option<&str>,
        commit: &Sha,
    ) -> Result<Vec<MergedPull>, ForgeError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Candidate {
            number: PrNumber,
            head_ref_oid: Sha,
            base_ref_name: String,
        }
        let omitted: &[_] = if branch.is_some() { &[] } else { &["named"] };
        let variables = json!({ "branch": branch, "commit": commit });
        let call = Call { omitted, ..Call::read("MergedPulls", MERGED_PULLS, variables) };
        let found: Value = self.graphql(&call)?.whole("/repository")?;
        let lists = [&found["named"]["nodes"], &found["object"]["associatedPullRequests"]["nodes"]];
        let mut merged = Vec::new();
        for pull in lists.into_iter().filter_map(Value::as_array).flatten() {
            let Candidate { number, head_ref_oid: head, base_ref_name: base_ref } = decode(pull)?;
            let candidate = MergedPull { number, head, base_ref };
            // A commit is also associated with pull requests in the repository's forks and parent.
            let is_ours = pull["baseRepository"]["id"] == found["id"];
            if is_ours && pull["state"] == "MERGED" && !merged.contains(&candidate) {
                merged.push(candidate);
            }
        }
        Ok(merged)
    }

    pub(crate) fn merged_beneath(&self, pr: &PrFacts) -> Result<Vec<MergedPull>, ForgeError> {
        match self.pull_commits(pr)?.as_slice() {
            [first, _, ..] => self.merged_pulls(None, &first.sha),
            _ => Ok(Vec::new()),
        }
    }

    pub(crate) fn queue_removals(&self, pr: &PrFacts) -> Result<Vec<QueueRemoval>, ForgeError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Removal {
            reason: Option<String>,
            created_at: Time,
            actor: Option<wire::Account>,
            before_commit: Option<wire::CommitChecks>,
        }
        if !pr.has_merge_queue {
            return Ok(Vec::new());
        }
        let call =
            Call::read("QueueRemovals", REMOVALS, json!({ "number": pr.number, "size": 100 }));
        let mut answer = self.graphql(&Call { omitted: &["annotations", "policyFile"], ..call })?;
        // The group's checks only add detail, and a fine-grained token may not read them.
        answer.problems.retain(|it| !it.is_under("beforeCommit"));
        let events: Vec<Value> = answer.whole("/repository/pullRequest/timelineItems/nodes")?;
        let is_push = |event: &Value| event.get("createdAt").is_none();
        let since_last_push = events.rsplit(is_push).next().unwrap_or_default();
        let convert = |removal: Removal, enqueued_at| QueueRemoval {
            enqueued_at,
            reason: removal.reason.map(|reason| reason.to_lowercase().into()),
            actor: removal.actor.map(actor),
            at: Some(removal.created_at),
            group_checks: checks::convert(removal.before_commit).0,
        };
        let (mut removals, mut entered) = (Vec::new(), None);
        for event in since_last_push {
            if event["__typename"] == "AddedToMergeQueueEvent" {
                entered = decode(&event["createdAt"])?;
            } else {
                removals.push(convert(decode(event)?, entered.take()));
            }
        }
        Ok(removals)
    }
}
