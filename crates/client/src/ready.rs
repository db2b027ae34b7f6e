//! `pr-ready`, `pr-logs` and `pr-stack`.

use std::time::Duration;

use drover_ci::RedChecks;
use drover_classify::Readiness;
use drover_facts::{PrFacts, Sha};
use drover_forge::Scope;
use drover_journal::{Entry, EntryKind};
use drover_locate::Pull;
use drover_shepherd::{StackPlace, place_in_stack};

use crate::client::Client;
use crate::error::Error;

/// What more to demand of a ready pull request.
#[derive(Debug, Clone, Default)]
pub struct ReadyOptions {
    /// That its head is this commit.
    pub head: Option<Sha>,
    /// That a second reading after this pause says so too, of the same head.
    pub stable_for: Option<Duration>,
}

impl Client {
    /// Whether a pull request may merge now, and every reason why not.
    pub fn ready(&self, pull: &Pull, options: &ReadyOptions) -> Result<Readiness, Error> {
        let gate = self.gate(&pull.origin)?;
        let first = gate.read(pull.number)?.expecting(options.head.as_ref()).readiness;
        let Some(pause) = options.stable_for.filter(|_| first.ready) else { return Ok(first) };
        gate.clock().sleep(pause);
        Ok(gate.read(pull.number)?.expecting(first.head_sha.as_ref()).readiness)
    }

    /// The facts that [`judge_saved`](Self::judge_saved) needs to give the same answer.
    pub fn facts(&self, pull: &Pull) -> Result<PrFacts, Error> {
        let facts = pull.read(Scope::Full)?;
        // Facts that cannot be judged are worth saving too.
        let judged = self.gate(&pull.origin).and_then(|gate| Ok(gate.judge(facts.clone())?));
        Ok(judged.inspect_err(|error| self.warning(error)).map_or(facts, |it| it.facts))
    }

    /// Whether the branch that is checked out has gone on past `head`.
    pub fn has_work_after(&self, head: &Sha) -> bool {
        let Ok(Some(checkout)) = self.locator.checkout() else { return false };
        let Ok(Some(branch)) = checkout.current_branch() else { return false };
        checkout
            .drift(head.as_str(), &format!("refs/heads/{branch}"))
            .is_some_and(|it| it.ahead > 0)
    }

    /// Explains each red check in at most `lines` lines.
    pub fn logs(&self, pull: &Pull, lines: usize) -> Result<RedChecks, Error> {
        let gate = self.gate(&pull.origin)?;
        Ok(RedChecks::of(&gate, &gate.read(pull.number)?, lines, |_| true))
    }

    /// The same, and starts the failed jobs again.
    pub fn rerun(&self, pull: &Pull, lines: usize, dry_run: bool) -> Result<RedChecks, Error> {
        let mut red = self.logs(pull, lines)?;
        red.rerun(&self.gate(&pull.origin)?, dry_run);
        for rerun in red.reruns.iter().filter(|_| !dry_run) {
            let kind = if rerun.was_refused() { EntryKind::Refusal } else { EntryKind::Step };
            let (number, head_sha) = (Some(red.number), Some(red.head_sha.clone()));
            self.record(
                &pull.origin.repo,
                Entry { number, head_sha, kind, detail: rerun.to_string(), ..Entry::default() },
            );
        }
        Ok(red)
    }

    /// Its place in a stack.
    pub fn stack(&self, pull: &Pull) -> Result<StackPlace, Error> {
        Ok(place_in_stack(&self.gate(&pull.origin)?, pull.number)?)
    }
}
