//! The table, and the plain lines.

use drover_classify::{FinalState, Needs, Outcome, Readiness};
use drover_facts::one_line;

use crate::output::{self, Cell, Colour, Terminal};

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
            (_, Some(_)) => Self::Person,
        }
    }

    /// Its word in the table, its words in the summary, and its colour.
    fn look(self) -> (&'static str, &'static str, Colour) {
        match self {
            Self::Work => ("work", "to work on", Colour::Red),
            Self::Person => ("person", "for a person", Colour::Magenta),
            Self::Ready => ("ready", "ready", Colour::Green),
            Self::Wait => ("wait", "waiting", Colour::Yellow),
            Self::Merged => ("merged", "merged", Colour::Dim),
            Self::Closed => ("closed", "closed", Colour::Dim),
        }
    }
}

pub(super) fn plain(answers: &[Readiness]) -> String {
    let line = |answer: &Readiness| {
        let name = format!("{}#{}", answer.repository, answer.number);
        let codes = Some(codes(answer, ",")).filter(|codes| !codes.is_empty());
        let fields =
            [name, answer.state.to_string(), codes.unwrap_or("-".into()), answer.title.clone()];
        fields.map(|field| one_line(&field)).join("\t") + "\n"
    };
    answers.iter().map(line).collect()
}

pub(super) fn table(terminal: Terminal, answers: &[Readiness]) -> String {
    if answers.is_empty() {
        return "No open pull requests match.\n".to_owned();
    }
    let is_one_repository = answers.iter().all(|answer| answer.repository == answers[0].repository);
    let mut answers: Vec<_> = answers.iter().map(|answer| (Turn::of(answer), answer)).collect();
    answers.sort_by_key(|(turn, _)| *turn);

    let rows = answers.iter().map(|(turn, answer)| {
        let (word, _, colour) = turn.look();
        let repository = if is_one_repository { "" } else { short_name(&answer.repository) };
        [
            Cell::new(format!("{repository}#{}", answer.number), Colour::Plain),
            Cell::new(word, colour),
            checks(answer),
            Cell::new(codes(answer, ", "), colour),
            Cell::new(&answer.title, Colour::Plain),
        ]
    });
    let table = output::table(terminal, ["PR", "STATE", "CHECKS", "BLOCKERS", "TITLE"], rows);

    let counts = answers.chunk_by(|left, right| left.0 == right.0).map(|same| {
        let (_, words, colour) = same[0].0.look();
        terminal.paint(&format!("{} {words}", same.len()), colour)
    });
    format!("{table}\n{}\n", counts.collect::<Vec<_>>().join(", "))
}

fn short_name(repository: &str) -> &str {
    repository.rsplit('/').next().unwrap_or(repository)
}

fn checks(answer: &Readiness) -> Cell {
    let held = answer.checks.iter().filter(|it| it.outcome != Outcome::Passed && !it.waived);
    let colour = match held.clone().map(|check| check.outcome).min() {
        None if answer.checks.is_empty() => return Cell::new("-", Colour::Dim),
        None => Colour::Green,
        Some(Outcome::Failed | Outcome::Blocked) => Colour::Red,
        Some(_) => Colour::Yellow,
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
            assess(&facts, &ReadinessOptions::default(), chrono::Utc::now())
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
