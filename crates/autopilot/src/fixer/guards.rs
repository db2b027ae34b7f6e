//! The guards that judge a round's changes. They know nothing of git.

use drover_config::CommandLine;
use drover_facts::one_line;
use drover_review::is_ci_config;

use super::census::{Test, TestCounts};
use super::script::runs;
use crate::stop::{Guard, Stop};

const MOST_LISTED: usize = 20;

/// A file as the fixer found it and as it left it. A file that is absent is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Change {
    /// Its path.
    pub path: String,
    /// Its text before; in a conflict, the pull request's side.
    pub before: String,
    /// Its text after.
    pub after: String,
    /// The other two versions, if it conflicted with the base.
    pub conflict: Option<Conflict>,
}

/// The versions of a conflicting file that are not the pull request's.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Conflict {
    /// The one that both sides started from.
    pub ancestor: String,
    /// The base's.
    pub base: String,
}

/// Stops changes that touch a workflow, keep conflict markers, or weaken the tests.
///
/// Tests are counted over all the files together, so that they may move or be renamed.
pub fn judge_changes(changes: &[Change]) -> Result<(), Stop> {
    let paths = |is_at_fault: fn(&Change) -> bool| {
        list(changes.iter().filter(|change| is_at_fault(change)).map(|change| &change.path))
    };
    if let Some(paths) = paths(|change| is_ci_config(&change.path)) {
        let detail = format!("the fixer changed {paths}; a person must make that change");
        return Err(Stop::new(Guard::WorkflowChanged, detail));
    }
    if let Some(paths) = paths(keeps_markers) {
        return Err(unresolved(&format!("the fixer left conflict markers in {paths}")));
    }
    match weakening(changes) {
        Some(what) => {
            let detail = format!("the fixer {what}; if that is right, push its commits yourself");
            Err(Stop::new(Guard::TestsWeakened, detail))
        }
        None => Ok(()),
    }
}

/// A fixer that rewrites the verify command's script would be its own judge.
pub(super) fn judge_verifier(verify: &CommandLine, changes: &[Change]) -> Result<(), Stop> {
    let paths = changes.iter().map(|change| &change.path).filter(|path| runs(verify, path));
    let Some(paths) = list(paths) else { return Ok(()) };
    let detail = format!(
        "the fixer changed {paths}, which the verify command runs; a person must make that change"
    );
    Err(Stop::new(Guard::WorkflowChanged, detail))
}

pub(super) fn unresolved(what: &str) -> Stop {
    Stop::new(Guard::UnresolvedConflict, format!("{what}; merge the base in by hand"))
}

/// The names on one line, unless there are none.
pub(super) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let mut names: Vec<_> = names.into_iter().map(|name| one_line(name.as_ref())).collect();
    if names.len() > MOST_LISTED {
        let more = names.split_off(MOST_LISTED).len();
        names.push(format!("and {more} more"));
    }
    (!names.is_empty()).then(|| names.join(", "))
}

fn keeps_markers(change: &Change) -> bool {
    let markers = |text: &str| {
        text.lines().filter(|it| it.starts_with("<<<<<<< ") || it.starts_with(">>>>>>> ")).count()
    };
    (change.conflict.as_ref())
        .is_some_and(|it| markers(&change.after) > markers(&change.before) + markers(&it.base))
}

fn weakening(changes: &[Change]) -> Option<String> {
    let count = |change: &Change| {
        let of = |text| TestCounts::of(&change.path, text);
        let before = match &change.conflict {
            Some(it) => TestCounts::merged(&of(&it.ancestor), of(&change.before), of(&it.base)),
            None => of(&change.before),
        };
        (before, of(&change.after))
    };
    let (before, after): (Vec<_>, Vec<_>) = changes.iter().map(count).unzip();
    if let Some(names) = list(deleted(&before, &after)) {
        return Some(format!("deleted or disabled the test {names}"));
    }
    // The files in which a count fell, if it fell over all.
    let fallen = |from: &[TestCounts], to: &[TestCounts], count: fn(&TestCounts) -> usize| {
        let total = |files: &[TestCounts]| files.iter().map(count).sum::<usize>();
        let files = changes.iter().zip(from.iter().zip(to));
        let fell = files.filter(|(_, (from, to))| count(to) < count(from));
        list(fell.map(|(change, _)| &change.path)).filter(|_| total(to) < total(from))
    };
    if let Some(names) = list(inverted(&before, &after)) {
        return Some(format!("made the test {names} expect a panic"));
    }
    let skipped = fallen(&after, &before, |it| it.skips);
    let loosened = fallen(&before, &after, |it| it.assertions);
    (skipped.map(|paths| format!("skipped a test in {paths}")))
        .or(loosened.map(|paths| format!("left fewer assertions in {paths}")))
}

/// The tests that are found afterwards neither by their name nor by their body.
fn deleted<'a>(before: &'a [TestCounts], after: &[TestCounts]) -> Vec<&'a str> {
    let mut missing: Vec<_> = before.iter().flat_map(|file| &file.tests).collect();
    let mut unclaimed: Vec<_> = after.iter().flat_map(|file| &file.tests).collect();
    let likenesses: [fn(&Test) -> &str; 2] = [|test| &test.name, |test| &test.body];
    for likeness in likenesses {
        missing.retain(|test| {
            let found = unclaimed.iter().position(|other| likeness(other) == likeness(test));
            found.map(|place| unclaimed.swap_remove(place)).is_none()
        });
    }
    missing.into_iter().map(|test| test.name.as_str()).collect()
}

/// The tests that were there before, and now pass by panicking. A new test may do so.
fn inverted<'a>(before: &[TestCounts], after: &'a [TestCounts]) -> Vec<&'a String> {
    let was_upright = |name: &&String| {
        before.iter().any(|file| file.tests.iter().any(|test| test.name == **name))
            && !before.iter().any(|file| file.panicking.contains(name))
    };
    after.iter().flat_map(|file| &file.panicking).filter(was_upright).collect()
}
