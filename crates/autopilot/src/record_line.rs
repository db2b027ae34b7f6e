//! The hidden line of the loop's comment, which holds the record.
//!
//! Version 1 is JSON in base64. Version 2 is the same JSON deflated, and is written only where
//! version 1 would not fit.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use drover_facts::PrFacts;
use drover_review::find_note;
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};

use crate::record::Record;
use crate::round::Stage;

/// The topic of the loop's comment.
pub(crate) const TOPIC: &str = "loop";
const OPENING: &str = "<!-- drover-record:";
const CLOSING: &str = " -->";
/// What is left of GitHub's 65,536 characters once the comment's text has had its share.
const ROOM: usize = 48_000;
const LARGEST_UNPACKED: u64 = 64 << 20;
/// In turn until it fits: whose replies are cut, an unfinished round's or the others', and to what.
const CUTS: [(bool, usize); 7] =
    [(false, 1000), (false, 200), (false, 40), (false, 0), (true, 1000), (true, 200), (true, 40)];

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
        let line = lines.filter_map(|line| line.trim().strip_prefix(OPENING)).next_back();
        line.map_or(Ok(Self::default()), |line| decode(line).ok_or(UnreadableRecord))
    }

    /// The line that [`of`](Self::of) reads. Finished rounds give up their details first.
    pub fn line(&self) -> String {
        let plain = STANDARD.encode(serde_json::to_vec(self).unwrap_or_default());
        if plain.len() <= ROOM {
            return format!("{OPENING}1 {plain}{CLOSING}");
        }
        let (mut record, mut packed) = (self.clone(), pack(self));
        for (is_unfinished, length) in CUTS {
            if packed.len() > ROOM {
                let rounds = record.rounds.iter_mut();
                let chosen = rounds.filter(|round| (round.stage == Stage::Made) == is_unfinished);
                chosen.for_each(|round| round.shorten(length));
                packed = pack(&record);
            }
        }
        // After a kill, a finding whose row is left out stays open for the next round.
        for most in (0..10).rev().map(|power| (1 << power) - 1) {
            if packed.len() > ROOM {
                for round in &mut record.rounds {
                    round.rows.truncate(most);
                    round.failing.truncate(most);
                    round.questions.truncate(most);
                }
                packed = pack(&record);
            }
        }
        format!("{OPENING}2 {packed}{CLOSING}")
    }
}

fn pack(record: &Record) -> String {
    let (json, mut packed) = (serde_json::to_vec(record).unwrap_or_default(), Vec::new());
    _ = DeflateEncoder::new(&json[..], Compression::default()).read_to_end(&mut packed);
    STANDARD.encode(packed)
}

fn decode(line: &str) -> Option<Record> {
    let (version, encoded) = line.strip_suffix(CLOSING)?.split_once(' ')?;
    let bytes = STANDARD.decode(encoded).ok()?;
    match version {
        "1" => serde_json::from_slice(&bytes).ok(),
        "2" => {
            let mut json = Vec::new();
            DeflateDecoder::new(&bytes[..]).take(LARGEST_UNPACKED).read_to_end(&mut json).ok()?;
            serde_json::from_slice(&json).ok()
        }
        _ => None,
    }
}
