//! Whether CI is expected, and whether it really ran.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use drover_facts::{Check, CheckSource, CheckState, CiSigns, PrFacts};
use drover_review::Policy;
use regex::Regex;

use super::outcome::Outcome;
use super::policy::Expect;
use super::reading::{CheckReading, JudgedCheck};
use crate::wording::pattern;

/// The source of every job of the forge's own workflows.
const ACTIONS: &str = "Actions";

static NOT_CI: LazyLock<Regex> = LazyLock::new(|| chores(false));
static HINTS: LazyLock<Regex> = LazyLock::new(|| chores(true));

fn chores(are_hints: bool) -> Regex {
    let lines =
        include_str!("not_ci.txt").lines().filter(|it| !it.is_empty() && !it.starts_with('#'));
    let lines = lines.filter(|it| it.starts_with('~') == are_hints);
    let patterns: Vec<_> = lines.map(|it| it.trim_start_matches('~')).collect();
    pattern(&format!("^(?:{})$", patterns.join("|")))
}

/// What shows that the head was tested.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// A job ran and passed, on this head and against this base.
    Ran,
    /// No CI has reported, whatever else has.
    Absent,
    /// CI has reported, and no job of it has passed.
    NonePassed,
    /// What passed began before the base was changed.
    OtherBase,
    /// Something passed, but these, which test the repository's other pull requests, are absent.
    UsualAbsent(Vec<String>),
}

/// Whether a head must be tested before it merges. Where nothing is known, it must.
pub(crate) fn is_ci_expected(
    facts: &PrFacts,
    expect: Expect,
    evidence: &Evidence,
    review: &Policy,
) -> bool {
    match (expect, &facts.ci_signs) {
        (Expect::Always, _) => true,
        (Expect::Never, _) => false,
        (Expect::Auto, _) if *evidence != Evidence::Absent => true,
        (Expect::Auto, Some(signs)) => !usual_ci(signs, review).is_empty(),
        (Expect::Auto, None) => facts.repository_runs_ci != Some(false),
    }
}

/// Who tests the repository's pull requests, such as `Actions`. Where nobody does, `auto` expects no CI.
pub fn usual_ci(signs: &CiSigns, review: &Policy) -> BTreeSet<String> {
    let seen = signs.recent.iter().flatten().filter(|it| is_ci(it, review)).map(source);
    seen.chain(has_unseen_workflows(signs).then(|| ACTIONS.to_owned())).collect()
}

/// Whether a job really ran and passed for this pull request, head and base.
pub(crate) fn evidence(facts: &PrFacts, reading: &CheckReading, review: &Policy) -> Evidence {
    let ci: Vec<_> = jobs(facts, reading).collect();
    let passed: Vec<_> = ci.iter().copied().filter(|it| has_run_and_passed(it)).collect();
    let moved_at = facts.base_changed_at().filter(|at| facts.head_committed_at < Some(*at));
    let current: Vec<_> =
        passed.iter().filter(|it| moved_at.is_none() || it.began_at > moved_at).collect();
    if ci.is_empty() {
        Evidence::Absent
    } else if passed.is_empty() {
        Evidence::NonePassed
    } else if current.is_empty() {
        Evidence::OtherBase
    } else if current.iter().any(|it| speaks_for_itself(facts, it)) {
        Evidence::Ran
    } else {
        let rows = current.iter().filter_map(|it| row_of(facts, it));
        let present: Vec<_> = rows.collect();
        let mut usual = facts
            .ci_signs
            .iter()
            .flat_map(|signs| usual_sources(signs, &present, review))
            .collect::<Vec<_>>();
        usual.retain(|usual| present.iter().all(|it| source(it) != *usual));
        if usual.is_empty() { Evidence::Ran } else { Evidence::UsualAbsent(usual) }
    }
}

/// Whether what reports on other pull requests could change the answer.
pub(crate) fn hinges_on_signs(facts: &PrFacts, reading: &CheckReading) -> bool {
    let jobs: Vec<_> = jobs(facts, reading).collect();
    let is_settled = jobs.iter().all(|it| it.outcome == Outcome::Passed || it.waived);
    reading.gap.is_none() && is_settled && !jobs.iter().any(|it| speaks_for_itself(facts, it))
}

