//! What a branch demands, and which pull request it is the head of.

use drover_facts::{
    BranchRules, Layer, MergeMethod, PrNumber, RequiredCheck, Section, Sha, Time, build,
};

use super::nodes::{count, state};
use crate::github::wire::{self, RepositoryRuleType, RulePageNodesParameters as Parameters, word};
use crate::{ForgeError, stack};

const CODE_OWNERS: &str = "a code owner's review";

pub(super) fn tip(branch: &wire::BranchFacts) -> Option<Sha> {
    branch.target.as_ref().map(|target| target.oid.clone())
}

pub(super) fn committed_at(tip: &wire::Tip) -> Option<Time> {
    match &tip.on {
        wire::TipOn::Commit(commit) => Some(commit.committed_date),
        _ => None,
    }
}

/// The union of classic protection and rulesets.
pub(super) fn rules(branch: &wire::BranchFacts) -> Section<BranchRules> {
    let mut rules = BranchRules::default();
    if let Some(classic) = &branch.ref_update_rule {
        let contexts = classic.required_status_check_contexts.as_deref();
        add_classic(&mut rules, contexts, classic.required_approving_review_count);
        keep_linear(&mut rules, classic.requires_linear_history);
        name(&mut rules, "required signatures", classic.requires_signatures);
        name(&mut rules, CODE_OWNERS, classic.requires_code_owner_reviews);
    }
    // The rule above may be hidden from those who can bypass it, and they can read this one.
    if let Some(classic) = &branch.branch_protection_rule {
        let contexts = classic.required_status_check_contexts.as_deref();
        rules.requires_up_to_date =
            classic.requires_status_checks && classic.requires_strict_status_checks;
        let approvals = classic.required_approving_review_count;
        add_classic(
            &mut rules,
            contexts.filter(|_| classic.requires_status_checks),
            approvals.filter(|_| classic.requires_approving_reviews),
        );
        keep_linear(&mut rules, classic.requires_linear_history);
        name(&mut rules, CODE_OWNERS, classic.requires_code_owner_reviews);
    }
    let listed = || branch.rules.iter().flat_map(|page| page.nodes.iter().flatten());
    listed().flatten().for_each(|rule| add_rule(&mut rules, rule));
    let mut section = Section::from(rules);
    if listed().any(Option::is_none) {
        section.mark_unknown("GitHub left out some of the base's rules");
    }
    section
}

/// The pull request from this repository that has the branch as its head.
pub(super) fn owner(branch: &wire::BranchFacts) -> Result<Option<Layer>, ForgeError> {
    let pulls = branch.associated_pull_requests.nodes.iter().flatten().flatten();
    let layers = pulls.filter(|pull| !pull.is_cross_repository).map(layer);
    layers.collect::<Result<_, _>>().map(stack::owner)
}

pub(super) fn layer(wire: &wire::LayerFacts) -> Result<Layer, ForgeError> {
    Ok(build!(Layer {
        number: PrNumber(count(wire.number)),
        state: state(&wire.state)?,
        head_ref: wire.head_ref_name.clone(),
        base_ref: wire.base_ref_name.clone(),
        head_sha: Some(wire.head_ref_oid.clone()),
        merge_commit_sha: wire.merge_commit.as_ref().map(|commit| commit.oid.clone()),
    }))
}

pub(super) fn add_classic(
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
    keep_linear(rules, matches!(rule.type_, RepositoryRuleType::REQUIRED_LINEAR_HISTORY));
    name(
        rules,
        &word(&rule.type_).to_lowercase().replace('_', " "),
        can_refuse_unexplained(&rule.type_),
    );
    match &rule.parameters {
        Some(Parameters::RequiredStatusChecksParameters(parameters)) => {
            rules.requires_up_to_date |= parameters.strict_required_status_checks_policy;
            for check in &parameters.required_status_checks {
                let app_id = check.integration_id.and_then(|id| u64::try_from(id).ok());
                require(rules, &check.context, app_id);
            }
        }
        Some(Parameters::PullRequestParameters(parameters)) => {
            let approvals = count(parameters.required_approving_review_count);
            rules.required_approvals = rules.required_approvals.max(approvals);
            name(rules, CODE_OWNERS, parameters.require_code_owner_review);
            name(rules, "an approval of the last push", parameters.require_last_push_approval);
            if let Some(allowed) = &parameters.allowed_merge_methods {
                narrow(rules, allowed.iter().filter_map(method).collect());
            }
        }
        _ => {}
    }
}

/// The rest either have facts of their own, or have no bearing on a merge.
fn can_refuse_unexplained(kind: &RepositoryRuleType) -> bool {
    use RepositoryRuleType::*;
    !matches!(
        kind,
        BRANCH_NAME_PATTERN
            | COPILOT_CODE_REVIEW
            | CREATION
            | DELETION
            | MERGE_QUEUE
            | NON_FAST_FORWARD
            | PULL_REQUEST
            | REQUIRED_LINEAR_HISTORY
            | REQUIRED_STATUS_CHECKS
    )
}

fn name(rules: &mut BranchRules, rule: &str, applies: bool) {
    if applies && !rules.other_rules.iter().any(|named| named == rule) {
        rules.other_rules.push(rule.to_owned());
    }
}

fn keep_linear(rules: &mut BranchRules, applies: bool) {
    if applies {
        narrow(rules, vec![MergeMethod::Squash, MergeMethod::Rebase]);
    }
}

fn narrow(rules: &mut BranchRules, mut methods: Vec<MergeMethod>) {
    methods.retain(|it| rules.merge_methods.as_ref().is_none_or(|all| all.contains(it)));
    rules.merge_methods = Some(methods);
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
