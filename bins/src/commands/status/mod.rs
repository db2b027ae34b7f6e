//! `pr-status`.

mod view;

use drover_classify::{Code, Needs, Readiness};
use drover_facts::{PrFacts, build};
use drover_forge::PrSummary;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::{Command, Common};
use crate::context::Context;
use crate::error::Error;
use crate::exit::Exit;
use crate::fleet::{Group, Selection};
use crate::gate::GateFlags;
use crate::output::{self, Progress, Terminal};

/// Say for many pull requests at once whether each may merge, and who must act
#[derive(Debug, clap::Parser)]
#[command(name = "pr-status", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
A terminal gets a table. A pipe gets a line for each pull request, with tabs between
owner/repo#number, its state, its blockers and its title.

Example:
  pr-status --author @me -R acme/widgets -R acme/gadgets

Exit codes:
  0   no checks are running
  11  some checks are still running, or a read should be tried again
  1   error; whatever could be read is still printed
  2   bad usage";

/// The answers, and whether anything went wrong on the way to them.
#[derive(Default, Serialize, JsonSchema)]
struct Survey {
    prs: Vec<Readiness>,
    #[serde(skip)]
    errors: Vec<Error>,
}

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let terminal = Terminal::detect(&context.environment);
        let progress = Progress::new(terminal.is_some() && !context.is_verbose());
        progress.show("Listing pull requests…");
        let mut survey = Survey::default();
        let mut groups = Vec::new();
        let mut is_listed = true;
        for group in self.selection.groups(context)? {
            is_listed &=
                group.map(|it| groups.push(it)).map_err(|it| survey.errors.push(it)).is_ok();
        }
        let total: usize = groups.iter().map(|group| group.pulls.len()).sum();
        for group in &groups {
            self.read(context, group, &mut survey, |done| {
                progress.show(&format!("Read {done} of {total} pull requests…"));
            });
        }
        drop(progress);

        let mut messages: Vec<_> = survey.errors.iter().map(Error::to_string).collect();
        messages.sort();
        messages.dedup();
        messages.iter().for_each(output::error);
        match terminal {
            _ if groups.is_empty() => Ok(()),
            _ if self.common.json => output::json(&survey),
            Some(terminal) => output::verbatim(&view::table(terminal, &survey.prs)),
            None => output::verbatim(&view::plain(&survey.prs)),
        }?;
        Ok(if is_listed { survey.exit() } else { Exit::ERROR })
    }
}

impl Args {
    fn read(&self, context: &Context, group: &Group, survey: &mut Survey, tick: impl Fn(usize)) {
        let first = survey.prs.len();
        tick(first);
        group.site.forge.read_each(&group.pulls, &mut |number, facts| {
            let answer =
                facts.map_err(Error::from).and_then(|it| self.gate.assess(context, &it, None));
            survey.prs.push(answer.unwrap_or_else(|error| {
                let listed = group.pulls.iter().find(|pull| pull.number == number).cloned();
                let PrSummary { title, url, .. } = listed.unwrap_or_default();
                let mut known = build!(PrFacts { number, title, url });
                known.repository.name_with_owner = group.site.repo.name.to_string();
                let answer = Readiness::unreadable(&known, &error.to_string(), error.may_pass());
                survey.errors.push(error);
                answer
            }));
            tick(survey.prs.len());
        });
        survey.prs[first..].sort_by_key(|answer| answer.number);
    }
}

impl Survey {
    fn exit(&self) -> Exit {
        let mut blockers = self.prs.iter().flat_map(|answer| &answer.blockers);
        let is_running =
            blockers.any(|it| it.code == Code::ChecksPending && it.needs == Needs::Wait);
        if self.errors.iter().any(|error| !error.may_pass()) {
            Exit::ERROR
        } else if is_running || !self.errors.is_empty() {
            Exit::WAIT
        } else {
            Exit::OK
        }
    }
}
