//! The hidden lines by which Drover knows its own comments, on any machine.
//!
//! A marker is the last line of a comment: `<!-- drover:KIND WORD… -->`. One that is quoted, or
//! followed by anything, is only text. Anyone can type a marker, so each reader also asks who wrote
//! the comment. The line before it names the pull request, so that a pasted copy counts nowhere else.

use drover_facts::{Activity, PrFacts, PrNumber};
use sha2::{Digest, Sha256};

use crate::markdown::missing_end;

const OPENING: &str = "<!-- drover:";
const CLOSING: &str = " -->";

/// A reply on a thread. Its words are the digests of what it answers and of what it says.
pub(crate) const REPLY: &str = "reply";
/// The answer to findings with no thread. Each word is such a pair of digests, joined by `:`.
pub(crate) const ANSWER: &str = "answer";
/// Stands after a reply's digests, or for the second of a pair: it pushes back on a grave finding.
pub(crate) const DISPUTED: &str = "disputed";
/// A request for a review. Its words are the reviewer and the head.
pub(crate) const TRIGGER: &str = "trigger";
/// The record of going on without a reviewer. Its words are the reviewer and the head.
pub(crate) const DROPPED: &str = "dropped";
/// A reply that keeps a thread open although the forge calls it resolved.
const REOPENED: &str = "reopened";
/// The line before a marker. Its word is the pull request's number. Version 0.1.0 wrote none.
const PULL: &str = "pr";
/// Any other comment of Drover's. Its word says which.
const NOTE: &str = "note";

/// `text` as a comment of Drover's own, such as a report, which is never a finding or an answer.
///
/// `topic` is one word, by which [`find_note`] finds the comment again.
pub fn note_on(number: PrNumber, topic: &str, text: &str) -> String {
    sign(number, text, NOTE, &[topic])
}

/// The reply that keeps a thread open where the forge will not undo its resolving.
pub fn reopening(number: PrNumber) -> String {
    let text = "This thread was resolved just as more was written in it. It still needs an answer.";
    sign(number, text, REOPENED, &[])
}

pub(crate) fn is_note(number: PrNumber, body: &str) -> bool {
    words(number, body, NOTE).is_some()
}

pub(crate) fn is_reopening(number: PrNumber, body: &str) -> bool {
    words(number, body, REOPENED).is_some()
}

/// The caller's latest [note](note_on) on `topic`, for updating in place.
pub fn find_note<'a>(facts: &'a PrFacts, topic: &str) -> Option<&'a Activity> {
    let topic = word(topic);
    facts.activity.seen().iter().rfind(|entry| {
        entry.by_viewer
            && words(facts.number, &entry.body, NOTE).is_some_and(|words| words == [topic.as_str()])
    })
}

/// `text` with a marker at its end, and with none of its own.
pub(crate) fn sign(number: PrNumber, text: &str, kind: &str, words: &[&str]) -> String {
    let text = text.trim().replace(OPENING, "&lt;!-- drover:");
    let words: String = words.iter().map(|text| format!(" {}", word(text))).collect();
    let end = missing_end(&text).map(|end| format!("\n{end}")).unwrap_or_default();
    format!("{text}{end}\n\n{OPENING}{PULL} {number}{CLOSING}\n{OPENING}{kind}{words}{CLOSING}")
}

/// Whether `body` ends in a marker of any kind. Anyone can type one, so ask who wrote it too.
pub fn is_signed(body: &str) -> bool {
    content(body).is_some()
}

/// Whether `body` ends in a marker that was not written for another pull request.
pub(crate) fn is_signed_for(number: PrNumber, body: &str) -> bool {
    let pull = content(without_marker(body)).and_then(|it| it.strip_prefix(PULL));
    is_signed(body) && pull.is_none_or(|pull| pull.trim().parse() == Ok(number.0))
}

/// `body` without the marker that ends it.
pub(crate) fn unsigned(body: &str) -> &str {
    without_marker(without_marker(body))
}

/// `body` with other words above its marker.
pub(crate) fn reworded(body: &str, text: &str) -> String {
    body.replacen(unsigned(body), text, 1)
}

/// The words of the marker that ends `body`, if it is of this kind and for this pull request.
pub(crate) fn words<'a>(number: PrNumber, body: &'a str, kind: &str) -> Option<Vec<&'a str>> {
    let mut words = content(body)?.split_whitespace();
    (words.next() == Some(kind) && is_signed_for(number, body)).then(|| words.collect())
}

fn without_marker(body: &str) -> &str {
    let marker = body.rfind(OPENING).filter(|_| is_signed(body));
    body[..marker.unwrap_or(body.len())].trim()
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
