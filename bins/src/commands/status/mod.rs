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

/// The readiness of each pull request.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Survey {
    prs: Vec<Readiness>,
    #[serde(skip)]
    errors: Vec<Error>,
    #[serde(skip)]
    repositories_listed: usize,
    #[serde(skip)]
    lacks_a_repository: bool,
}

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let terminal = Terminal::detect(&context.environment);
        let progress = Progress::new(terminal.is_some() && !context.is_verbose());
        let survey = survey(context, &self.selection, &self.gate, &|text| progress.show(text))?;
        drop(progress);

        survey.messages().iter().for_each(output::error);
        match terminal {
            _ if survey.repositories_listed == 0 => Ok(()),
            _ if self.common.json => output::json(&survey),
            Some(terminal) => output::verbatim(&view::table(terminal, &survey.prs)),
            None => output::verbatim(&view::plain(&survey.prs)),
        }?;
        Ok(survey.exit())
    }
}

/// Judges every chosen pull request that can be read, and tells `progress` how far it has come.
pub(crate) fn survey(
    context: &Context,
    selection: &Selection,
    gate: &GateFlags,
    progress: &dyn Fn(&str),
) -> Result<Survey, Error> {
    progress("Listing pull requests…");
    let (mut survey, mut groups) = (Survey::default(), Vec::new());
    for group in selection.groups(context)? {
        match group {
            Ok(group) => groups.push(group),
            Err(error) => survey.errors.push(error),
        }
    }
    survey.repositories_listed = groups.len();
    survey.lacks_a_repository = !survey.errors.is_empty();
    let total: usize = groups.iter().map(|group| group.pulls.len()).sum();
    for group in &groups {
        survey.read(context, gate, group, |done| {
            progress(&format!("Read {done} of {total} pull requests…"));
        });
    }
    Ok(survey)
}

impl Survey {
    fn read(&mut self, context: &Context, gate: &GateFlags, group: &Group, tick: impl Fn(usize)) {
        let first = self.prs.len();
        tick(first);
        group.site.forge.read_each(&group.pulls, &mut |number, facts| {
            let answer = facts.map_err(Error::from).and_then(|it| gate.assess(context, &it, None));
            self.prs.push(answer.unwrap_or_else(|error| {
                let listed = group.pulls.iter().find(|pull| pull.number == number).cloned();
                let PrSummary { title, url, .. } = listed.unwrap_or_default();
                let mut known = build!(PrFacts { number, title, url });
                known.repository.name_with_owner = group.site.repo.name.to_string();
                let answer =
                    Readiness::unreadable(&known, &error.to_string(), error.is_transient());
                self.errors.push(error);
                answer
            }));
            tick(self.prs.len());
        });
        self.prs[first..].sort_by_key(|answer| answer.number);
    }

    /// What went wrong, each thing once.
    pub(crate) fn messages(&self) -> Vec<String> {
        let mut messages: Vec<_> = self.errors.iter().map(Error::to_string).collect();
        messages.sort();
        messages.dedup();
        messages
    }

    pub(crate) fn exit(&self) -> Exit {
        let mut blockers = self.prs.iter().flat_map(|answer| &answer.blockers);
        let is_running =
            blockers.any(|it| it.code == Code::ChecksPending && it.needs == Needs::Wait);
        if self.lacks_a_repository || self.errors.iter().any(|error| !error.is_transient()) {
            Exit::ERROR
        } else if is_running || !self.errors.is_empty() {
            Exit::WAIT
        } else {
            Exit::OK
        }
    }
}
