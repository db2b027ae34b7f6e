//! Suggestion blocks as one unified diff.

use std::collections::BTreeMap;

use drover_facts::Location;
use schemars::JsonSchema;
use serde::Serialize;

use super::Finding;
use crate::markdown::Text;

const CONTEXT: usize = 3;

/// The suggestions that could be applied, and those that could not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Patch {
    /// A unified diff for `git apply`; empty when nothing applies.
    pub diff: String,
    /// The suggestions that are not in it.
    pub skipped: Vec<SkippedSuggestion>,
}

/// A suggestion that is not in the patch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SkippedSuggestion {
    /// Its finding.
    pub dedup_key: String,
    /// Why.
    pub reason: &'static str,
}

/// New text for a run of lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Suggestion {
    /// Counted from 0, with the end excluded.
    start: usize,
    end: usize,
    lines: Vec<String>,
}

impl Suggestion {
    fn is_a_diff(&self) -> bool {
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

/// The suggestions of the open findings as one patch. Where two overlap, the graver one wins.
///
/// `file_at_head` gives a file's text at the pull request's head, and is asked once for each file.
pub fn suggestion_patch(
    findings: &[Finding],
    mut file_at_head: impl FnMut(&str) -> Option<String>,
) -> Patch {
    let mut patch = Patch::default();
    let mut files: BTreeMap<&str, (Option<String>, Vec<&Suggestion>)> = BTreeMap::new();
    for finding in findings {
        for part in finding.parts.iter().filter(|part| part.is_open()) {
            let (Some(suggestion), Some(path)) = (&part.suggestion, &part.path) else { continue };
            let mut skip = |reason| {
                patch
                    .skipped
                    .push(SkippedSuggestion { dedup_key: finding.dedup_key.clone(), reason });
            };
            if part.is_outdated {
                skip("its lines have changed since");
                continue;
            }
            if suggestion.is_a_diff() {
                skip("it is written as a diff, and would put `+` into the file");
                continue;
            }
            if !is_plain_path(path) {
                skip("its path is not a plain one inside the repository");
                continue;
            }
            let (text, edits) =
                files.entry(path).or_insert_with(|| (file_at_head(path), Vec::new()));
            let overlaps =
                |edit: &&Suggestion| edit.start < suggestion.end && suggestion.start < edit.end;
            match text {
                None => skip("its file could not be read"),
                Some(text) if suggestion.end > text.lines().count() => {
                    skip("its lines are not in the file")
                }
                Some(_) if edits.contains(&suggestion) => {}
                Some(_) if edits.iter().any(overlaps) => skip("it overlaps another suggestion"),
                Some(_) => edits.push(suggestion),
            }
        }
    }
    for (path, (text, mut edits)) in files {
        if let Some(text) = text.filter(|_| !edits.is_empty()) {
            edits.sort_by_key(|edit| edit.start);
            patch.diff += &format!("--- a/{path}\n+++ b/{path}\n{}", hunks(&text, &edits));
        }
    }
    patch
}

fn is_plain_path(path: &str) -> bool {
    !path.contains(|letter: char| letter.is_control() || letter == '\\')
        && path
            .split('/')
            .all(|step| !matches!(step.to_ascii_lowercase().as_str(), "" | "." | ".." | ".git"))
}

fn hunks(text: &str, edits: &[&Suggestion]) -> String {
    let old: Vec<&str> = text.split_inclusive('\n').collect();
    let line_end =
        if old.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let mut diff = String::new();
    let (mut old_total, mut new_total) = (0, 0);
    for group in edits.chunk_by(|left, right| right.start - left.end <= 2 * CONTEXT) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
        let (start, end) =
            (first.start.saturating_sub(CONTEXT), (last.end + CONTEXT).min(old.len()));
        let marked = |mark: char, lines: &[&str]| -> Vec<String> {
            lines.iter().map(|line| format!("{mark}{line}")).collect()
        };
        let mut lines = Vec::new();
        let mut next = start;
        for edit in group {
            lines.extend(marked(' ', &old[next..edit.start]));
            lines.extend(marked('-', &old[edit.start..edit.end]));
            let ends_unbroken = !old[edit.end - 1].ends_with('\n');
            lines.extend(edit.lines.iter().enumerate().map(|(place, line)| {
                let is_last = place + 1 == edit.lines.len() && !line.is_empty();
                format!("+{line}{}", if ends_unbroken && is_last { "" } else { line_end })
            }));
            next = edit.end;
        }
        lines.extend(marked(' ', &old[next..end]));
        let (old_count, new_count) =
            (end - start, lines.iter().filter(|line| !line.starts_with('-')).count());
        let new_start = start + new_total - old_total + usize::from(new_count > 0);
        diff += &format!("@@ -{},{old_count} +{new_start},{new_count} @@\n", start + 1);
        for line in lines {
            diff += &line;
            if !line.ends_with('\n') {
                diff += "\n\\ No newline at end of file\n";
            }
        }
        (old_total, new_total) = (old_total + old_count, new_total + new_count);
    }
    diff
}
