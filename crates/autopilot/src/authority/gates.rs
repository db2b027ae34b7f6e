//! Applies the policy to the evidence.

use std::collections::BTreeSet;

use drover_facts::{ActivityKind, PrFacts, Sha, one_line};
use drover_gate::{Eligibility, EligibilityRules, Judgement, WORKFLOW_FILE};
use drover_review::{Finding, Policy, findings, is_ci_config};

use super::assessment::{Assessment, InvalidAssessment, SafeClass};
use super::comment;
use super::evidence::Evidence;
use super::report::{EligibilityReport, EligibilityVerdict, Metrics, PathMatch, Repair};

const POLICY_CHANGE: &str = "autonomous-merge-policy-change";
const CI_CHANGE: &str = "ci-configuration-change";
/// The fewest characters that name a commit.
const SHORTEST_ID: usize = 7;
const DISPUTED: &str = "finding-disputed";
const DEFERRED: &str = "finding-deferred";
/// The gravest rank of a nit, which a fixer may defer on its own word.
const NIT: u8 = 1;

/// What the caller supplies for this run.
#[derive(Debug, Clone, Default)]
pub struct Grants {
    /// The heads approved under `ask`, each whole or as seven characters or more.
    pub approved: Vec<Sha>,
    /// The heads that the caller declines to merge, given in the same way.
    pub declined: Vec<Sha>,
    /// The assessment, if one was named, or why it cannot be used.
    pub assessment: Option<Result<Assessment, InvalidAssessment>>,
    /// Checks, workflows or run ids that must succeed at the head, besides the policy's.
    pub qa_runs: Vec<String>,
}

impl Grants {
    /// Whether the caller approves this head or declines it. A no outranks a yes.
    pub(crate) fn word_on(&self, head: &Sha) -> Option<bool> {
        let names = |given: &Sha| given.as_str().len() >= SHORTEST_ID && head.starts_with(given);
        let declines = self.declined.iter().any(names);
        (declines || self.approved.iter().any(names)).then_some(!declines)
    }
}

impl EligibilityReport {
    pub(super) fn of(judgement: &Judgement, evidence: &Evidence, grants: &Grants) -> Self {
        let Judgement { facts, readiness, settings, .. } = judgement;
        let (own, policy) = (&settings.merge.eligibility, judgement.review_policy());
        let shared = evidence.workflow_rules.as_deref();
        let ruling = shared.filter(|_| !own.is_given());
        let rules = ruling.unwrap_or(own).rules();
        let mut report = Self {
            head_sha: facts.head_sha.clone(),
            helper_provenance: concat!("drover ", env!("CARGO_PKG_VERSION")),
            helper_trust: "installed",
            ..Self::default()
        };
        report.trace_policy(facts);
        if ruling.is_some() {
            report.policy_provenance = one_line(&format!("{WORKFLOW_FILE} on {}", facts.trunk()));
        }
        report.measure(facts, rules, evidence);
        // A path that either file guards stays guarded.
        let both = Vec::from_iter([own].into_iter().chain(shared).map(Eligibility::rules));
        report.match_paths(&both, evidence);
        report.apply_assessment(rules, evidence, grants);
        let dropped = readiness.dropped_reviewers();
        report.triggered_gates.extend(dropped.map(|it| format!("reviewer-dropped:{}", it.name)));
        for finding in findings(facts, policy) {
            report
                .triggered_gates
                .extend(is_grave_deferral(&finding, facts).then(|| DEFERRED.into()));
            report.triggered_gates.extend(finding.is_disputed().then(|| DISPUTED.into()));
        }
        report.triggered_gates.sort();
        report.triggered_gates.dedup();
        if !report.triggered_gates.is_empty() {
            report.find_decision(facts, evidence, policy);
        }
        report.verdict = match &report.human_decision_evidence {
            _ if !report.evidence_failures.is_empty() => EligibilityVerdict::Unknown,
            _ if report.triggered_gates.is_empty() => EligibilityVerdict::AutonomousMergeEligible,
            Some(_) => EligibilityVerdict::HumanApprovedForCurrentHead,
            None => EligibilityVerdict::HumanApprovalRequired,
        };
        report
    }

    fn fail(&mut self, repair: Repair, failure: &str) {
        self.repairs.push(repair);
        self.evidence_failures.push(one_line(failure));
    }

    fn trace_policy(&mut self, facts: &PrFacts) {
        let (file, trunk) = (drover_config::FILE_NAME, facts.trunk());
        self.policy_provenance = one_line(&match facts.policy.known() {
            Some(Some(policy)) => {
                if policy.branch != trunk {
                    self.fail(Repair::Retry, "the policy was not read from the base");
                }
                format!("{file} on {}", policy.branch)
            }
            Some(None) => format!("the defaults, since {trunk} has no {file}"),
            None => {
                let gap = facts.policy.gap().unwrap_or_default();
                let repair = Repair::unless(!facts.policy.is_refused());
                self.fail(repair, &format!("the policy could not be read: {gap}"));
                "UNKNOWN".to_owned()
            }
        });
    }

