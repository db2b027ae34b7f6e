//! What the loop has done on a pull request. It is kept in the loop's one comment there, so that it
//! outlives a kill and a machine.

use drover_facts::{PrFacts, Sha, Time};
use serde::{Deserialize, Serialize};

use crate::authority::Update;
use crate::reading::Reading;
use crate::round::{Round, Stage};
use crate::stop::Guard;

/// How many of the loop's updates are remembered.
const UPDATES_KEPT: usize = 20;

/// The loop's history on one pull request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Grows with each change, so that a reading which trails our own write is known as the older.
    serial: u64,
    pub(crate) rounds: Vec<Round>,
    /// How many of the first rounds no longer count, since a person has pushed after a stop.
    forgiven: usize,
    /// The head at which a guard last stopped the loop, until it goes on.
    stopped_at: Option<Sha>,
    /// The latest head, and when the loop first saw it. A commit's own date may be far older.
    arrival: Option<(Sha, Time)>,
    /// The loop's own updates of the branch, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    updates: Vec<Update>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun: Option<Rerun>,
    /// The head that the caller has declined to merge.
    #[serde(skip_serializing_if = "Option::is_none")]
    declined: Option<Sha>,
}

/// The one re-run that a head gets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Rerun {
    head: Option<Sha>,
    at: Time,
    /// The page of a job that was started again. Its next attempt has another.
    job: Option<String>,
}

impl Record {
    /// Every round, oldest first.
    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    /// The rounds that the guards count.
    pub(crate) fn counted(&self) -> &[Round] {
        self.rounds.get(self.forgiven..).unwrap_or_default()
    }

    /// The round whose push or answers are still to be made.
    pub(crate) fn unfinished(&self) -> Option<&Round> {
        self.rounds.last().filter(|round| round.stage == Stage::Made)
    }

    /// When the loop first saw the latest head.
    pub(crate) fn arrived_at(&self) -> Option<Time> {
        self.arrival.as_ref().map(|(_, at)| *at)
    }

    pub(crate) fn keep_later(&mut self, other: Self) {
        if other.serial > self.serial {
            *self = other;
        }
    }

    pub(crate) fn see_head(&mut self, head: &Sha, now: Time) {
        if self.arrival.as_ref().is_some_and(|(known, _)| known == head) {
            return;
        }
        if self.stopped_at.take_if(|stopped| stopped != head).is_some() {
            self.forgiven = self.rounds.len();
        }
        self.arrival = Some((head.clone(), now));
        self.serial += 1;
    }

    pub(crate) fn add(&mut self, round: Round) {
        self.rounds.push(round);
        self.stopped_at = None;
        self.serial += 1;
    }

    pub(crate) fn end_round(&mut self, stage: Stage) {
        if let Some(round) = self.rounds.last_mut().filter(|round| round.stage == Stage::Made) {
            round.stage = stage;
            self.serial += 1;
        }
    }

    pub(crate) fn stop(&mut self, guard: Guard, head: Option<&Sha>) {
        self.end_round(Stage::Stopped(guard));
        if self.stopped_at.as_ref() != head {
            self.stopped_at = head.cloned();
            self.serial += 1;
        }
    }

    pub(crate) fn updates(&self) -> &[Update] {
        &self.updates
    }

    pub(crate) fn add_update(&mut self, update: Update) {
        self.updates.drain(..self.updates.len().saturating_sub(UPDATES_KEPT - 1));
        self.updates.push(update);
        self.serial += 1;
    }

    /// Takes in the caller's yes or no to this head, if there is one.
    pub(crate) fn decide(&mut self, head: &Sha, approves: Option<bool>) {
        let declined = approves.map_or(self.declined.clone(), |yes| (!yes).then(|| head.clone()));
        self.serial += u64::from(declined != self.declined);
        self.declined = declined;
    }

    pub(crate) fn is_declined(&self, facts: &PrFacts) -> bool {
        self.declined.is_some() && self.declined == facts.head_sha
    }

    pub(crate) fn may_rerun(&self, reading: &Reading) -> bool {
        self.rerun.as_ref().is_none_or(|rerun| rerun.head != reading.facts.head_sha)
            && reading.failed().any(|check| check.run_id.is_some())
    }

    pub(crate) fn begin_rerun(&mut self, reading: &Reading, at: Time) {
        let job = reading.failed().find_map(|check| check.run_id.and(check.url.clone()));
        self.rerun = Some(Rerun { head: reading.facts.head_sha.clone(), at, job });
        self.serial += 1;
    }

    /// No new attempt is to be waited for, and none is asked for again.
    pub(crate) fn abandon_rerun(&mut self) {
        self.rerun.iter_mut().for_each(|rerun| rerun.job = None);
        self.serial += 1;
    }

    /// Whether the reading still shows the attempt before a re-run that was asked for `since`.
    pub(crate) fn trails_rerun(&self, reading: &Reading, since: Time) -> bool {
        let recent = self.rerun.as_ref().filter(|rerun| rerun.at > since && rerun.job.is_some());
        recent.is_some_and(|rerun| reading.failed().any(|check| check.url == rerun.job))
    }
}
