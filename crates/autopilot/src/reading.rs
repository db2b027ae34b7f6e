//! One reading of a pull request: the gate's judgement, and what the loop may do about it.

use std::collections::HashSet;
use std::ops::Deref;

use drover_classify::{JudgedCheck, Outcome, ejection, says_hold};
use drover_facts::{PrFacts, Time, listed};
use drover_gate::Judgement;
use drover_review::{Finding, Policy, Risk, RiskKind, Strictness, findings, is_signed, preflight};
use serde_json::json;

use crate::authority::is_decision;
use crate::brief::CheckFailure;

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

    /// The findings that a fixer may be given.
    pub(crate) fn work(&self) -> Vec<Finding> {
        let words = self.facts.activity.seen().iter().filter(|entry| {
            let is_bots = entry.author.as_ref().is_some_and(|it| self.review_policy().is_bot(it));
            entry.thread_id.is_none() && !is_bots && is_about_the_merge(&entry.body)
        });
        let not_work: HashSet<_> = words.filter_map(|entry| entry.url.as_ref()).collect();
        let work = (self.findings.iter())
            .filter(|it| it.is_work() && it.url.as_ref().is_none_or(|url| !not_work.contains(url)));
        work.cloned().collect()
    }

    /// The failed checks that are neither a reviewer's nor the base's doing, in order.
    pub(crate) fn failed(&self) -> impl Iterator<Item = &JudgedCheck> {
        self.readiness.checks.iter().filter(|it| {
            it.outcome == Outcome::Failed && !it.waived && it.reviewer.is_none() && !it.is_bases
        })
    }

    pub(crate) fn failing(&self) -> Vec<String> {
        let names = self.failed().map(|check| check.name.clone());
        names.chain(self.ejection().map(|failure| failure.name)).collect()
    }

    /// How it failed in a train, which no check of its own shows. The log is the comment's indented part.
    pub(crate) fn ejection(&self) -> Option<CheckFailure> {
        let note = ejection(&self.facts)?;
        let log = note.body.lines().filter_map(|line| line.strip_prefix("    "));
        let (name, excerpt) = ("pr-train".to_owned(), log.map(str::to_owned).collect());
        Some(CheckFailure { name, url: note.url.clone(), step: None, excerpt })
    }

    /// How many comments and reviews this account has written.
    pub(crate) fn words_by(&self, login: &str) -> usize {
        let entries = self.facts.activity.seen().iter();
        entries.filter(|entry| entry.author_name() == login && !is_signed(&entry.body)).count()
    }

    /// What the preflight says of the conversation. The fixer screens the diff.
    pub(crate) fn warnings(&self, trusts_author: bool) -> Vec<String> {
        let risks = preflight(
            &self.facts,
            self.review_policy(),
            &Vec::new().into(),
            &Strictness::default(),
        );
        let warning =
            |risk: Risk| format!("preflight {}: {}", json!(risk.id), listed(&risk.subjects, 5));
        // A reading may leave out the author's tie to the repository, which the brief has looked up.
        let applies = |risk: &Risk| !trusts_author || risk.id != RiskKind::UntrustedParticipants;
        risks.into_iter().filter(applies).map(warning).collect()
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

/// A decision, a hold or a bare command such as `/unhold`. No reply can settle one.
fn is_about_the_merge(body: &str) -> bool {
    let mut words = body.split_whitespace();
    let command = words.next().and_then(|word| word.strip_prefix('/'));
    let is_command =
        command.is_some_and(|name| name.chars().all(|it| it.is_alphabetic() || it == '-'));
    (is_command && words.count() <= 1) || is_decision(body) || says_hold(body)
}
