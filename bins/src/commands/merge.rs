//! `pr-merge`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use drover_client::{Client, Error, MergeReport, MergeRequest, Pull, input};
use drover_facts::{MergeMethod, Sha};
use drover_shepherd::{Landing, MergeOptions, Regime, Status};
use drover_worktree::teardown::TeardownReport;

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, FilterFlags, GateFlags, RepoFlag, word};
use crate::output;

/// Take pull requests one step towards merged, never past the readiness gate
#[derive(Debug, clap::Parser)]
#[command(name = "pr-merge", version, after_help = [AFTER_HELP, EXIT_CODES].concat())]
pub struct Args {
    #[command(flatten)]
    flags: MergeFlags,
}

/// The flags of `pr-merge` and `pr-train`.
#[derive(Debug, clap::Args)]
pub(super) struct MergeFlags {
    /// Numbers, URLs, owner/repo#12 or branches; by default the current branch
    #[arg(value_name = "PR")]
    prs: Vec<String>,
    /// Every open pull request; a review that is still requested then holds one
    #[arg(long, conflicts_with_all = ["prs", "expected_head", "worktree"])]
    all: bool,
    #[command(flatten)]
    filter: FilterFlags,
    /// Stop if the base has a merge queue
    #[arg(long, conflicts_with = "queue")]
    direct: bool,
    /// Stop if the base has no merge queue
    #[arg(long)]
    queue: bool,
    /// How to merge, outside a queue; by default the first of these that is allowed
    #[arg(long, value_parser = word::<MergeMethod>(["squash", "merge", "rebase"]))]
    method: Option<MergeMethod>,
    /// Act only if the head is this commit
    #[arg(long, value_name = "SHA", value_parser = input::commit)]
    expected_head: Option<Sha>,
    #[command(flatten)]
    gate: GateFlags,
    /// Keep the branch after the merge, on the forge and here
    #[arg(long)]
    keep_branch: bool,
    /// Remove this worktree after the merge, if all its work has landed
    #[arg(long, value_name = "PATH")]
    worktree: Option<PathBuf>,
    /// Keep stepping until nothing can move, for at most this long
    #[arg(long, visible_alias = "timeout", value_name = "TIME", value_parser = input::duration)]
    watch: Option<Duration>,
    /// The pause between steps
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = input::duration)]
    interval: Duration,
    /// Say what the next step would be, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub(super) repo: RepoFlag,
    #[command(flatten)]
    pub(super) common: Common,
}

const AFTER_HELP: &str = "\
Example:
  pr-merge 38 39 40 --watch 30m

";

pub(super) const EXIT_CODES: &str = "\
Exit codes, of which the gravest wins:
  0   merged (under --dry-run: would merge or enqueue)
  10  enqueued
  11  wait, or just updated; run it again
  21  no checks, although CI is expected
  23  a lower layer of the stack is open
  20  checks failed or are blocked
  22  conflict
  24  the stack needs a person
  25  not the expected head
  26  anything else that waiting will not cure
  1   error
  2   bad usage";

impl Command for Args {
    fn run(self, client: Client) -> Result<Exit, Error> {
        let as_json = self.flags.common.json;
        let (client, pulls, request) = self.flags.prepare(client)?;
        let answer = client.merge(pulls, &request)?;
        Ok(report(&answer.prs, as_json.then_some(&answer), None))
    }
}

impl MergeFlags {
    pub(super) fn prepare(
        self,
        client: Client,
    ) -> Result<(Client, Vec<Pull>, MergeRequest), Error> {
        if self.prs.len() > 1 && (self.expected_head.is_some() || self.worktree.is_some()) {
            let flags = "--expected-head and --worktree are about one pull request";
            return Err(Error::Usage(format!("{flags}; name one at a time")));
        }
        let Self { expected_head, keep_branch, dry_run, method, worktree, interval, .. } = self;
        let regime = self.direct.then_some(Regime::Direct).or(self.queue.then_some(Regime::Queue));
        let options = MergeOptions { method, regime, expected_head, keep_branch, dry_run };
        let selection = self.filter.over(self.prs, self.repo.repo.into_iter().collect());
        let (pulls, is_unnamed) = selection.choose(&client.locator, self.all)?;
        let request = MergeRequest {
            options,
            worktree,
            is_unnamed,
            watch: self.watch.unwrap_or_default(),
            interval,
        };
        Ok((client.with(self.gate), pulls, request))
    }
}

/// What has been merged is merged, whether or not anyone is left to read of it.
pub(super) fn report(
    reports: &[MergeReport],
    json: Option<&impl serde::Serialize>,
    total: Option<String>,
) -> Exit {
    let printed = match json {
        Some(answer) => output::json(answer),
        None if reports.is_empty() => output::lines(["No open pull request matches."]),
        None => output::lines(reports.iter().map(|report| line(report, reports))),
    };
    printed.unwrap_or_else(|error| output::failure(&error.into()));
    if json.is_none() {
        say_what_was_cleaned(reports);
        total.iter().for_each(output::diagnostic);
    }
    reports.iter().map(|report| report.landing.status).max().map_or(Exit::OK, Exit::from)
}

fn line(report: &MergeReport, all: &[MergeReport]) -> String {
    let landing = &report.landing;
    let is_one_repository = all.iter().all(|other| other.repository == report.repository);
    let repository = if is_one_repository { "" } else { &report.repository };
    let commit = landing.merge_commit_sha.as_ref().map(|commit| format!(" as {}", commit.short()));
    let status = landing.status;
    let particulars = [&landing.detail].into_iter().chain(&landing.notes).cloned();
    let particulars = particulars.collect::<Vec<_>>().join("; ");
    format!("{repository}#{} {status}{}: {particulars}", landing.number, commit.unwrap_or_default())
}

/// On standard error, so that standard output stays one line for each pull request.
fn say_what_was_cleaned(reports: &[MergeReport]) {
    let teardowns = reports.iter().filter_map(|report| report.teardown.clone());
    let whole = teardowns.reduce(TeardownReport::followed_by).map(|it| it.to_string());
    whole.unwrap_or_default().lines().for_each(output::diagnostic);
    let mut errors = BTreeSet::new();
    for Landing { number, status, detail, .. } in reports.iter().map(|report| &report.landing) {
        match status {
            Status::Error if errors.insert(detail) => output::error(detail),
            Status::NotUpdated => {
                output::diagnostic(format!("#{number} is behind: update it by hand"))
            }
            _ => {}
        }
    }
}
