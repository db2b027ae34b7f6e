//! Snapshots, golden files and tables of cases: what was recorded must still be there.

use std::collections::HashSet;

use super::lines::is_asked;
use crate::change::{Kind, Quote, Weakening};
use crate::paths::Purpose;
use crate::pattern::{Pattern, without};
use crate::request::Request;
use crate::source::{Edit, Source};

/// What opens each entry of a file that holds several, and the header of one of insta's.
static HEADING: Pattern = Pattern::new(
    r"^exports\[`.*`\] = |^# name: .*|\A---\r?\n(?s:.*?)\n---|\A// (Jest|Vitest) Snapshot.*",
);
static EXPECTS: Pattern = Pattern::new(r"(?i)\b(expect\w*|want\w*|output|result)\b");

pub(super) fn weakenings(edits: &[Edit], requests: &[Request]) -> Vec<Weakening> {
    let recorded =
        edits.iter().filter(|it| matches!(it.after.purpose, Purpose::Snapshot | Purpose::Fixture));
    let kept: HashSet<_> = recorded.clone().flat_map(|edit| entries(&edit.after)).collect();
    let weakening = |Edit { before, after }: &Edit| {
        let lines =
            |text| (1..).zip(str::lines(text)).filter(|it: &(usize, &str)| !it.1.trim().is_empty());
        let key = |it: &(usize, &str)| it.1.trim().trim_end_matches(',').to_owned();
        let lost = without(lines(before.text), lines(after.text), key);
        let gained = without(lines(after.text), lines(before.text), key);
        let is_changed = entries(before).iter().any(|entry| !kept.contains(entry));
        let is_guarded =
            before.purpose == Purpose::Snapshot || !lost.is_empty() && EXPECTS.is_in(before.text);
        let text =
            |lines: &[(usize, &str)]| lines.iter().map(|it| it.1).collect::<Vec<_>>().join("\n");
        let quote = |lines: &[(usize, &str)]| lines.first().map(|it| Quote::new(it.0, it.1));
        (is_changed && is_guarded && !is_asked(before.path, &text(&lost), &text(&gained), requests))
            .then(|| {
                Weakening::new(Kind::SnapshotOverwritten, before.path, quote(&lost), quote(&gained))
            })
    };
    recorded.filter_map(weakening).collect()
}

/// What a file records, without the names under which it does so.
fn entries(source: &Source) -> Vec<String> {
    let headings: Vec<_> = HEADING.places(source.text).collect();
    let starts = [0].into_iter().chain(headings.iter().map(|it| it.end));
    let ends = headings.iter().map(|it| it.start).chain([source.text.len()]);
    let entry = |text: &str| match source.path.ends_with(".json") {
        true => text.split_whitespace().collect(),
        false => text.trim().replace("\r\n", "\n"),
    };
    let entries =
        starts.zip(ends).filter_map(|(start, end)| source.text.get(start..end)).map(entry);
    entries.filter(|it: &String| !it.is_empty()).collect()
}
