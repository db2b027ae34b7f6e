//! All that the loop knows of one pull request.

use std::sync::Arc;
use std::time::Duration;

use drover_classify::{FinalState, StackHold, stack_hold};
use drover_facts::{PrNumber, Sha, Time};
use drover_shepherd::Standing;

use super::messages::Effect;
use crate::coordinate::Declaration;
use crate::options::LoopOptions;
use crate::reading::Reading;
use crate::record::Record;
use crate::report::{Ending, LoopSummary};
use crate::step::LoopStep;
use crate::stop::Stop;

/// How many quick second looks something gets before it is left to the usual interval.
pub(super) const QUICK_LOOKS: u32 = 6;

/// Where a pull request is in a run.
#[derive(Debug, Clone)]
pub enum Place {
    /// It must be read at this time, changed or not. Until then nothing is decided.
    Due(Time),
    /// The same, and it is next to merge, so that no other branch of its lane is updated.
    Front(Time),
    /// Its reading stands, and it waits for news, for time or for a free fixer.
    Resting,
    /// The authority has let this reading through, and it waits for its turn.
    InLine(Arc<Reading>),
    /// The driver is carrying out its step.
    Acting,
    /// Its failed jobs are being started again. If none can be, this stop stands.
    Rerunning(Option<Stop>),
    /// The fixer has been at work on it since this time.
    Fixing(Time),
    /// The run is over for it.
    Done(Box<Ending>),
}

/// The step that keeps coming up at one head.
#[derive(Debug)]
pub(super) struct Streak {
    pub(super) step: LoopStep,
    pub(super) head: Option<Sha>,
    pub(super) since: Time,
    pub(super) repeats: u32,
}

/// One pull request's state. It does no I/O, and learns the time from its events.
#[derive(Debug)]
pub struct PrMachine<'a> {
    pub(crate) number: PrNumber,
    pub(super) options: &'a LoopOptions,
    pub(super) deadline: Time,
    pub(super) now: Time,
    pub(super) place: Place,
    pub(crate) reading: Option<Arc<Reading>>,
    pub(super) record: Record,
    pub(super) summary: LoopSummary,
    pub(super) streak: Option<Streak>,
    /// The digest of the diff that the authority last let through.
    pub(super) approved_diff: String,
    /// Whether a train carried it when it was last in line.
    pub(super) is_aboard: bool,
    pub(super) has_lock: bool,
    pub(super) has_fixed: bool,
    /// Whether this round has had its second try at a write that seemed to fail for good.
    pub(super) has_retried: bool,
    /// What the transition that is under way has asked for.
    pub(super) effects: Vec<Effect>,
}

impl<'a> PrMachine<'a> {
    /// A pull request that is yet to be read, in a run that began at `now`.
    pub fn new(
        number: PrNumber,
        options: &'a LoopOptions,
        is_coordinated: bool,
        now: Time,
    ) -> Self {
        let unasked = "this run had nothing to write, so it asked for no lease";
        let coordination = is_coordinated.then(|| Declaration::Unavailable(unasked.to_owned()));
        Self {
            number,
            options,
            deadline: now + options.timeout,
            now,
            place: Place::Due(now),
            reading: None,
            record: Record::default(),
            summary: LoopSummary { coordination, ..LoopSummary::default() },
            streak: None,
            approved_diff: String::new(),
            is_aboard: false,
            has_lock: false,
            has_fixed: false,
            has_retried: false,
            effects: Vec::new(),
        }
    }

    /// Where it is.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// When it wants to be read, changed or not.
    pub fn due_at(&self) -> Option<Time> {
        if let Place::Due(at) | Place::Front(at) = self.place { Some(at) } else { None }
    }

    /// What it is to its lane's plan.
    pub fn standing(&self) -> Standing {
        let own = self.reading.as_ref().filter(|_| self.is_ours());
        match (&self.place, own.map(|reading| Standing::of(&reading.readiness))) {
            (Place::InLine(_), Some(standing)) => standing,
            // One that is no longer read would never show the base to be mended.
            (_, Some(Standing::BaseRed { .. })) if !self.is_done() || self.is_closing() => {
                Standing::BaseRed { is_behind: false }
            }
            (Place::Front(_), Some(_))
            | (Place::Due(_) | Place::Resting, Some(Standing::Front)) => Standing::Front,
            _ => Standing::Aside,
        }
    }

    /// The head that the authority has let through, while it is in line.
    pub(crate) fn approved_head(&self) -> Option<(PrNumber, Sha)> {
        let Place::InLine(approved) = &self.place else { return None };
        Some((self.number, approved.facts.head_sha.clone()?))
    }

    /// Whether its next look may put it in line, or back in line.
    pub(crate) fn is_about_to_line_up(&self) -> bool {
        let awaits_second_look = |streak: &Streak| {
            streak.step == LoopStep::Land
                && (streak.repeats == 0 || self.now < streak.since + self.options.settling())
        };
        self.due_at().is_some()
            && (self.is_aboard || self.streak.as_ref().is_some_and(awaits_second_look))
    }

    /// Whether the run has ended for it while its batch is still being tested.
    pub(crate) fn was_left_aboard(&self) -> bool {
        self.is_aboard && self.is_done() && self.is_closing()
    }

    /// Whether a reading is of any use to it.
    pub(crate) fn is_watching(&self) -> bool {
        !matches!(self.place, Place::Fixing(_) | Place::Done(_))
    }

    pub(crate) fn is_done(&self) -> bool {
        matches!(self.place, Place::Done(_))
    }

    pub(crate) fn has_stopped_short(&self) -> bool {
        matches!(&self.place, Place::Done(ending) if ending.readiness.state != FinalState::Merged)
    }

    /// The other pull requests that it is waiting for, if it waits for nothing sooner.
    pub(crate) fn awaited(&self) -> Vec<PrNumber> {
        let is_waiting = self.streak.as_ref().is_some_and(|streak| streak.step == LoopStep::Wait);
        let reading = self.reading.as_ref().filter(|it| !it.readiness.waits_for_machines());
        let Some(facts) = reading.filter(|_| is_waiting && self.is_watching()).map(|it| &it.facts)
        else {
            return Vec::new();
        };
        let layer = match stack_hold(facts) {
            Some(StackHold::LowerOpen(layer)) => Some(layer.number),
            _ => None,
        };
        let own = |name: &str| {
            let (repository, number) = name.split_once('#')?;
            let is_here = repository.is_empty()
                || repository.eq_ignore_ascii_case(&facts.repository.name_with_owner);
            number.parse().ok().filter(|_| is_here).map(PrNumber)
        };
        facts.dependencies.iter().filter_map(|it| own(&it.name)).chain(layer).collect()
    }

    pub(super) fn is_ours(&self) -> bool {
        self.options.adopt || self.reading.as_ref().is_some_and(|it| it.permissions.is_author)
    }

    /// Whether the run is past waiting for anything.
    pub(super) fn is_closing(&self) -> bool {
        self.options.once || self.options.dry_run || self.now >= self.deadline
    }

    pub(super) fn repeats(&self) -> u32 {
        self.streak.as_ref().map_or(0, |streak| streak.repeats)
    }

    pub(super) fn look_after(&mut self, pause: Duration) {
        self.place = match self.place {
            Place::Front(_) => Place::Front(self.now + pause),
            _ => Place::Due(self.now + pause),
        };
    }

    /// Asks for the effect that is its step.
    pub(super) fn act(&mut self, effect: Effect) {
        self.place = Place::Acting;
        self.effects.push(effect);
    }
}
