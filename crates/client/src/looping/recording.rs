//! What the loop puts in the journal.

use std::time::Instant;

use drover_autopilot::{Attempt, Brief, Fixer, LoopReport, Push, Stop};
use drover_classify::StateGroup;
use drover_facts::{PrFacts, PrNumber, Sha};
use drover_journal::{Entry, EntryKind};
use drover_locate::Repo;

use crate::client::Client;
use crate::news::News;
use crate::recording::{about, standing};

/// A fixer whose rounds and pushes are recorded.
pub(super) struct Recorded<'a, F> {
    pub(super) fixer: F,
    pub(super) client: &'a Client,
    pub(super) repo: &'a Repo,
}

impl<F: Fixer> Fixer for Recorded<'_, F> {
    fn fix(&self, facts: &PrFacts, brief: &Brief) -> Attempt {
        let (started, mut attempt) = (Instant::now(), self.fixer.fix(facts, brief));
        let outcome = match attempt.outcome.as_ref().map(|fix| &fix.commit) {
            Ok(Some(commit)) => format!("it made {}", commit.short()),
            Ok(None) => "it answered with no commit".to_owned(),
            Err(error) => error.to_string(),
        };
        let cost = attempt.cost_usd.map(|cost| format!(", ${cost:.2}")).unwrap_or_default();
        let detail = format!(
            "round {} took {} s{cost}: {outcome}",
            brief.round,
            started.elapsed().as_secs()
        );
        let (cost_usd, transcript) = (attempt.cost_usd, attempt.transcript.take());
        self.client.record(
            self.repo,
            Entry { cost_usd, transcript, ..about(facts, EntryKind::Round, detail) },
        );
        attempt
    }

    fn push(&self, facts: &PrFacts, from: &Sha, commit: &Sha) -> Result<Push, Stop> {
        let record = |kind, detail| self.client.record(self.repo, about(facts, kind, detail));
        record(EntryKind::Write, format!("push {} to {}", commit.short(), facts.head_ref));
        self.fixer
            .push(facts, from, commit)
            .inspect_err(|stop| record(EntryKind::Refusal, stop.to_string()))
    }

    fn clear(&self, number: PrNumber) {
        self.fixer.clear(number);
    }
}

impl Client {
    pub(super) fn loop_stepped(&self, repo: &Repo, facts: &PrFacts, news: &str) {
        self.record(repo, about(facts, EntryKind::Step, news));
        (self.listener)(News::Step(Some(facts.number), news));
    }

    /// `repo` is `None` for a rehearsal, which is not recorded.
    pub(super) fn loop_ended(&self, repo: Option<&Repo>, report: &LoopReport) {
        let readiness = &report.readiness;
        if repo.is_some() {
            let (number, head_sha) = (Some(readiness.number), readiness.head_sha.clone());
            let title = Some(readiness.title.clone());
            self.record(
                repo,
                Entry { number, head_sha, title, ..standing(readiness.group, reasons(report)) },
            );
        }
        (self.listener)(News::Ended(report));
    }
}

fn reasons(LoopReport { readiness, summary, .. }: &LoopReport) -> String {
    let commit = summary.merge.as_ref().and_then(|merge| merge.commit_sha.as_ref());
    let mut parts = Vec::from_iter(
        commit.map(|commit| format!("as {} into {}", commit.short(), readiness.base_ref)),
    );
    if readiness.group != StateGroup::Merged {
        parts.extend(summary.stop.iter().map(|stop| format!("stopped by {stop}")));
        parts.extend(summary.model_fault.clone());
        parts.extend(readiness.blockers.iter().map(|it| format!("{}: {}", it.code, it.detail)));
    }
    parts.extend(summary.notes.clone());
    parts.extend(
        (readiness.group != StateGroup::Merged).then(|| format!("next: {}", readiness.next)),
    );
    parts.join("; ")
}
