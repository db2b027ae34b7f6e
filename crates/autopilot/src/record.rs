//! What the loop has done on a pull request. It is kept in the loop's one comment there, so that it
//! outlives a kill and a machine.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use drover_facts::{PrFacts, Sha, Time};
use drover_review::find_note;
use serde::{Deserialize, Serialize};

use crate::round::{Round, Stage};
use crate::stop::Guard;

/// The topic of the loop's comment.
pub(crate) const TOPIC: &str = "loop";
const OPENING: &str = "<!-- drover-record:";
const CLOSING: &str = " -->";
const VERSION: &str = "1";
/// What is left of GitHub's 65,536 characters once the comment's text has had its share.
const ROOM: usize = 48_000;
/// The lengths to which replies are cut, in turn, until the record fits.
const REPLY_LENGTHS: [usize; 4] = [usize::MAX, 1000, 200, 40];

/// The loop's history on one pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Grows with each change, so that a reading which trails our own write is known as the older.
    serial: u64,
    rounds: Vec<Round>,
    /// How many of the first rounds no longer count, since a person has pushed after a stop.
    forgiven: usize,
    /// The head at which a guard last stopped the loop, until it goes on.
    stopped_at: Option<Sha>,
    /// The latest head, and when the loop first saw it. A commit's own date may be far older.
    arrival: Option<(Sha, Time)>,
}

/// The loop's comment holds a record that this version cannot read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "the record in the loop's comment is damaged or from a later Drover; upgrade, or delete that \
     comment to count the rounds afresh"
)]
pub struct UnreadableRecord;

impl Record {
    /// The record in the caller's own comment, or an empty one.
    pub fn of(facts: &PrFacts) -> Result<Self, UnreadableRecord> {
        let lines = find_note(facts, TOPIC).into_iter().flat_map(|note| note.body.lines());
        let Some(line) = lines.filter_map(|line| line.trim().strip_prefix(OPENING)).next_back()
        else {
            return Ok(Self::default());
        };
        (line.strip_suffix(CLOSING).and_then(|line| line.split_once(' ')))
            .filter(|(version, _)| *version == VERSION)
            .and_then(|(_, encoded)| serde_json::from_slice(&STANDARD.decode(encoded).ok()?).ok())
            .ok_or(UnreadableRecord)
    }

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

    /// The hidden line that [`of`](Self::of) reads. Finished rounds give up their details first.
    pub(crate) fn line(&self) -> String {
        let mut record = self.clone();
        let mut encoded = record.encoded();
        for stage_is_made in [false, true] {
            for length in REPLY_LENGTHS.into_iter().chain((!stage_is_made).then_some(0)) {
                if encoded.len() > ROOM {
                    let rounds = record.rounds.iter_mut();
                    rounds
                        .filter(|round| (round.stage == Stage::Made) == stage_is_made)
                        .for_each(|round| round.shorten(length));
                    encoded = record.encoded();
                }
            }
        }
        format!("{OPENING}{VERSION} {encoded}{CLOSING}")
    }

    fn encoded(&self) -> String {
        STANDARD.encode(serde_json::to_vec(self).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn round(stage: &str, findings: usize, reply: &str) -> Round {
        let row = |key: usize| {
            json!({"dedup_key": key.to_string(), "reviewer": "bot", "verdict": "pushed-back",
                   "reply_draft": reply, "read": ""})
        };
        let rows: Vec<_> = (0..findings).map(row).collect();
        let round = json!({"kind": "review", "from": "a", "failing": [], "findings": findings,
                           "rows": rows, "stage": stage});
        serde_json::from_value(round).unwrap()
    }

    fn posted(record: &Record, by_viewer: bool) -> Record {
        let body = drover_review::note(TOPIC, &record.line());
        let facts = json!({"activity": [{"author": "sam", "byViewer": by_viewer, "body": body}]});
        Record::of(&PrFacts::from_json(&facts.to_string()).unwrap()).unwrap()
    }

    #[test]
    fn it_is_read_back_from_our_own_comment_only() {
        let mut record = Record::default();
        record.add(round("made", 2, "No --> marker\nends it."));
        assert_eq!(posted(&record, true), record);
        assert_eq!(posted(&record, false), Record::default());
    }

    #[test]
    fn a_large_one_fits_a_comment_and_keeps_every_answer_that_is_still_owed() {
        let mut record = Record::default();
        (0..4).for_each(|_| record.add(round("done", 150, &"é".repeat(2000))));
        record.add(round("made", 150, &"é".repeat(2000)));
        assert!(record.line().len() < ROOM + 100);
        let read = posted(&record, true);
        assert_eq!((read.rounds().len(), read.unfinished().unwrap().rows.len()), (5, 150));
    }
}
