//! The hidden lines by which Drover knows its own comments, on any machine.
//!
//! A marker is the last line of a comment: `<!-- drover:KIND WORD… -->`. One that is quoted, or
//! followed by anything, is only text. Anyone can type a marker, so each reader also asks who wrote
//! the comment.

use drover_facts::{Activity, PrFacts};
use sha2::{Digest, Sha256};

const OPENING: &str = "<!-- drover:";
const CLOSING: &str = " -->";

/// A reply on a thread. Its words are the digests of what it answers and of what it says.
pub(crate) const REPLY: &str = "reply";
/// The answer to findings with no thread. Each word is such a pair of digests, joined by `:`.
pub(crate) const ANSWER: &str = "answer";
/// A request for a review. Its words are the reviewer and the head.
pub(crate) const TRIGGER: &str = "trigger";
/// The record of going on without a reviewer. Its words are the reviewer and the head.
pub(crate) const DROPPED: &str = "dropped";
/// Any other comment of Drover's. Its word says which.
const NOTE: &str = "note";

/// `text` as a comment of Drover's own, such as a report, which is never a finding or an answer.
///
/// `topic` is one word, by which [`find_note`] finds the comment again.
pub fn note(topic: &str, text: &str) -> String {
    sign(text, NOTE, &[topic])
}

/// The caller's latest [`note`] on `topic`, for updating in place.
pub fn find_note<'a>(facts: &'a PrFacts, topic: &str) -> Option<&'a Activity> {
    let topic = word(topic);
    facts.activity.seen().iter().rfind(|entry| {
        entry.by_viewer && words(&entry.body, NOTE).is_some_and(|words| words == [topic.as_str()])
    })
}

/// `text` with a marker at its end, and with none of its own.
pub(crate) fn sign(text: &str, kind: &str, words: &[&str]) -> String {
    let text = text.trim().replace(OPENING, "&lt;!-- drover:");
    let words: String = words.iter().map(|text| format!(" {}", word(text))).collect();
    format!("{text}\n\n{OPENING}{kind}{words}{CLOSING}")
}

/// Whether `body` ends in a marker of any kind. Anyone can type one, so ask who wrote it too.
pub fn is_signed(body: &str) -> bool {
    content(body).is_some()
}

/// `body` without the marker that ends it.
pub(crate) fn unsigned(body: &str) -> &str {
    let marker = body.rfind(OPENING).filter(|_| is_signed(body));
    body[..marker.unwrap_or(body.len())].trim()
}

/// The words of the marker that ends `body`, if it is of this kind.
pub(crate) fn words<'a>(body: &'a str, kind: &str) -> Option<Vec<&'a str>> {
    let mut words = content(body)?.split_whitespace();
    (words.next() == Some(kind)).then(|| words.collect())
}

/// A short name for exactly these texts, whatever a forge does to line ends.
pub(crate) fn digest<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = Sha256::new();
    for text in texts {
        text.trim().split('\r').for_each(|part| hasher.update(part));
        hasher.update([0]);
    }
    hasher.finalize().iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}

fn content(body: &str) -> Option<&str> {
    body.trim_end().rsplit('\n').next()?.strip_prefix(OPENING)?.strip_suffix(CLOSING)
}

fn word(text: &str) -> String {
    text.replace(|letter: char| letter.is_whitespace() || letter == '>', "_")
}
