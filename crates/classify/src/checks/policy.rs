//! What the user and the caller's situation add to the reading of checks.

use drover_facts::{Check, CheckState};
use globset::{Glob, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;

use super::outcome::Outcome;
use super::reading::JudgedCheck;

/// `drover.checks`, and the job that is asking.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckPolicy {
    /// Whether a head with no checks at all is still waiting for them; by default `auto`.
    pub expect: Expect,
    /// Advisory checks to waive: a name or `workflow / name`, in which `*` stands for any text.
    pub ignore: Vec<String>,
    /// The Actions job that is asking, which would otherwise wait for itself.
    #[serde(skip)]
    pub own_job: Option<OwnJob>,
}

/// Whether checks are expected.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Expect {
    /// Unless the repository is known to run no CI on pull requests.
    #[default]
    Auto,
    /// Always.
    Always,
    /// Never.
    Never,
}

/// A running Actions job.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OwnJob {
    /// `GITHUB_RUN_ID`.
    pub run_id: u64,
    /// `GITHUB_JOB`: its key in the workflow, which is its name unless it was given another.
    pub key: String,
}

impl CheckPolicy {
    /// Whether `ignore` covers a check of this name.
    pub fn ignores(&self, name: &str) -> bool {
        self.ignore.iter().any(|pattern| Pattern::starred(pattern).matches(name))
    }

    pub(super) fn waive(&self, checks: &mut [JudgedCheck]) {
        let patterns: Vec<_> = self.ignore.iter().map(|it| Pattern::starred(it)).collect();
        for check in checks.iter_mut().filter(|it| !it.required && it.outcome != Outcome::Passed) {
            let full_name = check.workflow.as_ref().map(|it| format!("{it} / {}", check.name));
            let names = || std::iter::once(&check.name).chain(&full_name);
            check.waived |=
                patterns.iter().any(|pattern| names().any(|name| pattern.matches(name)));
        }
    }
}

impl OwnJob {
    /// Our row: the one unfinished job of our run that bears our key, else its one running job.
    /// Where several could be ours none is left out, since the others must be waited for.
    pub(super) fn find(&self, rows: &[(usize, &Check)]) -> Option<usize> {
        let unfinished = rows.iter().filter(|(_, check)| {
            check.run_id == Some(self.run_id) && Outcome::of_check(check) == Outcome::Pending
        });
        let only = |is_ours: &dyn Fn(&Check) -> bool| {
            let mut ours = unfinished.clone().filter(|(_, check)| is_ours(check));
            ours.next().filter(|_| ours.next().is_none()).map(|(row, _)| *row)
        };
        only(&|check| self.names(&check.name))
            .or_else(|| only(&|check| check.state == CheckState::InProgress))
    }

    /// A matrix adds ` (values)`, and a reusable workflow puts `caller / ` in front.
    fn names(&self, name: &str) -> bool {
        let name = name.split(" (").next().unwrap_or(name);
        name.rsplit(" / ").next() == Some(self.key.as_str())
    }
}

/// A check's name, or a glob over names.
pub(super) struct Pattern<'a> {
    text: &'a str,
    glob: Option<GlobMatcher>,
}

impl<'a> Pattern<'a> {
    pub(super) fn new(text: &'a str, is_glob: bool) -> Self {
        let is_glob = is_glob && text.contains(['*', '?', '[', '{']);
        Self { text, glob: is_glob.then(|| compile(text)).flatten() }
    }

    /// Only `*` is special, because brackets and braces are common in the names of jobs.
    fn starred(text: &'a str) -> Self {
        let literals: Vec<_> =
            text.split('*').map(|literal| globset::escape(literal).replace('\\', "\\\\")).collect();
        Self { text, glob: (literals.len() > 1).then(|| compile(&literals.join("*"))).flatten() }
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        name == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }
}

fn compile(glob: &str) -> Option<GlobMatcher> {
    Glob::new(glob).ok().map(|glob| glob.compile_matcher())
}
