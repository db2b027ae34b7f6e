//! Many pull requests, as a table or as plain lines.

use clap::builder::styling::{AnsiColor, Style};
use drover_classify::{FinalState, Needs, Outcome, Readiness};
use drover_facts::one_line;

use super::table::{self, Cell};
use super::terminal::Terminal;

const DIM: Style = Style::new().dimmed();

/// Whose turn it is, in the order of the table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Work,
    Person,
    Ready,
    Wait,
    Merged,
    Closed,
}

impl Turn {
    fn of(answer: &Readiness) -> Self {
        match (answer.state, answer.needs()) {
            (FinalState::Merged, _) => Self::Merged,
            (FinalState::Closed, _) => Self::Closed,
            (_, None) => Self::Ready,
            (_, Some(Needs::Work)) => Self::Work,
            (_, Some(Needs::Wait)) => Self::Wait,
            (_, Some(Needs::Person)) => Self::Person,
        }
    }

    /// Its word in the table, its words in the summary, and its colour.
    fn look(self) -> (&'static str, &'static str, Style) {
        match self {
            Self::Work => ("work", "to work on", AnsiColor::Red.on_default()),
            Self::Person => ("person", "for a person", AnsiColor::Magenta.on_default()),
            Self::Ready => ("ready", "ready", AnsiColor::Green.on_default()),
            Self::Wait => ("wait", "waiting", AnsiColor::Yellow.on_default()),
            Self::Merged => ("merged", "merged", DIM),
            Self::Closed => ("closed", "closed", DIM),
        }
    }
}

pub(crate) fn plain(answers: &[Readiness]) -> String {
    let line = |answer: &Readiness| {
        let name = format!("{}#{}", answer.repository, answer.number);
        let codes = Some(codes(answer, ",")).filter(|codes| !codes.is_empty());
        let fields =
            [name, answer.state.to_string(), codes.unwrap_or("-".into()), answer.title.clone()];
        fields.map(|field| one_line(&field)).join("\t") + "\n"
    };
    answers.iter().map(line).collect()
}

pub(crate) fn table(terminal: Terminal, answers: &[Readiness]) -> String {
    if answers.is_empty() {
        return "No open pull requests match.\n".to_owned();
    }
    let is_one_repository = answers.iter().all(|answer| answer.repository == answers[0].repository);
    let mut answers: Vec<_> = answers.iter().map(|answer| (Turn::of(answer), answer)).collect();
    answers.sort_by_key(|(turn, _)| *turn);

    let label = |answer: &Readiness| {
        let repository = if is_one_repository { "" } else { short_name(&answer.repository) };
        format!("{repository}#{}", answer.number)
    };
    let table = rows(terminal, answers.iter().map(|(_, answer)| (label(answer), *answer, false)));

    let counts = answers.chunk_by(|left, right| left.0 == right.0).map(|same| {
        let (_, words, colour) = same[0].0.look();
        terminal.paint(&format!("{} {words}", same.len()), colour)
    });
    format!("{table}\n{}\n", counts.collect::<Vec<_>>().join(", "))
}

/// A row for each label and readiness, and whether that pull request is in a merge queue.
pub(crate) fn rows<'a>(
    terminal: Terminal,
    rows: impl Iterator<Item = (String, &'a Readiness, bool)>,
) -> String {
    let rows = rows.map(|(label, answer, is_queued)| {
        let (word, _, colour) = Turn::of(answer).look();
        [
            Cell::new(label, Style::new()),
            Cell::new(if is_queued && answer.ready { "queued" } else { word }, colour),
            checks(answer),
            Cell::new(codes(answer, ", "), colour),
            Cell::new(&answer.title, Style::new()),
        ]
    });
    table::table(terminal, ["PR", "STATE", "CHECKS", "BLOCKERS", "TITLE"], rows)
}

fn short_name(repository: &str) -> &str {
    repository.rsplit('/').next().unwrap_or(repository)
}

fn checks(answer: &Readiness) -> Cell {
    let held = answer.checks.iter().filter(|it| it.outcome != Outcome::Passed && !it.waived);
    let colour = match held.clone().map(|check| check.outcome).min() {
        None if answer.checks.is_empty() => return Cell::new("-", DIM),
        None => AnsiColor::Green.on_default(),
        Some(Outcome::Failed | Outcome::Blocked) => AnsiColor::Red.on_default(),
        Some(_) => AnsiColor::Yellow.on_default(),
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
        let answer = |(number, rollup, is_draft)| {
            let facts = json!({
                "number": number, "title": "A title that is too long to fit", "isDraft": is_draft,
                "mergeable": "mergeable", "checks": { "rollup": rollup },
            });
            let facts = PrFacts::from_json(&facts.to_string()).unwrap();
            assess(&facts, &ReadinessOptions::default(), Default::default())
        };
        let pulls = [
            (1, "pending", false),
            (2, "success", false),
            (3, "success", true),
            (4, "failure", false),
        ];
        assert_eq!(
            table(Terminal { width: 50, has_colour: false }, &pulls.map(answer)),
            "PR  STATE   CHECKS  BLOCKERS        TITLE\n\
             #4  work    0/1     checks-failed   A title that …\n\
             #3  person  1/1     draft           A title that …\n\
             #2  ready   1/1                     A title that …\n\
             #1  wait    0/1     checks-pending  A title that …\n\
             \n\
             1 to work on, 1 for a person, 1 ready, 1 waiting\n"
        );
    }
}
