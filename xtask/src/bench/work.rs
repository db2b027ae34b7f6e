//! The work that is measured.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{Repo, ReviewState, When, World};

use super::rig::{Cost, REPO, Rig};
use super::ticks::Watcher;

const GH_FIELDS: &str = "--json number,state,isDraft,mergeable,mergeStateStatus,reviewDecision,\
    reviews,comments,statusCheckRollup";
const GH_RECIPE: &str = "gh pr view, gh pr checks";
const READY: &str = "ready-gates-clean";

/// A group of rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Work {
    /// One typical pull request
    One,
    /// 100, 300 and 1,000 typical pull requests, at two latencies
    Fleets,
    /// Twelve that are behind, with six seconds of CI
    Lane,
    /// A pull request with 5,000 comments, and one a tenth its size
    Large,
    /// A log of 500 MB
    Log,
    /// A tick over 100 idle pull requests
    Idle,
    /// Memory over 10,000 ticks
    Ticks,
    /// Each command at one size, and at ten times that
    Growth,
    /// Runs of CI to land 100, in a model
    Train,
}

/// Takes a row: the work, the tool and the cost.
pub(super) type Row<'a> = &'a mut dyn FnMut(&str, &str, Cost);

impl Work {
    pub(super) fn measure(self, binaries: &Path, row: Row<'_>) -> Result<()> {
        match self {
            Self::One => {
                let rig = Rig::new(binaries, typical(1))?;
                row("the floor", "a bare HTTPS request", rig.floor()?);
                one(&rig, "1 typical PR", 9, row)?;
                let cost = Rig::new(binaries, reviewed)?.measure(&["pr-ready 1"], READY, 9)?;
                row("the same, reviewed by three bots", "pr-ready", cost);
                Ok(())
            }
            Self::Fleets => {
                for (count, name) in [(100, "100"), (300, "300"), (1000, "1,000")] {
                    let rig = Rig::new(binaries, typical(count))?;
                    many(&rig, &format!("{name} typical PRs"), count, 3, row)?;
                    rig.github.edit(|world| world.latency = Duration::from_secs(1));
                    many(&rig, "the same, at 1 s a request", count, 1, row)?;
                }
                let rig = Rig::new(binaries, typical(100))?;
                rig.github.edit(|world| world.max_deep_prs = Some(8));
                let cost = rig.measure(&["pr-status"], &format!("#100\t{READY}"), 1)?;
                row("100 PRs, timeouts above 8 a query", "pr-status", cost);
                Ok(())
            }
            Self::Lane => {
                let rig = Rig::new(binaries, typical(12))?;
                rig.github.edit(|world| _ = world.repo(REPO).commit("main"));
                rig.github.before(When::any().always(), slow_ci());
                row(
                    "12 behind, CI of 6 s",
                    "pr-merge --watch",
                    rig.measure(&["pr-merge --all --watch 30m"], "12 merged", 1)?,
                );
                Ok(())
            }
            // Each has a table of its own.
            Self::Growth | Self::Train => Ok(()),
            Self::Large => {
                let (tenth, whole) =
                    (Rig::new(binaries, large(100))?, Rig::new(binaries, large(1000))?);
                one(&tenth, "500 comments, 100 threads, 100 checks", 3, row)?;
                one(&whole, "5,000 comments, 1,000 threads, 1,000 checks", 1, row)
            }
            Self::Log => {
                let rig = Rig::new(binaries, long_log)?;
                row("500 MB log", "pr-logs", rig.measure(&["pr-logs 1"], "no room left", 1)?);
                Ok(())
            }
            Self::Idle => {
                let rig = Rig::new(binaries, typical(100))?;
                let cost = Watcher::start(&rig, |_, _| ())?.measure(5)?;
                row("100 idle PRs, one tick", "pr-watch", cost);
                Ok(())
            }
            Self::Ticks => {
                let rig = Rig::new(binaries, typical(5))?;
                rig.github.edit(|world| world.latency = Duration::ZERO);
                let watcher = Watcher::start(&rig, flip_a_check)?;
                row("5 busy PRs, no latency, ticks to 1,000", "pr-watch", watcher.measure(1000)?);
                row("the same, ticks to 10,000", "pr-watch", watcher.measure(9000)?);
                Ok(())
            }
        }
    }
}

fn one(rig: &Rig<'_>, work: &str, runs: usize, row: Row<'_>) -> Result<()> {
    row(work, "pr-ready", rig.measure(&["pr-ready 1"], READY, runs)?);
    let recipe = [&format!("gh pr view 1 {GH_FIELDS}"), "gh pr checks 1"];
    row(work, GH_RECIPE, rig.measure(&recipe, "CLEAN", runs.min(3))?);
    Ok(())
}

fn many(rig: &Rig<'_>, work: &str, count: u64, runs: usize, row: Row<'_>) -> Result<()> {
    row(work, "pr-status", rig.measure(&["pr-status"], &format!("#{count}\t{READY}"), runs)?);
    let list = format!("gh pr list --limit {count} {GH_FIELDS}");
    row(work, "gh pr list", rig.measure(&[&list], "\"number\":1,", runs)?);
    Ok(())
}

pub(super) fn typical(count: u64) -> impl FnOnce(&mut Repo) {
    move |repo| (1..=count).for_each(|number| _ = repo.typical_pr(number))
}

/// A bot's words are read with patterns that are compiled on first use.
fn reviewed(repo: &mut Repo) {
    let mut pr = repo.typical_pr(1);
    for bot in ["coderabbitai[bot]", "greptile-apps[bot]", "copilot-pull-request-reviewer[bot]"] {
        pr.comment(bot, "## Summary\n\nThis change adds a cache in front of the price list.");
        pr.thread(bot, "src/lib.rs", 3, "The cache is never emptied.").resolve();
        pr.review(bot, ReviewState::Commented, "No issues found.");
    }
}

pub(super) fn large(threads: u64) -> impl FnOnce(&mut Repo) {
    move |repo| {
        let mut pr = repo.open_pr(1, "feature");
        for n in 1..=threads {
            pr.check(&format!("job-{n}"), Success);
            pr.thread("bob", "src/lib.rs", n, &format!("Is case {n} handled?")).resolve();
        }
        (1..=threads * 5).for_each(|n| _ = pr.comment("alice", &format!("Remark {n} on this.")));
    }
}

fn long_log(repo: &mut Repo) {
    let line = "2026-03-01T09:30:00.0000000Z test cart::sums_every_line_of_the_basket ... ok";
    let mut pr = repo.open_pr(1, "feature");
    pr.check("test", Failure).long_log(line, 500_000_000, "error: no room left\n");
}

/// One tick in ten has a change to read and print, so that a leak there would show too.
fn flip_a_check(world: &mut World, tick: usize) {
    if tick.is_multiple_of(10) {
        let conclusion = if (tick / 10).is_multiple_of(2) { Failure } else { Success };
        world.repo(REPO).pr(1 + (tick as u64 / 10) % 5).check("job-1", conclusion);
    }
}

/// Passes each new head six seconds after it was first seen.
fn slow_ci() -> impl FnMut(&mut World) + Send {
    let mut first_seen = HashMap::new();
    move |world| {
        let repo = world.repo(REPO);
        for number in Vec::from_iter(repo.pulls.keys().copied()) {
            let mut pr = repo.pr(number);
            let age = first_seen.entry(pr.head.clone()).or_insert_with(Instant::now).elapsed();
            if pr.head_commit().suites.is_empty() && age >= Duration::from_secs(6) {
                pr.check("job-1", Success);
            }
        }
    }
}
