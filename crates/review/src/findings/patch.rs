//! Suggestion blocks as one unified diff.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use similar::TextDiff;

use super::finding::Finding;
use super::suggestion::Suggestion;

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
            patch.diff += &diff(path, &text, &edits);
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

fn diff(path: &str, text: &str, edits: &[&Suggestion]) -> String {
    // `similar` would also end a line at a lone CR, which git does not.
    let old: Vec<&str> = text.split_inclusive('\n').collect();
    let line_end =
        if old.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let (mut edited, mut next) = (String::new(), 0);
    for edit in edits {
        edited += &old[next..edit.start].concat();
        edited += &edit.lines.join(line_end);
        if !edit.lines.is_empty() && old[edit.end - 1].ends_with('\n') {
            edited += line_end;
        }
        next = edit.end;
    }
    edited += &old[next..].concat();
    let new: Vec<&str> = edited.split_inclusive('\n').collect();
    let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
    diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}
