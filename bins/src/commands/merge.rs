//! `pr-merge`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use drover_client::{
    Client, Error, MergeReport, MergeRequest, News, Overrides, Pull, Selection, input,
};
use drover_facts::{MergeMethod, Sha};
use drover_shepherd::{Landing, MergeOptions, Regime, Status};
use drover_view::{fleet, landing};

use crate::cli::Command;
use crate::exit::Exit;
use crate::flags::{Common, GateFlags, SelectionFlags, current_branch_by_default, word};
use crate::output;

/// Take pull requests one step towards merged, never past the readiness gate
#[derive(Debug, clap::Parser)]
#[command(name = "pr-merge", version, after_help = [AFTER_HELP, EXIT_CODES].concat())]
#[command(mut_arg("prs", current_branch_by_default))]
pub struct Args {
    #[command(flatten)]
    flags: MergeFlags,
}

/// The flags of `pr-merge` and `pr-train`.
#[derive(Debug, clap::Args)]
pub(super) struct MergeFlags {
    #[command(flatten)]
    pub(super) selection: SelectionFlags,
    /// Merge only a head that has this label, and has not been pushed to since but by Drover
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    authority_label: Option<String>,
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
    /// The longest pause between steps; it is shorter just after a write
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = input::duration)]
    interval: Duration,
    /// Say what the next step would be, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Each pull request gets one line, as soon as it is settled. Among those that --all or a filter picks, a
review that is still requested holds one.

Examples:
  pr-merge 38 39 40 --watch 30m
  pr-merge --label ready --author @me --dry-run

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
        let (client, pulls, request, log) = self.flags.prepare(client)?;
        let answer = client.merge(pulls, &request)?;
        Ok(log.close(&answer.prs, &answer, None))
    }
}

/// Where the lines go.
#[derive(Clone, Copy)]
pub(super) struct Log {
    as_json: bool,
    is_watching: bool,
    names_repositories: bool,
}

impl MergeFlags {
    pub(super) fn prepare(
        self,
        client: Client,
    ) -> Result<(Client, Vec<Pull>, MergeRequest, Log), Error> {
        let Self {
            expected_head,
            keep_branch,
            dry_run,
            method,
            worktree,
            interval,
            authority_label,
            ..
        } = self;
        let selection = Selection::from(self.selection);
        if (selection.prs.len() > 1 || selection.is_of_a_fleet())
            && (expected_head.is_some() || worktree.is_some())
        {
            let flags = "--expected-head and --worktree are about one pull request";
            return Err(Error::Usage(format!("{flags}; name one at a time")));
        }
        let regime = self.direct.then_some(Regime::Direct).or(self.queue.then_some(Regime::Queue));
        let options = MergeOptions { method, regime, expected_head, keep_branch, dry_run };
        let (pulls, is_unnamed) = client.choose(&selection, dry_run)?;
        let watch = self.watch.unwrap_or_default();
        let log = Log {
            as_json: self.common.json,
            is_watching: !watch.is_zero(),
            names_repositories: pulls.iter().any(|pull| pull.origin.repo != pulls[0].origin.repo),
        };
        let client = client
            .with(Overrides { authority_label, ..self.gate.into() })
            .on_news(move |news| log.hear(news));
        Ok((
            client,
            pulls,
            MergeRequest { options, worktree, is_unnamed, heads: None, watch, interval },
            log,
        ))
    }
}

impl Log {
    fn hear(self, news: News<'_>) {
        let line = |repo: &dyn ToString, landing| {
            landing::line(
                &if self.names_repositories { repo.to_string() } else { String::new() },
                landing,
                output::reader(),
            )
        };
        match news {
            News::Settled(repo, landing) if !self.as_json => output::deeds([line(repo, landing)]),
            News::Settled(repo, landing) | News::Moved(repo, landing) if self.is_watching => {
                self.say(&line(repo, landing))
            }
            News::Step(_, step) => self.say(step),
            _ => {}
        }
    }

    /// A single step's standard output is one line for each pull request, and nothing else.
    fn say(self, line: &str) {
        if self.is_watching && !self.as_json {
            output::deeds([line])
        } else {
            output::diagnostic(line)
        }
    }

    /// Prints the JSON, or else what was cleaned up and the total.
    pub(super) fn close(
        self,
        reports: &[MergeReport],
        answer: &impl serde::Serialize,
        savings: Option<String>,
    ) -> Exit {
        let landings = || reports.iter().map(|report| &report.landing);
        if self.as_json {
            output::json(answer).unwrap_or_else(|error| output::failure(&error.into()));
        } else if reports.is_empty() {
            output::deeds([fleet::NONE]);
        } else {
            landing::clean_up(reports).iter().for_each(output::diagnostic);
            let errors: BTreeSet<_> =
                landings().filter(|it| it.status == Status::Error).map(|it| &it.detail).collect();
            errors.into_iter().for_each(output::error);
            for Landing { number, .. } in landings().filter(|it| it.status == Status::NotUpdated) {
                output::diagnostic(format!("#{number} is behind: update it by hand"));
            }
            let savings = savings.map(|savings| format!("; {savings}")).unwrap_or_default();
            if reports.len() > 1 {
                self.say(&format!(
                    "Total: {}{savings}",
                    fleet::total(landings().map(Landing::group))
                ));
            }
        }
        landings().map(|landing| landing.status).max().map_or(Exit::OK, Exit::from)
    }
}
