//! Aligned columns that fit the terminal.

use clap::builder::styling::Style;
use drover_facts::one_line;
use unicode_width::UnicodeWidthStr;

use super::terminal::Terminal;

const GAP: &str = "  ";

/// One cell's text, made safe, and its colour.
pub(crate) struct Cell(String, Style);

impl Cell {
    pub(crate) fn new(text: impl AsRef<str>, colour: Style) -> Self {
        Self(one_line(text.as_ref()), colour)
    }
}

/// The table as lines. Where it is too wide, the widest columns give way first.
pub(crate) fn table<const N: usize>(
    terminal: Terminal,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
) -> String {
    let headings = headings.map(|heading| Cell::new(heading, Style::new().bold()));
    let rows: Vec<[Cell; N]> = std::iter::once(headings).chain(rows).collect();
    let mut widths: [usize; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].0.width()).max();
        widest.unwrap_or(0).min(terminal.width)
    });
    let room = terminal.width.saturating_sub(GAP.len() * N.saturating_sub(1)).max(N);
    for _ in room..widths.iter().sum() {
        if let Some(widest) = widths.iter_mut().max() {
            *widest -= 1;
        }
    }

    let line = |row: &[Cell; N]| {
        let cells = row.iter().zip(widths).map(|(Cell(text, colour), width)| {
            let text = fitted(text, width);
            terminal.paint(&text, *colour) + &" ".repeat(width.saturating_sub(text.width()))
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
        let row = |number, title| {
            [
                Cell::new(number, clap::builder::styling::AnsiColor::Red.on_default()),
                Cell::new(title, Style::new()),
            ]
        };
        let rows = [row("#7", "日本語のタイトルです"), row("#1234", "a\x1b[2J\nb")];
        table(Terminal { width, has_colour }, ["PR", "TITLE"], rows)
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
