//! The checks of a commit that is named by its id.

use drover_facts::{Checks, Mergeable, PrFacts, PrState, Sha, build};
use serde_json::{Value, json};

use super::checks;
use super::gaps::Gaps;
use super::paging::{HEAD_COMMIT, PAGE_SIZE};
use crate::ForgeError;
use crate::github::graphql::{Call, decode};
use crate::github::{GitHub, wire};

const COMMIT: &str =
    "query Commit($owner: String!, $name: String!, $commit: GitObjectID!, $size: Int!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) { commit: object(oid: $commit) { ...CommitChecks } }
}";

impl GitHub {
    pub(crate) fn checks_of(&self, id: &Sha) -> Result<Checks, ForgeError> {
        let mut gaps = Gaps::default();
        let mut commit = self.read_commit(id.as_str(), &["policyFile"], &mut gaps)?;
        self.read_later_checks(&mut commit, &mut gaps)?;
        let (checks, _) = checks::convert(decode(&commit)?);
        let mut facts = build!(PrFacts { checks, head_sha: Some(id.clone()) });
        gaps.mark(&mut facts);
        self.fall_back_where_refused(&mut facts);
        Ok(facts.checks)
    }

    /// The list of commits can trail a push, and after a retarget it can end with an ancestor for
    /// good. Where the head cannot be had either, the checks stay those of another commit.
    pub(super) fn put_head_last(
        &self,
        pull: &mut Value,
        omitted: &[&'static str],
        gaps: &mut Gaps,
    ) {
        let Some(head) = pull["headRefOid"].as_str() else { return };
        if pull.pointer(HEAD_COMMIT).is_none_or(|last| last["oid"] != head)
            && let Ok(commit @ Value::Object(_)) = self.read_commit(head, omitted, gaps)
        {
            pull["commits"] = json!({ "nodes": [{ "commit": commit }] });
        }
    }

    /// What has reported on the test merge commit takes the place of the same name on the head.
    pub(super) fn add_test_merge_checks(&self, facts: &mut PrFacts, commit: &Sha) {
        // Until GitHub has worked out mergeability, that commit may be an earlier head's.
        if facts.state != PrState::Open || facts.mergeable != Mergeable::Mergeable {
            return;
        }
        let rows = &mut facts.checks.rows;
        match self.checks_of(commit) {
            Err(error) => error.mark(rows),
            Ok(Checks { rows: merged, .. }) => {
                merged.gap().inspect(|gap| rows.mark_unknown(*gap));
                let merged = merged.seen();
                rows.seen_mut().retain(|row| {
                    !merged.iter().any(|it| (it.kind, &it.name) == (row.kind, &row.name))
                });
                rows.seen_mut().extend_from_slice(merged);
            }
        }
    }

    fn read_commit(
        &self,
        id: &str,
        omitted: &[&'static str],
        gaps: &mut Gaps,
    ) -> Result<Value, ForgeError> {
        let call = Call::read("Commit", COMMIT, json!({ "commit": id, "size": PAGE_SIZE }));
        let mut answer = self.graphql(&Call { omitted, ..call })?;
        gaps.note(&answer.problems, "pullRequest");
        Ok(answer.data.pointer_mut("/repository/commit").map(Value::take).unwrap_or_default())
    }
}

/// The test merge commit, if anything has reported on it.
pub(super) fn reported_test_merge(pull: &wire::PullFacts) -> Option<Sha> {
    let commit = pull.potential_merge_commit.as_ref()?;
    (commit.status.is_some() || commit.status_check_rollup.is_some()).then(|| commit.oid.clone())
}
