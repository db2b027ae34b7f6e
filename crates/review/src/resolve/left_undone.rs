//! The `Left undone` list in a pull request's description.

use std::ops::Range;

use drover_facts::one_line;

use crate::inert::inert;
use crate::markdown::{Text, lines, missing_end};

const TITLE: &str = "left undone";

/// `body` with a line for each `(key, reason)` that it lacks; `None` if it lacks none.
pub(super) fn with_entries(body: &str, entries: &[(&str, &str)]) -> Option<String> {
    let line_end = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let body = &match missing_end(body) {
        Some(end) => [body.trim_end(), end].join(line_end),
        None => body.to_owned(),
    };
    let new: String = (entries.iter())
        .map(|(key, reason)| (format!("- `{key}`:"), reason))
        .filter(|(opening, _)| !body.contains(opening))
        .map(|(opening, reason)| format!("{opening} {}{line_end}", inert(&one_line(reason))))
        .collect();
    if new.is_empty() {
        return None;
    }
    let Some(gap) = gap(body) else {
        let before = body.trim_end();
        let space = if before.is_empty() { String::new() } else { line_end.repeat(2) };
        return Some(format!("{before}{space}## Left undone{line_end}{line_end}{new}"));
    };
    let (before, after) = (&body[..gap.start], &body[gap.end..]);
    let opening = if before.ends_with('\n') { "" } else { line_end };
    // Text straight after a list item would become part of it.
    let closing =
        if after.lines().next().is_none_or(|line| line.trim().is_empty()) { "" } else { line_end };
    Some(format!("{before}{opening}{new}{closing}{after}"))
}

/// Where new lines go: after the section's list, over a placeholder, or else under its title.
fn gap(body: &str) -> Option<Range<usize>> {
    let text = Text::new(body);
    let hidden = text.hidden();
    let mut visible = lines(body).filter(|(start, _)| {
        !text.is_code(*start) && !hidden.iter().any(|comment| comment.contains(start))
    });
    let (start, title) = visible.find(|(_, line)| is_title(line))?;
    let title_end = start + title.len();
    if let Some((label, value)) = title.split_once(':')
        && is_placeholder(value)
    {
        let marks = value.len() - value.trim_start_matches(['*', '_']).len();
        return Some(start + label.len() + 1 + marks..title_end);
    }
    let mut end = title_end;
    for (start, line) in visible.filter(|(_, line)| !line.trim().is_empty()) {
        if end == title_end && is_placeholder(line) {
            return Some(start..start + line.len());
        }
        if !["- ", "* ", "+ ", "  "].iter().any(|mark| line.starts_with(mark)) {
            break;
        }
        end = start + line.len();
    }
    Some(end..end)
}

fn is_title(line: &str) -> bool {
    let label = line.split_once(':').map_or(line, |(label, _)| label);
    bare(label).eq_ignore_ascii_case(TITLE)
}

fn is_placeholder(text: &str) -> bool {
    ["none", "nothing", "n/a"].iter().any(|word| bare(text).eq_ignore_ascii_case(word))
}

fn bare(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || "#*_-.".contains(letter))
}
