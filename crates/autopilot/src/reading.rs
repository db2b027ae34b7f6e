//! One reading of a pull request: the gate's judgement, and what the loop may do about it.

use std::collections::HashSet;
use std::ops::Deref;

use drover_classify::Outcome;
use drover_facts::{PrFacts, Time};
use drover_gate::Judgement;
use drover_review::{Finding, Policy, findings};

use crate::authority::is_decision;

/// A [`Judgement`], with the findings in it and the caller's permissions.
#[derive(Debug, Clone)]
pub struct Reading {
    judgement: Judgement,
    /// Every finding, open or not, without what strangers have added to it.
    pub(crate) findings: Vec<Finding>,
    pub(crate) permissions: Permissions,
}

/// What the caller is able to do to one pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Permissions {
    /// Whether the caller opened it. If not, nothing is written unless it is adopted.
    pub is_author: bool,
    /// Whether there is a fixer to call.
    pub has_fixer: bool,
    /// Whether the token is the one of Actions, whose pushes start no CI.
    pub is_actions_token: bool,
    /// Reviewers that have said on another pull request that they are out of quota, and until when.
    pub quotas: Vec<(String, Time)>,
}

impl Reading {
    /// Finds the findings.
    pub fn new(judgement: Judgement, permissions: Permissions) -> Self {
        let mut findings = findings(&judgement.facts, judgement.review_policy());
        cut_strangers_words(&mut findings, &judgement.facts, judgement.review_policy());
        Self { judgement, findings, permissions }
    }

    /// Whether what the authority said of this reading still stands for a later one. The shepherd
    /// compares the rest before it writes.
    pub(crate) fn is_like(&self, later: &Self) -> bool {
        self.facts.head_sha == later.facts.head_sha && self.readiness.ready == later.readiness.ready
    }

    /// The findings that a fixer may be given.
    pub(crate) fn work(&self) -> Vec<Finding> {
        let decisions = self.facts.activity.seen().iter().filter(|entry| is_decision(&entry.body));
        let not_work: HashSet<_> = decisions.filter_map(|entry| entry.url.as_ref()).collect();
        let work = (self.findings.iter())
            .filter(|it| it.is_work() && it.url.as_ref().is_none_or(|url| !not_work.contains(url)));
        work.cloned().collect()
    }

    /// The names of the failed checks that belong to no reviewer, in order.
    pub(crate) fn failing(&self) -> Vec<String> {
        let failed = (self.readiness.checks.iter())
            .filter(|it| it.outcome == Outcome::Failed && !it.waived && it.reviewer.is_none());
        failed.map(|check| check.name.clone()).collect()
    }
}

impl Deref for Reading {
    type Target = Judgement;

    fn deref(&self) -> &Judgement {
        &self.judgement
    }
}

impl Permissions {
    pub(crate) fn quota_of(&self, reviewer: &str) -> Option<Time> {
        self.quotas.iter().find(|(name, _)| name == reviewer).map(|(_, until)| *until)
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