/// A run whose jobs could have been listed, and were not, is none. Nor is a neutral check, which
/// gives no verdict on the code.
fn jobs<'a>(
    facts: &'a PrFacts,
    reading: &'a CheckReading,
) -> impl Iterator<Item = &'a JudgedCheck> {
    let decided = reading.checks.iter().filter(|check| check.state != CheckState::Neutral);
    decided.filter(|check| match row_of(facts, check) {
        Some(row) => {
            check.reviewer.is_none()
                && !is_listed(row)
                && !check
                    .workflow
                    .as_ref()
                    .is_some_and(|it| is_chore(&format!("{it} / {}", row.name)))
        }
        None => {
            let is_shown = facts.checks.source != CheckSource::Rollup || !has_run_and_passed(check);
            is_shown && !is_chore(&check.name)
        }
    })
}

fn has_run_and_passed(check: &JudgedCheck) -> bool {
    check.outcome == Outcome::Passed && check.state != CheckState::Skipped
}

/// The forge's own CI, or a check that the base demands, needs no comparing with what is usual.
fn speaks_for_itself(facts: &PrFacts, check: &JudgedCheck) -> bool {
    check.required || row_of(facts, check).is_none_or(|row| source(row) == ACTIONS)
}

/// The sources of checks that a head with only these `present` still lacks, by the recent heads.
fn usual_sources(signs: &CiSigns, present: &[&Check], review: &Policy) -> Vec<String> {
    let sources = |head: &Vec<Check>| -> BTreeSet<String> {
        head.iter().filter(|it| is_ci(it, review)).map(source).collect()
    };
    let heads: Vec<_> = signs.recent.iter().map(sources).filter(|it| !it.is_empty()).collect();
    let mut counts = BTreeMap::<&str, usize>::new();
    heads.iter().flatten().for_each(|source| *counts.entry(source).or_default() += 1);
    let has_a_build =
        present.iter().any(|it| sounds_like_ci(&it.name) || sounds_like_ci(&source(it)));
    // An outage can outlast the recent heads, and a repository can have left Actions long ago. What
    // has reported tells the two apart.
    counts.retain(|source, count| {
        let (is_build, is_common) =
            (*source == ACTIONS || sounds_like_ci(source), *count * 2 > heads.len());
        if has_a_build { is_build && is_common } else { is_build || is_common }
    });
    if !has_a_build && has_unseen_workflows(signs) {
        counts.insert(ACTIONS, 0);
    }
    counts.into_keys().map(str::to_owned).collect()
}

/// Whether workflows run on pull requests, and no recent head shows what they are.
fn has_unseen_workflows(signs: &CiSigns) -> bool {
    signs.has_pull_workflows && signs.recent.iter().flatten().all(|it| source(it) != ACTIONS)
}

fn sounds_like_ci(name: &str) -> bool {
    const WORDS: [&str; 9] = [
        "ci",
        "circleci",
        "integration",
        "jenkins",
        "buildkite",
        "pipelines",
        "build",
        "test",
        "tests",
    ];
    name.to_lowercase().split(|it: char| !it.is_alphanumeric()).any(|word| WORDS.contains(&word))
}

/// Who reports a check: Actions, an app, or whatever begins a status's name.
fn source(check: &Check) -> String {
    match check.app.as_ref().map(|app| app.slug.as_str()) {
        Some("github-actions" | "gitea-actions" | "forgejo-actions") => ACTIONS.to_owned(),
        _ if check.run_id.is_some() => ACTIONS.to_owned(),
        Some(app) => app.to_lowercase(),
        None => check.name.split(['/', ':', ' ']).next().unwrap_or_default().to_lowercase(),
    }
}

fn is_ci(check: &Check, review: &Policy) -> bool {
    check.state != CheckState::Neutral
        && review.reviewer_of_check(check).is_none()
        && !is_listed(check)
}

fn is_listed(check: &Check) -> bool {
    is_chore(&check.name) || check.app.as_ref().is_some_and(|app| is_chore(&app.slug))
}

/// Gitea names a job `workflow / job (event)`.
fn is_chore(name: &str) -> bool {
    let name = name.to_lowercase();
    let bare = name.split(" (pull_request").next().unwrap_or_default();
    let mut words = bare.split(|it: char| !it.is_alphanumeric());
    let does_work = words.any(|word| matches!(word, "test" | "tests" | "e2e" | "build"));
    bare.split(" / ").any(|part| NOT_CI.is_match(part) || !does_work && HINTS.is_match(part))
}

fn row_of<'a>(facts: &'a PrFacts, check: &JudgedCheck) -> Option<&'a Check> {
    facts.checks.rows.seen().get(check.row?)
}
