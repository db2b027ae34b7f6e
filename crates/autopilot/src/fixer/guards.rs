//! The guards that judge a round's changes. They know nothing of git.

use drover_config::CommandLine;
use drover_facts::{listed, one_line};
use drover_guards::{Kind, Quote, Request, Weakening};
use drover_review::{Finding, is_ci_config};

use super::script::runs;
use crate::stop::{Guard, Stop};

const MOST_LISTED: usize = 20;
/// How many weakenings a stop's detail quotes, and how many it keeps.
const MOST_QUOTED: usize = 5;
const MOST_KEPT: usize = 100;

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

/// Stops changes that touch a workflow, keep conflict markers, or weaken a check.
///
/// An expected value may change if one of the round's `findings` asks for it.
pub fn judge_changes(changes: &[Change], findings: &[Finding]) -> Result<(), Stop> {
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
    let trusted = findings.iter().filter(|finding| finding.trusted);
    let requests = trusted.flat_map(|finding| {
        let replies = finding.replies.iter().filter(|reply| reply.trusted && !reply.ours);
        let texts = [&finding.body].into_iter().chain(replies.map(|reply| &reply.body));
        texts.map(|text| Request { path: finding.path.as_deref(), text })
    });
    let mut weakenings = weakenings(changes, &requests.collect::<Vec<_>>());
    if weakenings.is_empty() {
        return Ok(());
    }
    let is_on_checks =
        |it: &Weakening| matches!(it.guard, Kind::CheckSilenced | Kind::FailureIgnored);
    let guard = if weakenings.iter().all(is_on_checks) {
        Guard::ChecksSilenced
    } else {
        Guard::TestsWeakened
    };
    let mut shown: Vec<_> =
        weakenings.iter().take(MOST_QUOTED).map(|it| one_line(&it.to_string())).collect();
    shown.extend(
        (weakenings.len() > MOST_QUOTED)
            .then(|| format!("and {} more", weakenings.len() - MOST_QUOTED)),
    );
    let detail =
        format!("{}; if that is right, push the fixer's commits yourself", shown.join("; "));
    weakenings.truncate(MOST_KEPT);
    Err(Stop { weakenings, ..Stop::new(guard, detail) })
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

/// Once merged, what is in the clone's `core.hooksPath` runs with the token as the user's own.
pub(super) fn judge_hooks(hooks_path: &str, changes: &[Change]) -> Result<(), Stop> {
    // Husky's hooks are stubs, which run their namesakes one folder up.
    let folder = hooks_path.trim_start_matches("./").trim_end_matches('/').trim_end_matches("/_");
    let inside = format!("{folder}/");
    let paths = changes.iter().map(|change| &change.path).filter(|path| path.starts_with(&inside));
    let Some(paths) = list(paths) else { return Ok(()) };
    let detail = format!(
        "the fixer changed {paths}, which git runs as a hook; a person must make that change"
    );
    Err(Stop::new(Guard::WorkflowChanged, detail))
}

pub(super) fn unresolved(what: &str) -> Stop {
    Stop::new(Guard::UnresolvedConflict, format!("{what}; merge the base in by hand"))
}

/// The names on one line, unless there are none.
pub(super) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let names: Vec<_> = names.into_iter().map(|name| one_line(name.as_ref())).collect();
    (!names.is_empty()).then(|| listed(names, MOST_LISTED))
}

fn keeps_markers(change: &Change) -> bool {
    let markers = |text: &str| {
        text.lines().filter(|it| it.starts_with("<<<<<<< ") || it.starts_with(">>>>>>> ")).count()
    };
    (change.conflict.as_ref())
        .is_some_and(|it| markers(&change.after) > markers(&change.before) + markers(&it.base))
}

/// In a conflict each side is compared with the result, but for what the other side itself changed.
fn weakenings(changes: &[Change], requests: &[Request]) -> Vec<Weakening> {
    type Version = fn(&Change) -> &str;
    let between = |from: Version, to: Version| {
        let pairs = changes.iter().map(|it| drover_guards::Change {
            path: &it.path,
            before: from(it),
            after: to(it),
        });
        drover_guards::weakenings(&pairs.collect::<Vec<_>>(), requests)
    };
    let (ours, result): (Version, Version) = (|it| &it.before, |it| &it.after);
    let mut found = between(ours, result);
    if changes.iter().any(|change| change.conflict.is_some()) {
        let ancestor: Version = |it| it.conflict.as_ref().map_or(&it.before, |it| &it.ancestor);
        let theirs: Version = |it| it.conflict.as_ref().map_or(&it.before, |it| &it.base);
        let by_theirs = between(ancestor, theirs);
        found.retain(|it| !by_theirs.iter().any(|other| is_same(it, other)));
        let known = [between(ancestor, ours), found.clone()].concat();
        let lost = between(theirs, result).into_iter();
        found.extend(lost.filter(|it| !known.iter().any(|other| is_same(it, other))));
    }
    found
}

/// Lines move in a merge, so their text is compared.
fn is_same(one: &Weakening, other: &Weakening) -> bool {
    let says = |quote: &Option<Quote>| quote.as_ref().map(|it| it.text.clone());
    (one.guard, &one.path, &one.test) == (other.guard, &other.path, &other.test)
        && says(&one.after) == says(&other.after)
        && (one.after.is_some() || says(&one.before) == says(&other.before))
}
