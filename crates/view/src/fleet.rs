//! Many pull requests, as a table or as plain lines.

use std::collections::BTreeMap;

use drover_classify::{Outcome, Readiness, StateGroup};
use drover_facts::{Time, one_line};

use crate::table::{self, Cell};
use crate::terminal::{Terminal, Tone};

/// The headings of the [`cells`].
pub const HEADINGS: [&str; 8] =
    ["PR", "STATE", "CHECKS", "AGE", "AUTHOR", "BASE", "BLOCKERS", "TITLE"];
/// What is said of an empty fleet.
pub const NONE: &str = "No open pull request matches.";

/// For a program: a line for each, with tabs between its name, state, blockers and title.
pub fn plain(answers: &[Readiness]) -> String {
    let line = |answer: &Readiness| {
        let name = format!("{}#{}", answer.repository, answer.number);
        let codes = Some(codes(answer, ",")).filter(|codes| !codes.is_empty());
        let fields =
            [name, answer.state.to_string(), codes.unwrap_or("-".into()), answer.title.clone()];
        fields.map(|field| one_line(&field)).join("\t") + "\n"
    };
    answers.iter().map(line).collect()
}

/// For a person: sorted by who must act, with a total.
pub fn table(terminal: Terminal, answers: &[Readiness], now: Time) -> String {
    let is_one_repository = answers.iter().all(|answer| answer.repository == answers[0].repository);
    let mut answers: Vec<_> = answers.iter().collect();
    answers.sort_by_key(|answer| answer.group);
    let rows = answers.iter().map(|answer| {
        cells(&label(&answer.repository, answer.number, is_one_repository), answer, now)
    });
    format!(
        "{}\n{}\n",
        table::table(terminal, &HEADINGS, rows),
        total(answers.iter().map(|answer| answer.group))
    )
}

/// `#12`, or `widgets#12` among several repositories.
pub fn label(repository: &str, number: impl std::fmt::Display, is_one_repository: bool) -> String {
    format!(
        "{}#{number}",
        repository.rsplit('/').next().filter(|_| !is_one_repository).unwrap_or_default()
    )
}

/// One row. A layer of a stack shows the pull request beneath it as its base.
pub fn cells(label: &str, answer: &Readiness, now: Time) -> Vec<Cell> {
    let base =
        answer.stacked_on.map_or_else(|| answer.base_ref.clone(), |below| format!("#{below}"));
    vec![
        Cell::new(label, Tone::Plain),
        Cell::new(answer.group.to_string(), answer.group.into()),
        checks(answer),
        Cell::new(answer.created_at.map(|at| age(at, now)).unwrap_or_default(), Tone::Dim),
        Cell::new(answer.author.as_deref().unwrap_or_default(), Tone::Dim),
        Cell::new(base, Tone::Dim),
        Cell::new(codes(answer, ", "), answer.group.into()),
        Cell::new(&answer.title, Tone::Plain),
    ]
}

/// Such as `1 needs-work, 11 merged`.
pub fn total(groups: impl IntoIterator<Item = StateGroup>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    groups.into_iter().for_each(|group| *counts.entry(group).or_default() += 1);
    Vec::from_iter(counts.iter().map(|(group, count)| format!("{count} {group}"))).join(", ")
}

/// How long ago, in its largest unit: `45s`, `3h`, `12d`.
pub fn age(at: Time, now: Time) -> String {
    let seconds = (now - at).num_seconds().max(0);
    let (size, unit) = [(86_400, 'd'), (3600, 'h'), (60, 'm')]
        .into_iter()
        .find(|(size, _)| seconds >= *size)
        .unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

fn checks(answer: &Readiness) -> Cell {
    let held = answer.checks.iter().filter(|it| it.outcome != Outcome::Passed && !it.waived);
    let colour = match held.clone().map(|check| check.outcome).min() {
        None if answer.checks.is_empty() => return Cell::new("-", Tone::Dim),
        None => Tone::Green,
        Some(Outcome::Failed | Outcome::Blocked) => Tone::Red,
        Some(_) => Tone::Yellow,
    };
    let total = answer.checks.len();
    Cell::new(format!("{}/{total}", total - held.count()), colour)
}

fn codes(answer: &Readiness, separator: &str) -> String {
    let mut codes = Vec::new();
    for code in answer.blockers.iter().map(|blocker| blocker.code.to_string()) {
        if !codes.contains(&code) {
            codes.push(code);
        }
    }
    codes.join(separator)
}

#[cfg(test)]
mod tests {
    use drover_classify::{ReadinessOptions, assess};
    use drover_facts::PrFacts;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_table_is_sorted_by_who_must_act_and_ends_in_a_summary() {
        let now = drover_facts::parse_time("2026-03-04T12:00:00Z").unwrap();
        let answer = |(number, rollup, is_draft, behind)| {
            let facts = json!({
                "number": number, "title": "A title that is too long to fit", "isDraft": is_draft,
                "mergeable": "mergeable", "checks": { "rollup": rollup }, "behind": behind,
                "author": "maya", "baseRef": "main", "createdAt": "2026-03-01T09:30:00Z",
            });
            assess(
                &PrFacts::from_json(&facts.to_string()).unwrap(),
                &ReadinessOptions::default(),
                now,
            )
        };
        let pulls = [
            (1, "pending", false, 0),
            (2, "success", false, 0),
            (3, "success", true, 0),
            (4, "failure", false, 0),
            (5, "success", false, 2),
        ];
        assert_eq!(
            table(Terminal { width: 80, has_colour: false }, &pulls.map(answer), now),
            "PR  STATE         CHECKS  AGE  AUTHOR  BASE  BLOCKERS        TITLE\n\
             #3  needs-person  1/1     3d   maya    main  draft           A title that is to…\n\
             #4  needs-work    0/1     3d   maya    main  checks-failed   A title that is to…\n\
             #2  ready         1/1     3d   maya    main                  A title that is to…\n\
             #5  behind        1/1     3d   maya    main  behind          A title that is to…\n\
             #1  waiting       0/1     3d   maya    main  checks-pending  A title that is to…\n\
             \n\
             1 needs-person, 1 needs-work, 1 ready, 1 behind, 1 waiting\n"
        );
    }
}
