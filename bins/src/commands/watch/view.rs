//! The table that a terminal shows while it waits.

use std::io;

use drover_client::WatchAnswer;
use drover_facts::{Clock, SystemClock};
use drover_view::table::table;
use drover_view::{Terminal, fleet};
use drover_watch::{Ending, Row, Standing, Watch};

use crate::output;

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
    pub(super) fn draw(&mut self, watch: &Watch<'_>) -> io::Result<()> {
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
        let terminal = Terminal { width, ..self.terminal };
        let cells = |row: &&Row| {
            let mut cells = fleet::cells(&label(row), &row.readiness, SystemClock.now());
            if row.snapshot.queued && row.readiness.ready {
                cells[1].0 = "queued".to_owned();
            }
            cells
        };
        let mut text = table(terminal, &fleet::HEADINGS, shown.iter().map(cells));
        if !rest.is_empty() {
            text += &format!("and {} more\n", rest.len());
        }
        if let Some(fault) = watch.fault() {
            text += &table(terminal, &[&format!("Still trying: {fault}")], []);
        }
        self.reasons = rows.iter().flat_map(|row| reasons(row)).collect();

        let wipe = match std::mem::replace(&mut self.lines_drawn, text.lines().count()) {
            lines @ 1.. if self.can_redraw => format!("\x1b[{lines}F\x1b[J"),
            _ => String::new(),
        };
        output::verbatim(&(wipe + &text))
    }

    /// Says, under the table, why the wait is over.
    pub(super) fn finish(self, answer: &WatchAnswer) -> io::Result<()> {
        let verdict = match answer.outcome {
            Ending::Happened => "Done.",
            Ending::Impossible => "Waiting will not help.",
            Ending::Ceiling | Ending::Cancelled => "Out of time.",
        };
        output::lines(self.reasons.iter().map(String::as_str).chain([verdict]))
    }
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
