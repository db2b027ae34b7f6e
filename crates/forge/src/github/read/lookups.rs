//! What only some pull requests need: the layers of a stack, another branch's policy, and whether
//! CI is expected. Each answer is shared by the pull requests of one read.

use std::collections::HashMap;

use drover_facts::{Layer, NativeStack, PolicyFile, PrFacts, PrState, Stack, build, decode_text};
use serde::Deserialize;
use serde_json::{Value, json};

use super::branch;
use crate::ForgeError;
use crate::github::graphql::{Call, decode};
use crate::github::{GitHub, wire};

const POLICY_FILE: &str = "sdlc.yaml";
const MAX_LAYERS: usize = 100;

const BRANCH: &str = "query Branch($owner: String!, $name: String!, $branch: String!
    $size: Int!
) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) { ref(qualifiedName: $branch) { ...BranchFacts } }
}";
const NATIVE_STACK: &str = "query NativeStack($owner: String!, $name: String!, $number: Int!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { stack {
        number size baseRefName entries(first: 100) { nodes { position pullRequest { ...LayerFacts } } }
    } } }
}";
const POLICY: &str = "query Policy($owner: String!, $name: String!, $file: String!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) { object(expression: $file) { ...PolicyBlob } }
}";
const RECENT_CHECKS: &str = "query RecentChecks($owner: String!, $name: String!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        pullRequests(first: 10, orderBy: {field: UPDATED_AT, direction: DESC}) {
            nodes { commits(last: 5) { nodes { commit { statusCheckRollup { state } } } } }
        }
    }
}";

/// What the first answer says that a pull request stands on.
pub(super) struct Footing {
    is_in_native_stack: bool,
    parent: Result<Option<Layer>, ForgeError>,
}

impl Footing {
    pub(super) fn of(pull: &wire::PullFacts) -> Self {
        let parent = pull.base_ref.as_ref().map_or(Ok(None), branch::owner);
        Self { is_in_native_stack: pull.stack.is_some(), parent }
    }
}

pub(super) struct Lookups<'a> {
    github: &'a GitHub,
    owners: HashMap<String, Result<Option<Layer>, ForgeError>>,
    policies: HashMap<String, Result<Option<String>, ForgeError>>,
    runs_ci: Option<Option<bool>>,
}

impl<'a> Lookups<'a> {
    pub(super) fn new(github: &'a GitHub) -> Self {
        Self { github, owners: HashMap::new(), policies: HashMap::new(), runs_ci: None }
    }

    pub(super) fn complete(
        &mut self,
        facts: &mut PrFacts,
        repository: &wire::RepositoryFacts,
        footing: Footing,
    ) {
        match self.stack(facts, footing) {
            Ok(stack) => *facts.stack.seen_mut() = stack,
            Err(error) => error.mark(&mut facts.stack),
        }

        self.add_policy(facts, repository);

        let has_no_checks =
            facts.checks.rows.seen().is_empty() && facts.checks.runs.seen().is_empty();
        if has_no_checks && facts.state == PrState::Open {
            facts.repository_runs_ci =
                *self.runs_ci.get_or_insert_with(|| self.github.runs_ci().ok());
        }
    }

    pub(super) fn add_policy(&mut self, facts: &mut PrFacts, repository: &wire::RepositoryFacts) {
        let branch = facts.trunk().to_owned();
        let is_default = facts.repository.default_branch.as_ref() == Some(&branch);
        let github = self.github;
        let text = self.policies.entry(branch.clone()).or_insert_with(|| match is_default {
            true => github.policy_text(&branch, repository.policy.as_ref()),
            false => github.policy_on(&branch),
        });
        match text.clone() {
            Ok(text) => {
                *facts.policy.seen_mut() = text.map(|text| build!(PolicyFile { branch, text }))
            }
            Err(error) => error.mark(&mut facts.policy),
        }
    }

    fn stack(&mut self, facts: &PrFacts, footing: Footing) -> Result<Stack, ForgeError> {
        if footing.is_in_native_stack {
            return self.github.native_stack(facts);
        }
        let is_default = |branch: &String| facts.repository.default_branch.as_ref() == Some(branch);
        let mut below = Vec::<Layer>::new();
        let mut next = if is_default(&facts.base_ref) { None } else { footing.parent? };
        while let Some(layer) = next.take() {
            if layer.number == facts.number || below.contains(&layer) || below.len() == MAX_LAYERS {
                let cause = "it has no bottom layer; give one of its pull requests another base";
                return Err(ForgeError::Unusable(cause.to_owned()));
            }
            if layer.state == PrState::Open && !is_default(&layer.base_ref) {
                let owner = self.owners.entry(layer.base_ref.clone());
                next = owner.or_insert_with(|| self.github.owner_of(&layer.base_ref)).clone()?;
            }
            below.insert(0, layer);
        }
        Ok(build!(Stack { below }))
    }
}

