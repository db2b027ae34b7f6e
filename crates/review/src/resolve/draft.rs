//! From the caller's dispositions to the writes that answer the findings.

use std::collections::{HashMap, HashSet};

use drover_facts::PrFacts;

use super::disposition::{Disposition, FindingVerdict};
use super::gate::{self, Commit, Refusal};
use super::left_undone;
use super::plan::{AnswerPlan, GateFailure, KeptOpen, PlanError, Resolving, ThreadReply};
use crate::findings::{Finding, Part, findings};
use crate::inert::inert;
use crate::marker;
use crate::policy::Policy;

/// The rank from which our own word does not settle a bot's finding.
const MAJOR: u8 = 3;

impl AnswerPlan {
    /// Plans the answers that the pull request does not hold yet, so a second run plans none.
    ///
    /// `commits` are the pull request's own, each after its parents, up to the head in `facts`.
    /// They are needed only for `fixed` and `upgraded` rows.
    pub fn new(
        facts: &PrFacts,
        policy: &Policy,
        rows: &[Disposition],
        commits: &[Commit],
        resolving: Resolving,
    ) -> Result<Self, PlanError> {
        // A forge shows drafts to their author, and Gitea to administrators too.
        if facts.activity.seen().iter().any(|entry| entry.is_draft() && entry.by_viewer) {
            return Err(PlanError::UnsentReview);
        }
        if let Some(gap) = facts.activity.gap().or(facts.threads.gap()) {
            return Err(PlanError::Incomplete(gap.to_owned()));
        }
        let commits = gate::up_to_head(facts, commits)?;
        let findings = findings(facts, policy);
        let by_key: HashMap<&str, &Finding> =
            findings.iter().map(|finding| (finding.dedup_key.as_str(), finding)).collect();
        let mut draft = Draft {
            facts,
            commits,
            resolving,
            plan: Self::default(),
            threadless: Vec::new(),
            deferred: Vec::new(),
        };
        let mut seen = HashSet::new();
        for row in rows {
            let outcome = match by_key.get(row.dedup_key.as_str()) {
                _ if !seen.insert(row.dedup_key.as_str()) => Err(Refusal::Repeated),
                Some(finding) => draft.add(row, finding),
                None => Err(Refusal::UnknownKey),
            };
            if let Err(reason) = outcome {
                draft.plan.gate_failures.push(GateFailure {
                    dedup_key: row.dedup_key.clone(),
                    reason: reason.to_string(),
                });
            }
        }
        let missed = findings
            .iter()
            .filter(|finding| finding.is_work() && !seen.contains(finding.dedup_key.as_str()));
        draft.plan.unaddressed = missed.map(|finding| finding.dedup_key.clone()).collect();
        Ok(draft.finish())
    }
}

struct Draft<'a> {
    facts: &'a PrFacts,
    commits: &'a [Commit],
    resolving: Resolving,
    plan: AnswerPlan,
    /// A list item for each finding, and the marker's words for it.
    threadless: Vec<(String, Vec<String>)>,
    deferred: Vec<(&'a str, &'a str)>,
}

