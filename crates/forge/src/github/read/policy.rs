//! `sdlc.yaml`, on a branch or at a commit.

use drover_facts::{PrFacts, decode_text};
use serde_json::json;

use crate::ForgeError;
use crate::github::graphql::Call;
use crate::github::{GitHub, wire};

const POLICY_FILE: &str = "sdlc.yaml";
const POLICY: &str = "query Policy($owner: String!, $name: String!, $file: String!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) { object(expression: $file) { ...PolicyBlob } }
}";

impl GitHub {
    pub(super) fn policy_on(&self, branch: &str) -> Result<Option<String>, ForgeError> {
        let variables = json!({ "file": format!("refs/heads/{branch}:{POLICY_FILE}") });
        let answer = self.graphql(&Call::read("Policy", POLICY, variables))?;
        self.policy_text(branch, answer.whole::<Option<_>>("/repository/object")?.as_ref())
    }

    /// `object` is what the commit of the checks holds.
    pub(super) fn add_head_policy(&self, facts: &mut PrFacts, object: Option<&wire::PolicyBlob>) {
        let Some(head) = facts.head_sha.as_ref().filter(|_| facts.checks.commit == facts.head_sha)
        else {
            return facts.head_policy.mark_unknown("GitHub did not give the head commit");
        };
        match self.policy_text(head.as_str(), object) {
            Ok(text) => *facts.head_policy.seen_mut() = text,
            Err(error) => error.mark(&mut facts.head_policy),
        }
    }

    /// The text of the object that a query found at `revision`.
    pub(super) fn policy_text(
        &self,
        revision: &str,
        object: Option<&wire::PolicyBlob>,
    ) -> Result<Option<String>, ForgeError> {
        let Some(wire::PolicyBlob::Blob(blob)) = object else { return Ok(None) };
        let text = match faithful_text(blob) {
            Some(text) => decode_text(text.as_bytes()),
            None => {
                let request = self.get(&["contents", POLICY_FILE]).query("ref", revision);
                let reply =
                    self.http.send(&request.header("accept", "application/vnd.github.raw"))?;
                decode_text(&reply.success()?.body)
            }
        };
        text.map(Some).map_err(|error| ForgeError::Unusable(format!("on {revision}, {error}")))
    }
}

/// GraphQL cuts a long file short and takes UTF-16 for binary, and then the bytes must be fetched.
pub(super) fn faithful_text(blob: &wire::PolicyBlobOnBlob) -> Option<&str> {
    blob.text.as_deref().filter(|text| !blob.is_truncated && !text.contains(['\0', '\u{fffd}']))
}
