//! The fixers that are running, and a clock that they can wake.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::Scope;
use std::time::Duration;

use drover_ci::{Failure, RedChecks};
use drover_facts::{Clock, Time};
use drover_gate::Gate;

use crate::brief::{Brief, BriefKind, CheckFailure};
use crate::fix::Fixer;
use crate::machine::{Event, Job};
use crate::reading::Reading;
use crate::stop::{Guard, Stop};

const LINES_IN_A_BRIEF: usize = 40;

/// Runs rounds and collects their ends, each with its driver's place. Its sleep ends with a round.
pub(super) struct Jobs<'a> {
    gate: &'a Gate<'a>,
    fixer: Option<&'a dyn Fixer>,
    board: Mutex<Board>,
    finished: Condvar,
}

#[derive(Default)]
struct Board {
    running: usize,
    results: Vec<(usize, Event)>,
}

impl<'a> Jobs<'a> {
    pub(super) fn new(gate: &'a Gate<'a>, fixer: Option<&'a dyn Fixer>) -> Self {
        Self { gate, fixer, board: Mutex::default(), finished: Condvar::new() }
    }

    /// With no `threads`, the round is over when this returns.
    pub(super) fn start<'s>(&'s self, place: usize, job: Job, threads: Option<&'s Scope<'s, '_>>) {
        self.board().running += 1;
        let Some(threads) = threads else { return self.finish(place, self.work(&job)) };
        threads.spawn(move || {
            let end = catch_unwind(AssertUnwindSafe(|| self.work(&job))).unwrap_or_else(|_| {
                let detail = "Drover panicked in this round; please report that, with its stderr";
                Event::Fixed(Box::new(job.brief), Err(Stop::new(Guard::FixerFailed, detail)).into())
            });
            self.finish(place, end);
        });
    }

    pub(super) fn take_results(&self) -> Vec<(usize, Event)> {
        std::mem::take(&mut self.board().results)
    }

    fn work(&self, job: &Job) -> Event {
        let brief = complete(self.gate, job);
        match self.fixer.map(|fixer| fixer.fix(&job.reading.facts, &brief)) {
            Some(attempt) => Event::Fixed(brief, attempt),
            None => Event::Briefed(brief),
        }
    }

    fn finish(&self, place: usize, end: Event) {
        let mut board = self.board();
        board.running -= 1;
        board.results.push((place, end));
        self.finished.notify_all();
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clock for Jobs<'_> {
    fn now(&self) -> Time {
        self.gate.clock().now()
    }

    fn sleep(&self, duration: Duration) {
        let board = self.board();
        if board.running == 0 && board.results.is_empty() {
            drop(board);
            return self.gate.clock().sleep(duration);
        }
        drop(self.finished.wait_timeout_while(board, duration, |board| board.results.is_empty()));
    }
}

/// Adds what explains each failed check, and whether the author is trusted.
pub(super) fn complete(gate: &Gate<'_>, Job { reading, brief }: &Job) -> Box<Brief> {
    let (mut brief, mut facts) = (Box::new(brief.clone()), reading.facts.clone());
    if brief.kind == BriefKind::Ci {
        let failure = |it: Failure| CheckFailure {
            excerpt: it.excerpt(),
            name: it.name,
            url: it.url,
            step: it.step,
        };
        brief.failures = red_checks(gate, reading).failures.into_iter().map(failure).collect();
        brief.failures.extend(reading.ejection());
        brief.merges_base = reading.ejection().is_some();
    }
    // A reading may leave out the author's tie to the repository.
    if !brief.is_own
        && facts.author_association.is_none()
        && let Ok(extras) = gate.forge().review_extras(&facts)
    {
        extras.add_to(&mut facts);
    }
    brief.trusted_author = brief.is_own || brief.policy.trusts_author(&facts);
    brief
}

/// The failed checks that are the pull request's own doing.
pub(super) fn red_checks(gate: &Gate<'_>, reading: &Reading) -> RedChecks {
    RedChecks::of(gate, reading, LINES_IN_A_BRIEF, |check| {
        reading.failed().any(|it| it.name == check.name)
    })
}
