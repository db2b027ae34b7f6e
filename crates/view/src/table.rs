//! Aligned columns that fit the terminal.

use drover_facts::one_line;
use unicode_width::UnicodeWidthStr;

use crate::terminal::{Terminal, Tone};

/// What stands between two columns.
pub const GAP: &str = "  ";

/// One cell's text, made safe, and its tone.
#[derive(Debug, Clone)]
pub struct Cell(pub String, pub Tone);

impl Cell {
    /// A cell of any text.
    pub fn new(text: impl AsRef<str>, tone: Tone) -> Self {
        Self(one_line(text.as_ref()), tone)
    }
}

/// The width of each column. Where they are too wide for `width`, the widest give way first.
pub fn widths(rows: &[Vec<Cell>], width: usize) -> Vec<usize> {
    let columns = rows.first().map_or(0, Vec::len);
    let widest =
        |column: usize| rows.iter().map(|row| row[column].0.width()).max().unwrap_or(0).min(width);
    let mut widths: Vec<usize> = (0..columns).map(widest).collect();
    let room = width.saturating_sub(GAP.len() * columns.saturating_sub(1)).max(columns);
    for _ in room..widths.iter().sum() {
        if let Some(widest) = widths.iter_mut().rev().max() {
            *widest -= 1;
        }
    }
    widths
}

/// The cell's text cut to `width`, and the spaces that fill that out.
pub fn padded(Cell(text, _): &Cell, width: usize) -> (String, String) {
    let text = fitted(text, width);
    let padding = " ".repeat(width.saturating_sub(text.width()));
    (text, padding)
}

/// The table as lines.
pub fn table(
    terminal: Terminal,
    headings: &[&str],
    rows: impl IntoIterator<Item = Vec<Cell>>,
) -> String {
    let headings = headings.iter().map(|heading| Cell::new(heading, Tone::Bold)).collect();
    let rows: Vec<_> = std::iter::once(headings).chain(rows).collect();
    let widths = widths(&rows, terminal.width);
    let line = |row: &Vec<Cell>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| {
            let (text, padding) = padded(cell, *width);
            terminal.paint(&text, cell.1) + &padding
        });
        format!("{}\n", cells.collect::<Vec<_>>().join(GAP).trim_end())
    };
    rows.iter().map(line).collect()
}

/// Widths are those of whole prefixes, because a joined emoji is narrower than its parts.
fn fitted(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let prefixes = text.char_indices().map(|(end, _)| &text[..end]);
    format!("{}…", prefixes.take_while(|prefix| prefix.width() < width).last().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(width: usize, has_colour: bool) -> String {
        let row = |number, title| vec![Cell::new(number, Tone::Red), Cell::new(title, Tone::Plain)];
        let rows = [row("#7", "日本語のタイトルです"), row("#1234", "a\x1b[2J\nb")];
        table(Terminal { width, has_colour }, &["PR", "TITLE"], rows)
    }

    #[test]
    fn wide_characters_are_cut_to_the_width_and_control_characters_are_not_obeyed() {
        assert_eq!(render(16, false), "PR     TITLE\n#7     日本語の…\n#1234  a�[2J b\n");
    }

    #[test]
    fn colour_does_not_move_a_column() {
        assert!(render(80, true).contains("\x1b[31m#7\x1b[0m     日本語のタイトルです\n"));
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        for width in 4..40 {
            assert!(render(width, false).lines().all(|line| line.width() <= width), "{width}");
        }
    }
}