impl GitHub {
    pub(in crate::github) fn branch_facts(
        &self,
        name: &str,
    ) -> Result<Option<wire::BranchFacts>, ForgeError> {
        let variables = json!({ "branch": format!("refs/heads/{name}"), "size": 100 });
        let mut answer = self.graphql(&Call::read("Branch", BRANCH, variables))?;
        answer.problems.retain(super::gaps::hides_rules);
        answer.whole("/repository/ref")
    }

    fn owner_of(&self, name: &str) -> Result<Option<Layer>, ForgeError> {
        self.branch_facts(name)?.as_ref().map_or(Ok(None), branch::owner)
    }

    fn native_stack(&self, facts: &PrFacts) -> Result<Stack, ForgeError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct WireStack {
            number: u32,
            size: usize,
            base_ref_name: String,
            entries: Value,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Entry {
            position: u32,
            pull_request: wire::LayerFacts,
        }
        let call = Call::read("NativeStack", NATIVE_STACK, json!({ "number": facts.number }));
        let stack: WireStack = self.graphql(&call)?.whole("/repository/pullRequest/stack")?;
        let mut entries: Vec<Entry> = decode(&stack.entries["nodes"])?;
        entries.sort_by_key(|entry| entry.position);
        let layers = entries.iter().map(|entry| branch::layer(&entry.pull_request));
        let mut below = layers.collect::<Result<Vec<_>, _>>()?;

        let place = below.iter().position(|layer| layer.number == facts.number);
        let place = place.filter(|_| below.len() >= stack.size).ok_or_else(|| {
            ForgeError::Interrupted("the list of the stack's layers was cut short".to_owned())
        })?;
        let above = below.drain(place..).skip(1).collect();
        let native =
            build!(NativeStack { number: stack.number, base_ref: stack.base_ref_name, above });
        Ok(build!(Stack { below, native: Some(native) }))
    }

    fn policy_on(&self, branch: &str) -> Result<Option<String>, ForgeError> {
        let variables = json!({ "file": format!("refs/heads/{branch}:{POLICY_FILE}") });
        let answer = self.graphql(&Call::read("Policy", POLICY, variables))?;
        self.policy_text(branch, answer.whole::<Option<_>>("/repository/object")?.as_ref())
    }

    fn policy_text(
        &self,
        branch: &str,
        object: Option<&wire::PolicyBlob>,
    ) -> Result<Option<String>, ForgeError> {
        let Some(wire::PolicyBlob::Blob(blob)) = object else { return Ok(None) };
        let decoded = |bytes: &[u8]| {
            decode_text(bytes)
                .map_err(|error| ForgeError::Unusable(format!("on {branch}, {error}")))
        };
        let is_faithful = |text: &&String| !blob.is_truncated && !text.contains(['\0', '\u{fffd}']);
        if let Some(text) = blob.text.as_ref().filter(is_faithful) {
            return Ok(Some(decoded(text.as_bytes())?));
        }
        // GraphQL takes UTF-16 for binary, so fetch the bytes.
        let request = self.get(&["contents", POLICY_FILE]).query("ref", branch);
        let reply = self.http.send(&request.header("accept", "application/vnd.github.raw"))?;
        decoded(&reply.success()?.body).map(Some)
    }

    /// Whether Actions has ever run on a pull request, or any check on a recent one's last commits.
    /// Earlier commits count, or a branch that was just updated would seem to have no CI.
    fn runs_ci(&self) -> Result<bool, ForgeError> {
        let answer = self.graphql(&Call::read("RecentChecks", RECENT_CHECKS, json!({})))?;
        let recent: Vec<Value> = answer.whole("/repository/pullRequests/nodes")?;
        let mut commits =
            recent.iter().filter_map(|it| it["commits"]["nodes"].as_array()).flatten();
        if commits.any(|node| node["commit"]["statusCheckRollup"].is_object()) {
            return Ok(true);
        }
        let request = self.get(&["actions", "runs"]).query("event", "pull_request");
        let runs: Option<Value> = self.http.fetch(&request.query("per_page", 1))?;
        // A server without Actions has no such address.
        runs.map_or(Ok(false), |runs| Ok(decode::<u64>(&runs["total_count"])? > 0))
    }
}
