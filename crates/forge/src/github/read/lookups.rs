//! What only some pull requests need: the layers of a stack, another branch's policy, and hidden
//! protection. Each answer is shared by the pull requests of one read.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use drover_facts::{BranchRules, Layer, NativeStack, PolicyFile, PrFacts, Section, Stack, build};
use serde::Deserialize;
use serde_json::{Value, json};

use super::branch;
use super::protection::is_protected;
use crate::github::graphql::{Call, decode};
use crate::github::{GitHub, wire};
use crate::{ForgeError, stack};

const NATIVE_STACK: &str = "query NativeStack($owner: String!, $name: String!, $number: Int!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { stack {
        number size baseRefName entries(first: 100) { nodes { position pullRequest { ...LayerFacts } } }
    } } }
}";

/// What the first answer says that a pull request stands on.
pub(super) struct Footing {
    is_in_native_stack: bool,
    parent: Result<Option<Layer>, ForgeError>,
}

impl Footing {
    pub(super) fn of(pull: &wire::PullRequestRepositoryPullRequest) -> Self {
        let parent = pull.base_ref.as_ref().map_or(Ok(None), branch::owner);
        Self { is_in_native_stack: pull.pull_facts.stack.is_some(), parent }
    }
}

pub(super) struct Lookups<'a> {
    github: &'a GitHub,
    owners: Memo<Result<Option<Layer>, ForgeError>>,
    policies: Memo<Result<Option<String>, ForgeError>>,
    rules: Memo<Section<BranchRules>>,
}

/// Answers by branch.
type Memo<T> = Mutex<HashMap<String, T>>;

fn recall<T: Clone>(memo: &Memo<T>, branch: &str, ask: impl FnOnce() -> T) -> T {
    memo.lock()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(branch.to_owned())
        .or_insert_with(ask)
        .clone()
}

impl<'a> Lookups<'a> {
    pub(super) fn new(github: &'a GitHub) -> Self {
        Self { github, owners: Memo::default(), policies: Memo::default(), rules: Memo::default() }
    }

    pub(super) fn complete(
        &self,
        facts: &mut PrFacts,
        repository: &wire::RepositoryFacts,
        footing: Footing,
    ) {
        match self.stack(facts, footing) {
            Ok(stack) => *facts.stack.seen_mut() = stack,
            Err(error) => error.mark(&mut facts.stack),
        }

        self.add_policy(facts, repository);
    }

    pub(super) fn add_policy(&self, facts: &mut PrFacts, repository: &wire::RepositoryFacts) {
        let branch = facts.trunk().to_owned();
        let is_default = facts.repository.default_branch.as_ref() == Some(&branch);
        let github = self.github;
        let text = recall(&self.policies, &branch, || match is_default {
            true => github.policy_text(&branch, repository.policy.as_ref()),
            false => github.policy_on(&branch),
        });
        match text {
            Ok(text) => {
                *facts.policy.seen_mut() = text.map(|text| build!(PolicyFile { branch, text }))
            }
            Err(error) => error.mark(&mut facts.policy),
        }
    }

    fn stack(&self, facts: &PrFacts, footing: Footing) -> Result<Stack, ForgeError> {
        if footing.is_in_native_stack {
            return self.github.native_stack(facts);
        }
        stack::walk(facts.number, &facts.base_ref, |branch| {
            if facts.repository.default_branch.as_deref() == Some(branch) {
                return Ok(None);
            }
            if branch == facts.base_ref {
                let Some(parent) = footing.parent.clone()? else { return Ok(None) };
                return Ok((!is_protected(&facts.rules)?).then_some(parent));
            }
            recall(&self.owners, branch, || {
                let found = self.github.read_branch(branch)?;
                Ok(found.and_then(|(branch, owner)| owner.filter(|_| !branch.protected)))
            })
        })
    }

    /// Asks REST about a base whose classic protection was refused, where that may matter: an
    /// administrator may be exempt from it, and a protected branch is no layer of a stack.
    pub(super) fn add_hidden_protection(
        &self,
        facts: &mut PrFacts,
        repository: &wire::RepositoryFacts,
        footing: &Footing,
    ) {
        let is_admin =
            matches!(repository.viewer_permission, Some(wire::RepositoryPermission::ADMIN));
        let is_default = facts.repository.default_branch.as_ref() == Some(&facts.base_ref);
        if is_admin || (!is_default && footing.parent != Ok(None)) {
            facts.rules = recall(&self.rules, &facts.base_ref, || {
                self.github.add_hidden_protection(&facts.base_ref, &mut facts.rules);
                facts.rules.clone()
            });
        }
    }
}

impl GitHub {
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
}
