//! One branch: its tip, whether it is guarded, and which pull requests came from it.

use drover_facts::{BranchRules, Layer, Section};
use serde::Deserialize;
use serde_json::{Value, json};

use super::branch;
use super::gaps::{hides_classic_rule, hides_rules};
use crate::github::graphql::Call;
use crate::github::{GitHub, wire};
use crate::{Branch, ForgeError};

const BRANCH: &str = "query Branch($owner: String!, $name: String!, $branch: String!
  $size: Int!
) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    defaultBranchRef { name }
    ref(qualifiedName: $branch) { ...BranchFacts }
  }
}";

#[derive(Deserialize)]
struct RestBranch {
    protected: bool,
    #[serde(default)]
    protection: Classic,
}

#[derive(Default, Deserialize)]
struct Classic {
    enabled: Option<bool>,
    required_status_checks: Option<Required>,
}

#[derive(Deserialize)]
struct Required {
    enforcement_level: Option<String>,
    contexts: Option<Vec<Option<String>>>,
}

impl GitHub {
    pub(crate) fn branch(&self, name: &str) -> Result<Option<Branch>, ForgeError> {
        Ok(self.read_branch(name)?.map(|(branch, _)| branch))
    }

    /// The branch, and the pull request that has it as its head.
    pub(super) fn read_branch(
        &self,
        name: &str,
    ) -> Result<Option<(Branch, Option<Layer>)>, ForgeError> {
        let variables = json!({ "branch": format!("refs/heads/{name}"), "size": 100 });
        let mut answer = self.graphql(&Call::read("Branch", BRANCH, variables))?;
        let is_default = answer.data["repository"]["defaultBranchRef"]["name"] == name;
        let on_rules: Vec<_> = (answer.problems)
            .extract_if(.., |it| {
                hides_classic_rule(it) || it.is_under("rules") || it.is_under("refUpdateRule")
            })
            .collect();
        let Some(wire) = answer.whole::<Option<wire::BranchFacts>>("/repository/ref")? else {
            return Ok(None);
        };
        let mut rules = branch::rules(&wire);
        on_rules.iter().filter(|it| hides_rules(it)).for_each(|it| it.error.mark(&mut rules));
        if on_rules.iter().any(hides_classic_rule) {
            self.add_hidden_protection(name, &mut rules);
        }
        let owner = branch::owner(&wire)?;
        let branch = Branch {
            tip: branch::tip(&wire).unwrap_or_default(),
            is_default,
            protected: is_protected(&rules)?,
            protection_gap: rules.gap().filter(|_| !rules.seen().protected).map(str::to_owned),
            resists_deletion: is_default || self.resists_deletion(name, &wire),
            merged_pulls: owner.as_ref().map_or(0, |owner| owner.merged_pulls),
        };
        Ok(Some((branch, owner)))
    }

    /// Only REST says whether the token may bypass a ruleset. Where it does not, nothing is known.
    fn resists_deletion(&self, name: &str, wire: &wire::BranchFacts) -> bool {
        let binding = wire.ref_update_rule.as_ref().map(|rule| rule.allows_deletions);
        if binding.or(wire.branch_protection_rule.as_ref().map(|rule| rule.allows_deletions))
            == Some(false)
        {
            return true;
        }
        let mut rules = wire.rules.iter().flat_map(|page| page.nodes.iter().flatten()).flatten();
        if !rules.any(|rule| matches!(rule.type_, wire::RepositoryRuleType::DELETION)) {
            return false;
        }
        let read = |path: &[&str]| {
            self.http
                .fetch::<Value>(&self.get(path).query("per_page", 100))
                .ok()
                .flatten()
                .unwrap_or_default()
        };
        let rules =
            read(&["rules", "branches"].into_iter().chain(name.split('/')).collect::<Vec<_>>());
        let mut shields =
            rules.as_array().into_iter().flatten().filter(|rule| rule["type"] == "deletion");
        shields.any(|rule| {
            read(&["rulesets", &rule["ruleset_id"].to_string()])["current_user_can_bypass"]
                == "never"
        })
    }

    /// GraphQL shows classic protection only to those whom it binds and to an administration token.
    /// REST tells any reader that it is there.
    pub(super) fn add_hidden_protection(&self, name: &str, rules: &mut Section<BranchRules>) {
        if rules.seen().protected {
            return;
        }
        let path: Vec<_> = std::iter::once("branches").chain(name.split('/')).collect();
        let request = self.get(&path);
        match self.http.exchange(&request, |reply| reply.success()?.json::<RestBranch>()) {
            Err(error) if error.is_transient() => error.mark(rules),
            Err(error) => rules.mark_refused(error.to_string()),
            // Any ruleset makes it `protected`, even one that only asks for signatures everywhere.
            Ok(RestBranch { protected, protection }) => {
                if protected
                    && (protection.enabled != Some(false) || rules.seen().other_rules.is_empty())
                {
                    let required = protection.required_status_checks;
                    let required =
                        required.filter(|it| it.enforcement_level.as_deref() != Some("off"));
                    let contexts = required.and_then(|required| required.contexts);
                    branch::add_classic(rules.seen_mut(), contexts.as_deref(), None);
                }
            }
        }
    }
}

/// Rules that may not be read count as protection. Those that failed to arrive are asked for again.
pub(super) fn is_protected(rules: &Section<BranchRules>) -> Result<bool, ForgeError> {
    match rules.gap() {
        Some(gap) if !rules.is_refused() && !rules.seen().protected => {
            Err(ForgeError::Interrupted(gap.to_owned()))
        }
        gap => Ok(gap.is_some() || rules.seen().protected),
    }
}