impl<'a> Draft<'a> {
    /// Adds every write of one row, or none.
    fn add(&mut self, row: &'a Disposition, finding: &Finding) -> Result<(), Refusal> {
        if row.shown.as_ref().is_some_and(|shown| !shown.covers(finding)) {
            return Err(Refusal::Unseen);
        }
        let text = gate::answer(row, self.commits)?;
        let said = marker::digest([text.as_str()]);
        let text = inert(&text);
        let was_said = |part: &Part| part.said.contains(&said);
        // An answer with no thread is followed up once, and only by a fix or a deferral.
        let is_follow_up = !finding.is_open()
            && !matches!(row.verdict, FindingVerdict::PushedBack | FindingVerdict::Stale)
            && !finding.parts.iter().any(was_said);
        let parts: Vec<&Part> = (finding.parts.iter())
            .filter(|part| !part.is_resolved && !finding.is_context())
            .filter(|part| part.thread.is_some() || part.is_open() || is_follow_up)
            .filter(|part| !row.only_resolves || (was_said(part) && part.answered))
            .collect();
        for part in &parts {
            if was_said(part) && !part.answered {
                return Err(Refusal::Rebutted);
            }
            gate::check(row, part, self.facts, self.commits)?;
        }

        let dedup_key = &row.dedup_key;
        let mut words = Vec::new();
        for part in &parts {
            let is_disputed = is_disputed(row.verdict, part);
            let dispute = is_disputed.then_some(marker::DISPUTED);
            let Some(thread) = &part.thread else {
                let seconds = [said.as_str()].into_iter().chain(dispute);
                words.extend(seconds.map(|second| format!("{}:{second}", part.digest)));
                continue;
            };
            let stays_open = self.why_open(row.verdict, part);
            let is_bare_resolve = row.verdict == FindingVerdict::Stale
                && row.reply_draft.is_none()
                && (stays_open.is_none() || part.answered);
            let marks: Vec<&str> =
                [part.digest.as_str(), &said].into_iter().chain(dispute).collect();
            if !was_said(part) && !is_bare_resolve {
                let body = marker::sign(self.facts.number, &text, marker::REPLY, &marks);
                self.plan.replies.push(ThreadReply {
                    dedup_key: dedup_key.clone(),
                    thread_node_id: thread.clone(),
                    body,
                });
            }
            match stays_open {
                Some(reason) => self.plan.kept_open.push(KeptOpen {
                    dedup_key: dedup_key.clone(),
                    thread_node_id: thread.clone(),
                    reason,
                }),
                None => self.plan.resolve.push(thread.clone()),
            }
        }
        if !words.is_empty() {
            self.threadless
                .push((format!("- `{dedup_key}`: {}", text.replace('\n', "\n  ")), words));
        }
        if row.verdict == FindingVerdict::Deferred {
            self.deferred
                .extend(row.reply_draft.as_deref().map(|reason| (dedup_key.as_str(), reason)));
        }
        Ok(())
    }

    fn why_open(&self, verdict: FindingVerdict, part: &Part) -> Option<&'static str> {
        if !part.is_bot && self.facts.repository.cannot_resolve_threads {
            Some(
                "a person opened it, and a person resolves it; if that account is a bot, list it under drover.trust.bots",
            )
        } else if !part.is_bot {
            Some("a person opened it, and a person resolves it")
        } else if is_disputed(verdict, part) {
            Some(
                "it is critical or major, so it stays open until its bot withdraws it or a person resolves it",
            )
        } else if self.facts.repository.cannot_resolve_threads {
            Some("this forge's API cannot resolve threads; an answered bot thread no longer blocks")
        } else if verdict == FindingVerdict::Deferred {
            Some("it is deferred")
        } else if self.resolving == Resolving::Never {
            Some("resolving is turned off")
        } else if !part.can_resolve {
            Some("this token may not resolve it")
        } else {
            None
        }
    }

    fn finish(mut self) -> AnswerPlan {
        self.plan.resolve.sort();
        self.plan.body = left_undone::with_entries(&self.facts.body, &self.deferred);
        if !self.threadless.is_empty() {
            let items: Vec<&str> = self.threadless.iter().map(|(item, _)| item.as_str()).collect();
            let words: Vec<&str> =
                self.threadless.iter().flat_map(|(_, words)| words).map(String::as_str).collect();
            let text = format!("Answers to findings that have no thread:\n\n{}", items.join("\n"));
            self.plan.comment =
                Some(marker::sign(self.facts.number, &text, marker::ANSWER, &words));
        }
        self.plan
    }
}

/// Whether this verdict leaves a grave finding in dispute. Calling it stale later does not end that.
fn is_disputed(verdict: FindingVerdict, part: &Part) -> bool {
    match verdict {
        FindingVerdict::PushedBack if part.is_bot && part.bots_rank >= MAJOR => !part.is_withdrawn,
        FindingVerdict::PushedBack | FindingVerdict::Stale => part.is_disputed,
        _ => false,
    }
}
