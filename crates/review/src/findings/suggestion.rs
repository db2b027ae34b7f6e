//! A reviewer's suggestion block.

use drover_facts::Location;

use crate::markdown::Text;

/// New text for a run of lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Suggestion {
    /// Counted from 0, with the end excluded.
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) lines: Vec<String>,
}

impl Suggestion {
    pub(super) fn is_a_diff(&self) -> bool {
        let is_added = |line: &String| line.starts_with('+');
        self.lines.len() > 1 && self.lines.iter().all(is_added)
    }

    pub(super) fn read(body: &str, place: &Location) -> Option<Self> {
        let text = body.contains("suggestion").then(|| Text::new(body))?;
        let fence = text.fences().iter().find(|fence| fence.info == "suggestion")?;
        let end = place.line? as usize;
        let start = place.start_line.map_or(end, |start| end.min(start as usize)).checked_sub(1)?;
        Some(Self { start, end, lines: fence.content.lines().map(str::to_owned).collect() })
    }
}
