//! One pull request's way through a run: read, decide and act.

use std::sync::Arc;
use std::time::Duration;

use drover_classify::{FinalState, StackHold, stack_hold};
use drover_facts::{Actor, PrFacts, PrNumber, Sha, Time};
use drover_forge::ForgeError;

use super::Autopilot;
use super::rounds::Job;
use super::seats::PrLock;
use crate::report::Ending;
use crate::{LoopSummary, Permissions, Reading, Record, Report, Step, Stop, next_step};

/// How many quick second looks something gets before it is left to the usual interval.
const QUICK_LOOKS: u32 = 6;
const ACTIONS_LOGINS: [&str; 2] = ["github-actions", "gitea-actions"];

/// What a pilot cannot do alone.
pub(super) enum Wish {
    Fix(Box<Job>),
    Land,
}

pub(super) struct Pilot<'a> {
    pub(super) autopilot: &'a Autopilot<'a>,
    pub(super) number: PrNumber,
    viewer: &'a Option<Actor>,
    deadline: Time,
    pub(super) reading: Option<Arc<Reading>>,
    pub(super) powers: Permissions,
    pub(super) record: Record,
    pub(super) account: LoopSummary,
    pub(super) seat: PrLock,
    pub(super) phase: Phase,
    /// Whether the reading was made in this tick. Only then is anything written on its word.
    is_fresh: bool,
    /// When it wants to be read again, changed or not. Until then its reading is out of date.
    pub(super) looks_at: Option<Time>,
    /// The last step, and how many times running it has come up.
    last: Option<(Step, u32)>,
    /// The head at which nothing has held it, and since when.
    pub(super) steady: Option<(Option<Sha>, Time)>,
    /// The head that the authority has let through, while it waits for its turn.
    pub(super) cleared: Option<Sha>,
    /// Whether its branch has been updated since it was read.
    pub(super) is_updating: bool,
    pub(super) has_fixed: bool,
    /// Whether this round has had its second try at a write that seemed to fail for good.
    pub(super) has_retried: bool,
}

pub(super) enum Phase {
    Watching,
    Fixing,
    Done(Box<Report>),
}

impl<'a> Pilot<'a> {
    pub(super) fn new(
        autopilot: &'a Autopilot<'a>,
        number: PrNumber,
        viewer: &'a Option<Actor>,
        deadline: Time,
    ) -> Self {
        Self {
            autopilot,
            number,
            viewer,
            deadline,
            reading: None,
            powers: Permissions::default(),
            record: Record::default(),
            account: LoopSummary::default(),
            seat: PrLock::default(),
            phase: Phase::Watching,
            is_fresh: false,
            looks_at: None,
            last: None,
            steady: None,
            cleared: None,
            is_updating: false,
            has_fixed: false,
            has_retried: false,
        }
    }

    /// Says whether it must be read in this tick.
    pub(super) fn begin_tick(&mut self, now: Time) -> bool {
        self.is_fresh = false;
        !self.is_done() && self.looks_at.is_some_and(|at| at <= now)
    }

    pub(super) fn see(&mut self, read: Result<PrFacts, ForgeError>) {
        if !matches!(self.phase, Phase::Watching) {
            return;
        }
        match read {
            Ok(facts) if self.is_stale(&facts) => self.look_after(self.autopilot.settling()),
            Ok(facts) => self.judge(facts).unwrap_or_else(|cause| self.give_up(&cause, false)),
            Err(error @ ForgeError::NoPullRequest(..)) => {
                self.phase =
                    Phase::Done(Box::new(Report::no_pull_request(self.number, &error.to_string())));
            }
            Err(error) if error.is_transient() && !self.is_closing() => {
                self.look_after(self.autopilot.orders.interval);
            }
            Err(error) => self.give_up(&error.to_string(), error.is_transient()),
        }
    }

    /// A cursor that cannot be used is reported by the first write that needs it.
    fn is_stale(&self, facts: &PrFacts) -> bool {
        self.autopilot.responder.remember(facts);
        self.seat.is_held() && self.autopilot.responder.is_stale(facts).unwrap_or(false)
    }

    fn judge(&mut self, mut facts: PrFacts) -> Result<(), String> {
        let Autopilot { host, orders, workshop, .. } = self.autopilot;
        let (terms, now) = (host.terms(&mut facts)?, self.now());
        self.record.keep_later(Record::of(&facts).map_err(|error| error.to_string())?);
        if let (Some(head), Some(_)) = (&facts.head_sha, facts.activity.known()) {
            self.record.see_head(head, now);
        }
        let reading = Reading::new(facts, terms, now);
        let viewer = self.viewer.as_ref();
        self.powers = Permissions {
            is_ours: self.is_author_of(&reading.facts) || orders.adopt,
            has_fixer: workshop.is_some(),
            is_actions_token: viewer
                .is_some_and(|it| ACTIONS_LOGINS.iter().any(|name| it.is_named(name))),
            quotas: host.quotas(&reading.readiness.reviewers),
        };
        self.account.authority = reading.terms.authority;
        (self.reading, self.is_fresh, self.looks_at) = (Some(reading.into()), true, None);
        self.is_updating = false;
        Ok(())
    }