    fn measure(&mut self, facts: &PrFacts, rules: &EligibilityRules, evidence: &Evidence) {
        let totals = evidence.totals_of(facts);
        match (&evidence.gap, totals) {
            (Some(gap), _) => self.fail(Repair::unless(gap.is_transient()), &gap.to_string()),
            (None, None) => self.fail(Repair::Retry, "the change was not read at this head"),
            (None, Some(_)) => {}
        }
        let Some(totals) = totals else { return };
        // A reply of ours on a thread is recorded as a review.
        let reviews = facts.activity.seen().iter().filter(|entry| {
            entry.kind == ActivityKind::Review && !entry.is_draft() && !entry.by_viewer
        });
        let heads: BTreeSet<_> = reviews.map(|review| review.commit_sha.as_ref()).collect();
        let metrics = Metrics {
            changed_files: totals.files,
            changed_lines: evidence.lines(),
            // The loop's own updates are no part of the change.
            commits: totals.commits.saturating_sub(evidence.earlier_heads.len() as u64),
            reviewed_heads: heads.iter().flatten().count() as u64,
        };
        let limits = &rules.thresholds;
        let gates = [
            (metrics.changed_files > limits.max_changed_files, "changed-files-limit"),
            (metrics.changed_lines > limits.max_changed_lines, "changed-lines-limit"),
            (metrics.commits > limits.max_commits, "commit-count-limit"),
        ];
        let fired = gates.into_iter().filter(|(fires, _)| *fires);
        self.triggered_gates.extend(fired.map(|(_, gate)| gate.to_owned()));
        if metrics.reviewed_heads > limits.max_reviewed_heads {
            self.shadow_triggered_gates.push("reviewed-heads-limit");
        } else if heads.contains(&None) || facts.activity.known().is_none() {
            self.shadow_evidence_unknown.push("reviewed-heads-limit");
        }
        self.metrics = Some(metrics);
    }

    fn match_paths(&mut self, rules: &[&EligibilityRules], evidence: &Evidence) {
        for path in evidence.files.iter().flat_map(|file| file.names()) {
            let mut add = |gate: Option<String>, reason: String| {
                self.triggered_gates.extend(gate.clone());
                self.path_matches.push(PathMatch { path: path.to_owned(), gate, reason });
            };
            if is_policy(path)
                || rules.iter().flat_map(|it| &it.policy_paths).any(|it| it.matches(path))
            {
                add(Some(POLICY_CHANGE.to_owned()), "policy".to_owned());
            }
            if is_ci_config(path) {
                add(Some(CI_CHANGE.to_owned()), "infrastructure".to_owned());
            }
            for rule in rules
                .iter()
                .flat_map(|it| &it.human_review_paths)
                .filter(|it| it.pattern.matches(path))
            {
                add(Some(format!("repo-path:{}", rule.id)), rule.reason());
            }
            if rules.iter().flat_map(|it| &it.generated_paths).any(|it| it.matches(path)) {
                add(None, "generated".to_owned());
            }
        }
    }

    fn apply_assessment(&mut self, rules: &EligibilityRules, evidence: &Evidence, grants: &Grants) {
        let failure = match &grants.assessment {
            None if !rules.require_assessment => return,
            None => "the policy demands an assessment, and none was given".to_owned(),
            Some(Err(fault)) => format!("the assessment cannot be used: {fault}"),
            Some(Ok(found))
                if found.head.as_ref().is_some_and(|it| {
                    Some(it) != self.head_sha.as_ref() && !evidence.earlier_heads.contains(it)
                }) =>
            {
                "the assessment's `head_sha` is not the whole id of this head".to_owned()
            }
            Some(Ok(found)) => {
                self.safe_class = Some(found.safe_class);
                self.rollback_assessment = Some(found.rollback);
                self.triggered_gates.extend(found.gates.iter().map(|&gate| gate.to_owned()));
                let mut paths = evidence.files.iter().flat_map(|file| file.names());
                let group = match found.safe_class {
                    SafeClass::Documentation => Some(&rules.safe_path_groups.documentation),
                    SafeClass::Tests => Some(&rules.safe_path_groups.tests),
                    SafeClass::None | SafeClass::FormattingComments => None,
                };
                if group.is_none_or(|group| paths.all(|path| group.holds(path))) {
                    return;
                }
                "a changed file is outside the `safe_path_groups` of the safe class".to_owned()
            }
        };
        self.fail(Repair::Assess, &failure);
    }

    fn find_decision(&mut self, facts: &PrFacts, evidence: &Evidence, policy: &Policy) {
        if let Some(gap) = facts.activity.gap() {
            let repair = Repair::unless(!facts.activity.is_refused());
            self.fail(repair, &format!("the comments could not be read: {gap}"));
        }
        let found = comment::judge(
            facts,
            &Vec::from_iter(evidence.heads(facts)),
            &self.triggered_gates,
            &evidence.writers,
            policy,
        );
        if let Some((login, error)) = found.unverified {
            let repair = Repair::unless(error.as_ref().is_none_or(|error| error.is_transient()));
            let cause = error.map_or("it was not asked".to_owned(), |error| error.to_string());
            self.fail(repair, &format!("the forge did not say whether {login} may write: {cause}"));
        }
        (self.human_decision_evidence, self.refused_decisions) = (found.accepted, found.refused);
    }
}

/// Such a finding no longer holds readiness if it has no thread, or the forge cannot resolve one.
fn is_grave_deferral(finding: &Finding, facts: &PrFacts) -> bool {
    let is_grave = finding.author_is_bot && finding.trusted && finding.severity_rank > NIT;
    is_grave && !finding.is_resolved && facts.body.contains(&format!("- `{}`:", finding.dedup_key))
}

/// Case is ignored, since some file systems ignore it.
fn is_policy(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    [drover_config::FILE_NAME, WORKFLOW_FILE].iter().any(|it| path.eq_ignore_ascii_case(it))
        || name.eq_ignore_ascii_case("AGENTS.md")
}
