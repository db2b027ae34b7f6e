//! What a branch demands, and which pull request it is the head of.

use drover_facts::{
    BranchRules, Layer, MergeMethod, PrNumber, PrState, RequiredCheck, Section, Sha, Time, build,
};

use super::nodes::{count, state};
use crate::ForgeError;
use crate::github::wire::{self, RepositoryRuleType, RulePageNodesParameters as Parameters};

pub(in crate::github) fn tip(branch: &wire::BranchFacts) -> Option<Sha> {
    branch.target.as_ref().map(|target| target.oid.clone())
}

pub(super) fn committed_at(tip: &wire::Tip) -> Option<Time> {
    match &tip.on {
        wire::TipOn::Commit(commit) => Some(commit.committed_date),
        _ => None,
    }
}

/// The union of classic protection and rulesets.
pub(in crate::github) fn rules(branch: &wire::BranchFacts) -> Section<BranchRules> {
    let mut rules = BranchRules::default();
    if let Some(classic) = &branch.ref_update_rule {
        let contexts = classic.required_status_check_contexts.as_deref();
        add_classic(&mut rules, contexts, classic.required_approving_review_count);
    }
    // The rule above may be hidden from those who can bypass it, and they can read this one.
    if let Some(classic) = &branch.branch_protection_rule {
        let contexts = classic.required_status_check_contexts.as_deref();
        let approvals = classic.required_approving_review_count;
        add_classic(
            &mut rules,
            contexts.filter(|_| classic.requires_status_checks),
            approvals.filter(|_| classic.requires_approving_reviews),
        );
    }
    let listed = || branch.rules.iter().flat_map(|page| page.nodes.iter().flatten());
    listed().flatten().for_each(|rule| add_rule(&mut rules, rule));
    let mut section = Section::from(rules);
    if listed().any(Option::is_none) {
        section.mark_unknown("GitHub left out some of the base's rules");
    }
    section
}

/// The pull request from this repository that has the branch as its head: the open one, else the
/// latest. A protected branch is nobody's.
pub(super) fn owner(branch: &wire::BranchFacts) -> Result<Option<Layer>, ForgeError> {
    if rules(branch).seen().protected {
        return Ok(None);
    }
    let pulls = branch.associated_pull_requests.nodes.iter().flatten().flatten();
    let layers = pulls.filter(|pull| !pull.is_cross_repository).map(layer);
    let layers = layers.collect::<Result<Vec<_>, _>>()?;
    Ok(layers.into_iter().min_by_key(|layer| layer.state != PrState::Open))
}

pub(super) fn layer(wire: &wire::LayerFacts) -> Result<Layer, ForgeError> {
    Ok(build!(Layer {
        number: PrNumber(count(wire.number)),
        state: state(&wire.state)?,
        head_ref: wire.head_ref_name.clone(),
        base_ref: wire.base_ref_name.clone(),
    }))
}

fn add_classic(
    rules: &mut BranchRules,
    contexts: Option<&[Option<String>]>,
    approvals: Option<i64>,
) {
    rules.protected = true;
    rules.required_approvals = rules.required_approvals.max(approvals.map_or(0, count));
    for name in contexts.into_iter().flatten().flatten() {
        require(rules, name, None);
    }
}

fn add_rule(rules: &mut BranchRules, rule: &wire::RulePageNodes) {
    // Rules on names and signatures often cover every branch, and do not mark a lasting one.
    rules.protected |= matches!(
        rule.type_,
        RepositoryRuleType::DELETION
            | RepositoryRuleType::MERGE_QUEUE
            | RepositoryRuleType::PULL_REQUEST
            | RepositoryRuleType::REQUIRED_STATUS_CHECKS
            | RepositoryRuleType::UPDATE
    );
    match &rule.parameters {
        Some(Parameters::RequiredStatusChecksParameters(parameters)) => {
            for check in &parameters.required_status_checks {
                let app_id = check.integration_id.and_then(|id| u64::try_from(id).ok());
                require(rules, &check.context, app_id);
            }
        }
        Some(Parameters::PullRequestParameters(parameters)) => {
            let approvals = count(parameters.required_approving_review_count);
            rules.required_approvals = rules.required_approvals.max(approvals);
            if let Some(allowed) = &parameters.allowed_merge_methods {
                let mut methods: Vec<_> = allowed.iter().filter_map(method).collect();
                methods
                    .retain(|it| rules.merge_methods.as_ref().is_none_or(|all| all.contains(it)));
                rules.merge_methods = Some(methods);
            }
        }
        _ => {}
    }
}

fn require(rules: &mut BranchRules, name: &str, app_id: Option<u64>) {
    let check = build!(RequiredCheck { name: name.to_owned(), app_id });
    if !rules.required_checks.contains(&check) {
        rules.required_checks.push(check);
    }
}

fn method(wire: &wire::PullRequestAllowedMergeMethods) -> Option<MergeMethod> {
    match wire {
        wire::PullRequestAllowedMergeMethods::SQUASH => Some(MergeMethod::Squash),
        wire::PullRequestAllowedMergeMethods::MERGE => Some(MergeMethod::Merge),
        wire::PullRequestAllowedMergeMethods::REBASE => Some(MergeMethod::Rebase),
        wire::PullRequestAllowedMergeMethods::Other(_) => None,
    }
}
