//! One reading of a pull request, judged.

use std::collections::HashSet;

use drover_classify::{Code, Needs, Outcome, Readiness, assess};
use drover_facts::{MergeState, PrFacts, Stack, Time};
use drover_review::{Finding, Policy, findings};

use crate::LoopPolicy;

/// Facts, and what the pure crates make of them.
#[derive(Debug, Clone)]
pub struct Reading {
    /// What was read.
    pub facts: PrFacts,
    /// The policy that applies.
    pub terms: LoopPolicy,
    /// Whether it may merge.
    pub readiness: Readiness,
    /// Every finding, open or not, without what strangers have added to it.
    pub findings: Vec<Finding>,
}

impl Reading {
    /// Judges `facts`.
    pub fn new(facts: PrFacts, terms: LoopPolicy, now: Time) -> Self {
        let readiness = assess(&facts, &terms.gate, now);
        let mut findings = findings(&facts, &terms.gate.review);
        cut_strangers_words(&mut findings, &facts, &terms.gate.review);
        Self { facts, terms, readiness, findings }
    }

    /// The findings that a fixer may be given.
    pub(crate) fn work(&self) -> Vec<Finding> {
        let decisions = self.facts.activity.seen().iter();
        let decisions: Vec<_> =
            decisions.filter(|entry| crate::authority::is_decision(&entry.body)).collect();
        let is_decision = |finding: &Finding| {
            finding.url.is_some() && decisions.iter().any(|it| it.url == finding.url)
        };
        let work = self.findings.iter().filter(|it| it.is_work() && !is_decision(it));
        work.cloned().collect()
    }

    /// The names of the failed checks that belong to no reviewer, in order.
    pub(crate) fn failing(&self) -> Vec<String> {
        let failed = (self.readiness.checks.iter())
            .filter(|it| it.outcome == Outcome::Failed && !it.waived && it.reviewer.is_none());
        failed.map(|check| check.name.clone()).collect()
    }

    /// Whether a machine has yet to finish something that may bring work.
    pub(crate) fn waits_for_machines(&self) -> bool {
        let awaits_agent = self.readiness.reviewers.iter().any(|it| it.blocks() && !it.is_human());
        let mut waits = self.readiness.blockers.iter().filter(|it| it.needs == Needs::Wait);
        waits.any(|blocker| match blocker.code {
            Code::ReviewRequired | Code::Stack => false,
            Code::ReviewerPending => awaits_agent,
            _ => true,
        })
    }

    /// Its readiness if it had the base's commits and the right base. Only the authority is asked
    /// about this; the shepherd gets the true one.
    pub(crate) fn as_if_up_to_date(&self, now: Time) -> Readiness {
        if self.readiness.ready {
            return self.readiness.clone();
        }
        let mut facts = self.facts.clone();
        (facts.behind, facts.merge_state_status) = (Some(0), Some(MergeState::Clean));
        facts.stack = Stack::default().into();
        assess(&facts, &self.terms.gate, now)
    }

    /// Whether it is up to date and only machines hold it, so that it is about to merge.
    pub(crate) fn is_being_tested(&self) -> bool {
        let mut blockers = self.readiness.blockers.iter();
        self.waits_for_machines()
            && blockers.all(|it| {
                it.needs == Needs::Wait && !matches!(it.code, Code::ReviewRequired | Code::Stack)
            })
    }
}

/// Anyone can reply on a trusted thread, or open another that is joined to it as a duplicate.
fn cut_strangers_words(findings: &mut [Finding], facts: &PrFacts, policy: &Policy) {
    let strangers = facts.activity.seen().iter().filter(|entry| !policy.trusts(entry));
    let strangers: HashSet<&str> = strangers.map(|entry| entry.author_name()).collect();
    for finding in findings {
        finding.replies.retain(|reply| reply.trusted || reply.ours);
        for dup in &mut finding.dups {
            dup.replies.retain(|reply| reply.trusted || reply.ours);
            dup.body.take_if(|_| strangers.contains(dup.reviewer.as_str()));
        }
    }
}
