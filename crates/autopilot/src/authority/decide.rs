//! Merge, or withhold the merge and say what would move it on.

use drover_classify::FinalState;
use drover_facts::{PrFacts, Sha, one_line};
use drover_gate::{Authority, Judgement};

use super::evidence::Evidence;
use super::gates::Grants;
use super::report::{EligibilityReport, EligibilityVerdict, Repair};
use super::withheld::Withheld;
use super::{comment, requirements};

/// What to do with a pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    /// Merge the head that was judged. Under [`Authority::Auto`] the report says why.
    Merge(Option<Box<EligibilityReport>>),
    /// Do not.
    Withhold(Withheld),
}

impl Decision {
    /// The eligibility report, if one was made.
    pub fn report(&self) -> Option<&EligibilityReport> {
        match self {
            Self::Merge(report) | Self::Withhold(Withheld { eligibility: report, .. }) => {
                report.as_deref()
            }
        }
    }
}

/// Decides whether a pull request may merge, now or as soon as it is up to date.
pub fn authorise(
    authority: Authority,
    judgement: &Judgement,
    evidence: &Evidence,
    grants: &Grants,
) -> Decision {
    let (Judgement { facts, readiness, .. }, number) = (judgement, judgement.facts.number);
    let Some(head) = facts.head_sha.as_ref().filter(|_| readiness.is_ready_once_updated()) else {
        let unready = Withheld::new(readiness.state, "it is not ready", &readiness.next);
        return Decision::Withhold(unready.needing(&readiness.action_needed));
    };
    if let Some(withheld) = requirements::unmet(judgement, evidence, grants) {
        return Decision::Withhold(withheld);
    }
    let state = FinalState::ReadyNoMergeAuthority;
    Decision::Withhold(match authority {
        Authority::None => Withheld::new(
            state,
            match grants.approved.is_empty() {
                true => "the merge authority is none",
                false => "the merge authority is none, and --approve counts only under ask",
            },
            match readiness.dropped_reviewers().next() {
                Some(dropped) => {
                    format!("Comment /merge-without {}, then run pr-merge {number}", dropped.name)
                }
                None => format!("Merge it with pr-merge {number}"),
            },
        )
        .needing("Review it, and decide whether to merge"),
        Authority::Ask if evidence.heads(facts).any(|head| grants.word_on(head) == Some(true)) => {
            return Decision::Merge(None);
        }
        Authority::Ask => {
            let detail = match grants.approved.is_empty() {
                true => "this head is not approved",
                false => "no --approve gives seven characters or more of this head",
            };
            let next = format!("Run pr-loop {number} --authority ask --approve {head}");
            Withheld::new(state, detail, next)
                .needing("Read the walkthrough, and decide whether to merge")
        }
        Authority::Auto => {
            let report = Box::new(EligibilityReport::of(judgement, evidence, grants));
            let withheld = match report.verdict {
                EligibilityVerdict::AutonomousMergeEligible
                | EligibilityVerdict::HumanApprovedForCurrentHead => {
                    return Decision::Merge(Some(report));
                }
                EligibilityVerdict::HumanApprovalRequired => for_a_maintainer(facts, head, &report),
                EligibilityVerdict::Unknown => for_evidence(facts, head, &report),
            };
            Withheld { eligibility: Some(report), ..withheld }
        }
    })
}

fn for_a_maintainer(facts: &PrFacts, head: &Sha, report: &EligibilityReport) -> Withheld {
    let (gates, rollback) = (&report.triggered_gates, report.rollback_assessment);
    let undoing = rollback.map_or("not assessed".to_owned(), |known| known.to_string());
    let mut detail = format!("{head} fires {}; rollback: {undoing}", gates.join(", "));
    if let Some(refusal) = report.refused_decisions.first() {
        detail +=
            &format!("; the decision by {} does not count: {}", refusal.author, refusal.reason);
    }
    let next = format!("Run pr-loop {} again once a maintainer has decided", facts.number);
    let action = "A maintainer reviews this head, and posts the decision comment with its \
                  capitals filled in";
    Withheld {
        decision_comment: Some(comment::template(head, gates, rollback)),
        ..Withheld::new(FinalState::ReadyHumanReviewRequired, one_line(&detail), next)
            .needing(action)
    }
}

fn for_evidence(facts: &PrFacts, head: &Sha, report: &EligibilityReport) -> Withheld {
    let (failures, policy) = (report.evidence_failures.join("; "), &report.policy_provenance);
    let detail = format!("at {head}, {failures} (policy: {policy})");
    let withheld = |next| Withheld::new(FinalState::AutonomousMergeEvidenceUnknown, detail, next);
    let number = facts.number;
    match report.repairs.iter().min() {
        Some(Repair::Assess) => {
            withheld(format!("Run pr-loop {number} --authority auto --assessment FILE"))
                .needing("Write a valid assessment of this head")
        }
        Some(Repair::ByHand) => withheld(format!("Run pr-loop {number} again once it can be read"))
            .needing(format!(
                "Mend what keeps it from being read, or review it and run pr-merge {number}"
            )),
        Some(Repair::Retry) | None => {
            Withheld { is_transient: true, ..withheld(format!("Run pr-loop {number} again")) }
        }
    }
}
