//! Merge, or hold and say what would move it on.

use drover_classify::{FinalState, Readiness};
use drover_facts::{PrFacts, Sha, one_line};
use drover_gate::{Authority, Eligibility};
use serde::Serialize;

use super::gates::Repair;
use super::{Assessment, Evidence, Report, Verdict, comment, qa};

/// The fewest characters of a commit id that approve it.
const SHORTEST_APPROVAL: usize = 7;

/// What the caller supplies for this run.
#[derive(Debug, Clone, Default)]
pub struct Grants {
    /// The heads approved under [`Authority::Ask`], each whole or as seven characters or more.
    pub approved: Vec<Sha>,
    /// The assessment, if one was named, or why it cannot be used.
    pub assessment: Option<Result<Assessment, String>>,
    /// Checks, workflows or run ids that must succeed at the head, besides the policy's.
    pub qa_runs: Vec<String>,
    /// Who is a bot. A bot decides nothing, whatever kind of account it has.
    pub review: drover_review::Policy,
}

/// What to do with a pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    /// Merge the head that was judged. Under [`Authority::Auto`] the report says why.
    Merge(Option<Box<Report>>),
    /// Do not.
    Hold(Hold),
}

/// Why a pull request is not merged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Hold {
    /// Where it stands.
    pub state: FinalState,
    /// Why, on one line. It may quote an error from the forge or the assessment.
    pub detail: String,
    /// The smallest step that moves it on.
    pub next: String,
    /// What a person must do, or `none`.
    pub action_needed: String,
    /// The comment that would clear the gates, to be shown whole, as in a code block.
    pub decision_comment: Option<String>,
    /// Whether asking again may give another answer, with nobody doing anything.
    pub is_transient: bool,
    /// The eligibility report, under [`Authority::Auto`].
    pub eligibility: Option<Box<Report>>,
}

impl Decision {
    /// The eligibility report, if one was made.
    pub fn report(&self) -> Option<&Report> {
        match self {
            Self::Merge(report) | Self::Hold(Hold { eligibility: report, .. }) => report.as_deref(),
        }
    }
}

impl Hold {
    pub(super) fn new(
        state: FinalState,
        detail: impl Into<String>,
        next: impl Into<String>,
    ) -> Self {
        Self {
            state,
            detail: detail.into(),
            next: next.into(),
            action_needed: "none".to_owned(),
            decision_comment: None,
            is_transient: state == FinalState::WaitingOnChecksOrReview,
            eligibility: None,
        }
    }

    pub(super) fn needing(self, action: impl Into<String>) -> Self {
        Self { action_needed: action.into(), ..self }
    }
}

/// Decides whether a pull request merges. One that is not ready never does.
///
/// `evidence` is used only under [`Authority::Auto`], where its absence is a failure.
pub fn authorise(
    authority: Authority,
    facts: &PrFacts,
    readiness: &Readiness,
    eligibility: &Eligibility,
    evidence: Option<&Evidence>,
    grants: &Grants,
) -> Decision {
    let Some(proof) = readiness.proof() else {
        let hold = Hold::new(readiness.state, "it is not ready", &readiness.next);
        return Decision::Hold(hold.needing(&readiness.action_needed));
    };
    let (head, number) = (proof.head(), facts.number);
    if Some(head) != facts.head_sha.as_ref() || proof.number() != number {
        let state = FinalState::WaitingOnChecksOrReview;
        return Decision::Hold(Hold::new(state, "another head was judged", "Ask again"));
    }
    let runs = eligibility.rules().hosted_qa.iter().chain(&grants.qa_runs);
    let held = runs.filter_map(|name| qa::hold(name, facts, readiness));
    if let Some(hold) = held.min_by_key(|hold| hold.is_transient) {
        return Decision::Hold(hold);
    }
    let state = FinalState::ReadyNoMergeAuthority;
    Decision::Hold(match authority {
        Authority::None => Hold::new(
            state,
            match grants.approved.is_empty() {
                true => "the merge authority is none",
                false => "the merge authority is none, and --approve counts only under ask",
            },
            format!("Merge it with pr-merge {number}"),
        )
        .needing("Review it, and decide whether to merge"),
        Authority::Ask if grants.approved.iter().any(|given| approves(given, head)) => {
            return Decision::Merge(None);
        }
        Authority::Ask => {
            let detail = match grants.approved.is_empty() {
                true => "this head is not approved",
                false => "no --approve gives seven characters or more of this head",
            };
            let next = format!("Run pr-loop {number} --authority ask --approve {head}");
            Hold::new(state, detail, next)
                .needing("Read the walkthrough, and decide whether to merge")
        }
        Authority::Auto => {
            let unread = Evidence::default();
            let evidence = evidence.unwrap_or(&unread);
            let report =
                Box::new(Report::of(facts, readiness, eligibility.rules(), evidence, grants));
            let hold = match report.verdict {
                Verdict::AutonomousMergeEligible | Verdict::HumanApprovedForCurrentHead => {
                    return Decision::Merge(Some(report));
                }
                Verdict::HumanApprovalRequired => for_a_maintainer(facts, head, &report),
                Verdict::Unknown => for_evidence(facts, head, &report),
            };
            Hold { eligibility: Some(report), ..hold }
        }
    })
}

fn approves(given: &Sha, head: &Sha) -> bool {
    given.as_str().len() >= SHORTEST_APPROVAL && head.as_str().starts_with(given.as_str())
}

fn for_a_maintainer(facts: &PrFacts, head: &Sha, report: &Report) -> Hold {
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
    Hold {
        decision_comment: Some(comment::template(head, gates, rollback)),
        ..Hold::new(FinalState::ReadyHumanReviewRequired, one_line(&detail), next).needing(action)
    }
}

fn for_evidence(facts: &PrFacts, head: &Sha, report: &Report) -> Hold {
    let (failures, policy) = (report.evidence_failures.join("; "), &report.policy_provenance);
    let detail = format!("at {head}, {failures} (policy: {policy})");
    let hold = |next| Hold::new(FinalState::AutonomousMergeEvidenceUnknown, detail, next);
    let number = facts.number;
    match report.repairs.iter().min() {
        Some(Repair::Assess) => {
            hold(format!("Run pr-loop {number} --authority auto --assessment FILE"))
                .needing("Write a valid assessment of this head")
        }
        Some(Repair::ByHand) => hold(format!("Run pr-loop {number} again once it can be read"))
            .needing(format!(
                "Mend what keeps it from being read, or review it and run pr-merge {number}"
            )),
        Some(Repair::Retry) | None => {
            Hold { is_transient: true, ..hold(format!("Run pr-loop {number} again")) }
        }
    }
}
