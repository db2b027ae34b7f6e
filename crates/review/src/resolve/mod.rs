//! From the caller's dispositions to the writes that answer the findings.

mod disposition;
mod gate;
mod left_undone;

use std::collections::{HashMap, HashSet};

use drover_facts::{PrFacts, one_line};
use schemars::JsonSchema;
use serde::Serialize;

pub use disposition::{Disposition, DispositionError, Verdict};
pub use gate::Commit;

use crate::findings::Part;
use crate::{Finding, Policy, findings, marker};

/// Which threads Drover may resolve.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Resolving {
    /// Those that a bot opened.
    #[default]
    Bots,
    /// None: every thread is answered and left to its reviewer.
    #[serde(alias = "none")]
    Never,
}

/// The writes that a disposition still needs. Make them in the order of these fields.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Plan {
    /// The new description, with deferrals under `Left undone`.
    pub body: Option<String>,
    /// One reply for each thread.
    pub replies: Vec<ThreadReply>,
    /// The one conversation comment that answers findings with no thread.
    pub comment: Option<String>,
    /// Threads to resolve in one batch. Leave out any whose reply was not seen to be published.
    pub resolve: Vec<String>,
    /// Threads that are answered and stay open.
    pub kept_open: Vec<KeptOpen>,
    /// Rows for which nothing is written.
    pub gate_failures: Vec<GateFailure>,
    /// The keys of work that no row speaks of.
    pub unaddressed: Vec<String>,
}

/// A reply to post.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ThreadReply {
    /// The finding.
    pub dedup_key: String,
    /// The thread.
    pub thread_node_id: String,
    /// The text, with its marker.
    pub body: String,
}

/// A thread that is answered and stays open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct KeptOpen {
    /// The finding.
    pub dedup_key: String,
    /// The thread.
    pub thread_node_id: String,
    /// Why.
    pub reason: &'static str,
}

/// A row that cannot be carried out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct GateFailure {
    /// The row's key.
    pub dedup_key: String,
    /// Why, and what to do.
    pub reason: String,
}

/// Why nothing at all can be planned.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// Replies would land in the caller's unsent review, where nobody sees them.
    #[error(
        "you have an unsent review on this pull request, and replies would vanish into it; submit or discard it first"
    )]
    UnsentReview,
    /// A reply might be doubled, or a finding missed.
    #[error("the review comments were not all read ({}); try again", one_line(.0))]
    Incomplete(String),
    /// The commits were listed at another head.
    #[error("the head moved while its commits were listed; try again")]
    HeadMoved,
}

impl Plan {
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
                _ if !seen.insert(row.dedup_key.as_str()) => {
                    Err("an earlier row has this key; keep one".to_owned())
                }
                Some(finding) => draft.add(row, finding),
                None => Err(
                    "no finding has this key; an edit can change it, so read the findings again"
                        .to_owned(),
                ),
            };
            if let Err(reason) = outcome {
                draft
                    .plan
                    .gate_failures
                    .push(GateFailure { dedup_key: row.dedup_key.clone(), reason });
            }
        }
        let missed = findings
            .iter()
            .filter(|finding| finding.is_work() && !seen.contains(finding.dedup_key.as_str()));
        draft.plan.unaddressed = missed.map(|finding| finding.dedup_key.clone()).collect();
        Ok(draft.finish())
    }

    /// Whether there is nothing to write.
    pub fn is_empty(&self) -> bool {
        self.body.is_none()
            && self.replies.is_empty()
            && self.comment.is_none()
            && self.resolve.is_empty()
    }
}

struct Draft<'a> {
    facts: &'a PrFacts,
    commits: &'a [Commit],
    resolving: Resolving,
    plan: Plan,
    /// A list item for each finding, and the marker's words for it.
    threadless: Vec<(String, Vec<String>)>,
    deferred: Vec<(&'a str, &'a str)>,
}

impl<'a> Draft<'a> {
    /// Adds every write of one row, or none.
    fn add(&mut self, row: &'a Disposition, finding: &Finding) -> Result<(), String> {
        if row.shown.as_ref().is_some_and(|shown| !shown.covers(finding)) {
            return Err("it has a reply or an edit that you have not been shown; run pr-feedback again, then answer".to_owned());
        }
        let text = gate::answer(row, self.commits)?;
        let said = marker::digest([text.as_str()]);
        let was_said = |part: &Part| part.said.contains(&said);
        // An answer with no thread is followed up once, and only by a fix or a deferral.
        let is_follow_up = !finding.is_open()
            && !matches!(row.verdict, Verdict::PushedBack | Verdict::Stale)
            && !finding.parts.iter().any(was_said);
        let parts: Vec<&Part> = (finding.parts.iter())
            .filter(|part| !part.is_resolved && !finding.is_context())
            .filter(|part| part.thread.is_some() || part.is_open() || is_follow_up)
            .filter(|part| !row.only_resolves || (was_said(part) && part.answered))
            .collect();
        for part in &parts {
            if was_said(part) && !part.answered {
                return Err("the reviewer has written since this very answer was posted; read that and answer anew".to_owned());
            }
            gate::check(row, part, self.facts, self.commits)?;
        }

        let dedup_key = &row.dedup_key;
        let mut words = Vec::new();
        for part in &parts {
            let Some(thread) = &part.thread else {
                words.push(format!("{}:{said}", part.digest));
                continue;
            };
            let stays_open = self.why_open(row.verdict, part);
            let is_bare_resolve = row.verdict == Verdict::Stale
                && row.reply_draft.is_none()
                && (stays_open.is_none() || part.answered);
            if !was_said(part) && !is_bare_resolve {
                let body = marker::sign(&text, marker::REPLY, &[&part.digest, &said]);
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
        if row.verdict == Verdict::Deferred {
            self.deferred
                .extend(row.reply_draft.as_deref().map(|reason| (dedup_key.as_str(), reason)));
        }
        Ok(())
    }

    fn why_open(&self, verdict: Verdict, part: &Part) -> Option<&'static str> {
        if !part.is_bot {
            Some("a person opened it, and a person resolves it")
        } else if self.facts.repository.cannot_resolve_threads {
            Some("this forge's API cannot resolve threads; an answered bot thread no longer blocks")
        } else if verdict == Verdict::Deferred {
            Some("it is deferred")
        } else if self.resolving == Resolving::Never {
            Some("resolving is turned off")
        } else if !part.can_resolve {
            Some("this token may not resolve it")
        } else {
            None
        }
    }

    fn finish(mut self) -> Plan {
        self.plan.resolve.sort();
        self.plan.body = left_undone::with_entries(&self.facts.body, &self.deferred);
        if !self.threadless.is_empty() {
            let items: Vec<&str> = self.threadless.iter().map(|(item, _)| item.as_str()).collect();
            let words: Vec<&str> =
                self.threadless.iter().flat_map(|(_, words)| words).map(String::as_str).collect();
            let text = format!("Answers to findings that have no thread:\n\n{}", items.join("\n"));
            self.plan.comment = Some(marker::sign(&text, marker::ANSWER, &words));
        }
        self.plan
    }
}