    /// Takes the next step. `outage` is what kept this tick from reading everything.
    pub(super) fn fly(&mut self, outage: Option<&ForgeError>, has_slot: bool) -> Option<Wish> {
        let seated = self.keep_seat();
        if !matches!(self.phase, Phase::Watching) {
            return None;
        }
        if let Some(error) = outage.filter(|_| !self.is_fresh) {
            if !error.is_transient() || self.is_closing() {
                self.give_up(&error.to_string(), error.is_transient());
            }
            // The poller's own backoff sets the pace.
            self.looks_at = self.looks_at.map(|_| self.now() + self.autopilot.orders.interval);
            return None;
        }
        let reading = self.reading.clone().filter(|_| self.looks_at.is_none())?;
        if let Err(stop) = seated {
            return self.stop(stop);
        }
        let step = next_step(&reading, &self.record, &self.powers, self.now());
        if step != Step::Land {
            (self.steady, self.cleared) = (None, None);
        }
        let is_idle = match step {
            Step::Fix(_) => !has_slot && self.may_begin_round(),
            Step::Land => self.cleared.is_some() && self.cleared == reading.facts.head_sha,
            _ => matches!(step, Step::Wait | Step::Settle),
        };
        if !is_idle && !self.is_fresh {
            self.look_after(Duration::ZERO);
            return None;
        }
        let repeats = self.last.take().filter(|(last, _)| *last == step).map_or(0, |(_, n)| n + 1);
        self.last = Some((step.clone(), repeats));
        self.take(step, &reading, has_slot)
    }

    fn take(&mut self, step: Step, reading: &Arc<Reading>, has_slot: bool) -> Option<Wish> {
        if self.autopilot.orders.dry_run
            && let Some(action) = step.action()
        {
            self.account.notes.push(format!("dry run: it would {action}"));
            return self.end(Ending::judged(&reading.readiness));
        }
        match step {
            Step::Fix(_) if !has_slot && self.may_begin_round() => {}
            Step::Fix(task) if self.may_begin_round() => {
                return Some(self.begin_round(reading, task));
            }
            Step::Fix(task) | Step::HandOver(task) => self.hand_over(reading, task),
            Step::Push { from, commit } => self.push(reading, &from, &commit),
            Step::Answer => self.answer(reading),
            Step::Ask(name, occasion) => self.ask(reading, &name, occasion),
            Step::Land => return self.approach(reading),
            Step::CloseOut if self.seat.is_held() => return Some(Wish::Land),
            Step::CloseOut => self.close_out(reading, Vec::new()),
            Step::Settle => self.settle(None),
            Step::Wait => self.wait(None),
            Step::HandOff => return self.end(Ending::handed_off(reading)),
            Step::Stop(stop) => return self.stop(stop),
        }
        None
    }

    fn keep_seat(&mut self) -> Result<(), Stop> {
        let Autopilot { seats, orders, clock, .. } = self.autopilot;
        match &self.reading {
            Some(reading) if self.powers.is_ours && !orders.dry_run && !self.is_done() => {
                let was_held = self.seat.is_held();
                seats.hold(&mut self.seat, &reading.facts, clock.now())?;
                // Whoever had the seat may have written since this reading.
                if !was_held && matches!(self.phase, Phase::Watching) {
                    self.look_after(Duration::ZERO);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Looks again at once after a write, unless the same step keeps coming up.
    pub(super) fn go_on(&mut self, news: Option<String>) {
        match self.repeats() {
            0 => self.look_after(Duration::ZERO),
            _ => return self.settle(None),
        }
        news.inspect(|news| self.autopilot.host.progress(self.number, news));
    }

    /// Looks again soon, and in time gives way to plain waiting.
    pub(super) fn settle(&mut self, cause: Option<&str>) {
        if self.repeats() < QUICK_LOOKS {
            return self.look_after(self.autopilot.settling());
        }
        self.look_after(self.autopilot.orders.interval);
        self.wait(cause);
    }

    pub(super) fn wait(&mut self, cause: Option<&str>) {
        if let Some(reading) = self.reading.clone().filter(|_| self.is_closing()) {
            self.account.notes.extend(cause.map(str::to_owned));
            self.end(Ending::waiting(&reading));
        }
    }

    pub(super) fn look_after(&mut self, pause: Duration) {
        self.looks_at = Some(self.now() + pause);
    }

    /// The open layer that it stands on, if that is what it is waiting for.
    pub(super) fn waits_for_layer(&self) -> Option<PrNumber> {
        let is_waiting =
            matches!((&self.phase, &self.last), (Phase::Watching, Some((Step::Wait, _))));
        let reading = self.reading.as_ref().filter(|it| is_waiting && !it.waits_for_machines())?;
        match stack_hold(&reading.facts)? {
            StackHold::LowerOpen(layer) => Some(layer.number),
            _ => None,
        }
    }

    pub(super) fn has_stopped_short(&self) -> bool {
        matches!(&self.phase, Phase::Done(report) if report.readiness.state != FinalState::Merged)
    }

    pub(super) fn is_author_of(&self, facts: &PrFacts) -> bool {
        self.viewer
            .as_ref()
            .zip(facts.author.as_ref())
            .is_some_and(|(us, author)| us.is_same(author))
    }

    fn may_begin_round(&self) -> bool {
        self.now() < self.deadline && !(self.autopilot.orders.once && self.has_fixed)
    }

    /// Whether the run is past waiting for anything.
    pub(super) fn is_closing(&self) -> bool {
        let orders = &self.autopilot.orders;
        orders.once || orders.dry_run || self.now() >= self.deadline
    }

    pub(super) fn is_unread(&self) -> bool {
        self.reading.is_none() && !self.is_done()
    }

    pub(super) fn is_done(&self) -> bool {
        matches!(self.phase, Phase::Done(_))
    }

    pub(super) fn into_report(self) -> Option<Report> {
        if let Phase::Done(report) = self.phase { Some(*report) } else { None }
    }

    pub(super) fn now(&self) -> Time {
        self.autopilot.clock.now()
    }

    pub(super) fn repeats(&self) -> u32 {
        self.last.as_ref().map_or(0, |(_, repeats)| *repeats)
    }
}
