//! One pull request's story, and the digest of a night.

use drover_classify::StateGroup;
use drover_facts::{Time, counted};
use drover_journal::{Digest, Entry, PullDigest};

use crate::fleet::{label, total};

const LAST_LINES: usize = 20;
const LINE_WIDTH: usize = 200;

/// A line for each entry. Unless it is to be `whole`, a transcript is cut to its last lines.
pub fn story(entries: &[Entry], whole: bool) -> Vec<String> {
    let is_repeat = |a: &Entry, b: &Entry| {
        (&a.detail, &a.head_sha, a.kind, &b.transcript) == (&b.detail, &b.head_sha, b.kind, &None)
    };
    let mut lines = Vec::new();
    for same in entries.chunk_by(is_repeat) {
        let (Entry { at, command, head_sha, kind, group, detail, transcript, .. }, last) =
            (&same[0], &same[same.len() - 1]);
        let word = group.map_or_else(|| kind.to_string(), |group| group.to_string());
        let head = head_sha.as_ref().map_or("-", |head| head.short());
        let times =
            (same.len() > 1).then(|| format!(" ({} times, until {})", same.len(), time(last.at)));
        lines.push(format!(
            "{} {command} {head} {word}: {detail}{}",
            time(*at),
            times.unwrap_or_default()
        ));
        lines.extend(transcript.iter().flat_map(|text| quoted(text, whole)));
    }
    lines
}

/// The gutter keeps a fixer's line from passing for one of ours.
fn quoted(transcript: &str, whole: bool) -> Vec<String> {
    let (count, width) = (transcript.lines().count(), if whole { usize::MAX } else { LINE_WIDTH });
    let skipped = if whole { 0 } else { count.saturating_sub(LAST_LINES) };
    let note = (skipped > 0)
        .then(|| format!("    ({} before these; --full shows all)", counted(skipped, "line")));
    let shown = transcript
        .lines()
        .skip(skipped)
        .map(|line| format!("    | {}", String::from_iter(line.chars().take(width))));
    note.into_iter().chain(shown).collect()
}

/// What needs a person, then the other groups, then the totals.
pub fn digest(digest: &Digest) -> Vec<String> {
    let is_one_repository = digest.prs.iter().all(|row| row.repository == digest.prs[0].repository);
    let needs_nobody = digest.prs.iter().all(|row| row.group != Some(StateGroup::NeedsPerson));
    let mut lines = Vec::from_iter(needs_nobody.then(|| "Nothing needs a person.".to_owned()));
    for rows in digest.prs.chunk_by(|a, b| a.group == b.group) {
        let heading =
            rows[0].group.map_or("no outcome recorded".to_owned(), |group| group.to_string());
        lines.push(format!("{heading} ({})", rows.len()));
        lines.extend(rows.iter().flat_map(|row| summary(row, is_one_repository)));
    }
    let states =
        total(digest.prs.iter().filter(|row| row.number.is_some()).filter_map(|row| row.group));
    let unended = digest.prs.iter().filter(|row| row.group.is_none()).count();
    let states = match (unended, states.is_empty()) {
        (0, _) => states,
        (_, true) => format!("{unended} with no outcome"),
        (_, false) => format!("{states}, {unended} with no outcome"),
    };
    let cost =
        if digest.cost_usd > 0.0 { format!(" for ${:.2}", digest.cost_usd) } else { String::new() };
    let work = format!(
        "{}, {}{cost}",
        counted(digest.writes, "write"),
        counted(digest.rounds, "fixer round")
    );
    lines.push(if states.is_empty() {
        format!("Total: {work}")
    } else {
        format!("Total: {states}; {work}")
    });
    lines
}

fn summary(row: &PullDigest, is_one_repository: bool) -> [String; 2] {
    let name = match row.number {
        Some(number) => format!(
            "{} {}",
            label(&row.repository, number, is_one_repository),
            row.title.as_deref().unwrap_or_default()
        ),
        None => format!("a run failed in {}", row.repository),
    };
    let head =
        row.head_sha.as_ref().map(|head| format!(" at {}", head.short())).unwrap_or_default();
    let rounds = if row.rounds > 0 {
        format!(", after {}", counted(row.rounds, "round"))
    } else {
        String::new()
    };
    [
        format!("  {}", name.trim_end()),
        format!("    {}{head}{rounds}: {}", time(row.at), row.detail),
    ]
}

fn time(at: Time) -> String {
    at.to_rfc3339()[..19].to_owned() + "Z"
}
