//! The table that a terminal shows while it waits.

use drover_classify::{FinalState, Needs, Outcome, Readiness};
use drover_watch::{Ending, Row, Standing};

use super::job::{Answer, Watching};
use crate::error::Error;
use crate::output::{self, Cell, Colour, Terminal};

const USUAL_HEIGHT: usize = 24;
/// The heading, the count of rows left out, the last line and the cursor.
const OTHER_LINES: usize = 4;

/// A table that is drawn over itself.
pub(super) struct Live {
    terminal: Terminal,
    /// Whether the last drawing is still the last thing on the screen.
    can_redraw: bool,
    lines_drawn: usize,
    reasons: Vec<String>,
}

impl Live {
    pub(super) fn new(terminal: Terminal, can_redraw: bool) -> Self {
        Self { terminal, can_redraw, lines_drawn: 0, reasons: Vec::new() }
    }

    /// Shows as many rows as fit, the latest to change first.
    pub(super) fn draw(&mut self, watch: &Watching<'_>) -> Result<(), Error> {
        let size = rustix::termios::tcgetwinsize(std::io::stdout()).ok();
        let (width, height) = size.map_or((0, 0), |it| (it.ws_col.into(), it.ws_row.into()));
        let width = if width == 0 { self.terminal.width } else { width };
        let height = if height == 0 { USUAL_HEIGHT } else { height };

        let mut rows: Vec<&Row> = watch.rows().collect();
        rows.sort_by_key(|row| {
            (std::cmp::Reverse(row.changed_at), row.readiness.needs().is_none())
        });
        let (shown, rest) =
            rows.split_at(rows.len().min(height.saturating_sub(OTHER_LINES).max(1)));
        let headings = ["PR", "STATE", "CHECKS", "BLOCKERS", "TITLE"];
        let terminal = Terminal { width, ..self.terminal };
        let mut text = output::table(terminal, headings, shown.iter().copied().map(cells));
        if !rest.is_empty() {
            text += &format!("and {} more\n", rest.len());
        }
        if let Some(fault) = watch.fault() {
            text += &output::table(terminal, [&format!("Still trying: {fault}")], []);
        }
        self.reasons = rows.iter().flat_map(|row| reasons(row)).collect();

        let wipe = match std::mem::replace(&mut self.lines_drawn, text.lines().count()) {
            lines @ 1.. if self.can_redraw => format!("\x1b[{lines}F\x1b[J"),
            _ => String::new(),
        };
        output::verbatim(&(wipe + &text))
    }

    /// Says, under the table, why the wait is over.
    pub(super) fn finish(self, answer: &Answer) -> Result<(), Error> {
        let verdict = match answer.outcome {
            Ending::Happened => "Done.",
            Ending::Impossible => "Waiting will not help.",
            _ => "Out of time.",
        };
        output::lines(self.reasons.iter().map(String::as_str).chain([verdict]))
    }
}

fn cells(row: &Row) -> [Cell; 5] {
    let readiness = &row.readiness;
    let (state, colour) = match (readiness.state, readiness.needs()) {
        (state @ (FinalState::Merged | FinalState::Closed), _) => (state.to_string(), Colour::Dim),
        (_, None) if row.snapshot.queued => ("queued".to_owned(), Colour::Green),
        (_, None) => ("ready".to_owned(), Colour::Green),
        (_, Some(needs @ Needs::Work)) => (needs.to_string(), Colour::Red),
        (_, Some(needs @ Needs::Wait)) => (needs.to_string(), Colour::Yellow),
        (_, Some(needs)) => (needs.to_string(), Colour::Magenta),
    };
    let mut codes: Vec<_> = readiness.blockers.iter().map(|it| it.code.to_string()).collect();
    codes.dedup();
    [
        Cell::new(label(row), Colour::Plain),
        Cell::new(state, colour),
        checks(readiness),
        Cell::new(codes.join(", "), colour),
        Cell::new(&readiness.title, Colour::Plain),
    ]
}

/// Such as `9 passed, 3 pending`.
fn checks(readiness: &Readiness) -> Cell {
    let counted = readiness.checks.iter().filter(|check| !check.waived);
    let outcomes: Vec<Outcome> = counted.map(|check| check.outcome).collect();
    let colour = match outcomes.first() {
        None => return Cell::new("-", Colour::Dim),
        Some(Outcome::Passed) => Colour::Green,
        Some(Outcome::Failed | Outcome::Blocked) => Colour::Red,
        Some(_) => Colour::Yellow,
    };
    let counts = outcomes.chunk_by(Outcome::eq).map(|same| format!("{} {}", same.len(), same[0]));
    Cell::new(counts.collect::<Vec<_>>().join(", "), colour)
}

fn reasons(row: &Row) -> Vec<String> {
    let label = label(row);
    match &row.standing {
        Standing::Impossible(reason) => vec![format!("{label} {reason}")],
        _ => (row.delta.changes.iter())
            .map(|it| format!("{label} {}: {} → {}", it.path, it.previous, it.current))
            .collect(),
    }
}

fn label(row: &Row) -> String {
    if row.name.contains('#') { row.name.clone() } else { format!("#{}", row.name) }
}
