//! `pr-ship`.

mod answer;
mod merged;

use std::path::PathBuf;

use drover_facts::{PrFacts, PrState};
use drover_forge::{Forge, ForgeError, NewPull, Scope};
use drover_worktree::Git;
use drover_worktree::ship::{ShipError, ShipPlan, ShipRequest};

pub(crate) use self::answer::Shipped;
use crate::cli::{Command, Common, RepoFlag};
use crate::context::{Context, Site};
use crate::error::Error;
use crate::exit::Exit;
use crate::{input, output};

/// Commit what is staged or named on a branch, push it, and open its pull request
#[derive(Debug, clap::Parser)]
#[command(name = "pr-ship", version, after_help = AFTER_HELP)]
pub struct Args {
    /// Files and folders to commit, besides what is staged
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Commit every change, new files included
    #[arg(short, long, conflicts_with = "paths")]
    all: bool,
    /// The commit's message; by default the title
    #[arg(short, long, value_name = "TEXT")]
    message: Option<String>,
    /// The pull request's title; by default the subject of its first commit
    #[arg(short, long, value_name = "TEXT")]
    title: Option<String>,
    /// Its description; by default taken from its commits
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Read the description from a file, or from stdin as -
    #[arg(short = 'F', long, value_name = "PATH", conflicts_with = "body")]
    body_file: Option<PathBuf>,
    /// Open it as a draft
    #[arg(short, long)]
    draft: bool,
    /// The branch to merge into; by default the repository's default branch
    #[arg(short = 'B', long, value_name = "BRANCH")]
    base: Option<String>,
    /// The branch to cut; by default one named after the first commit
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// The remote to push to; by default origin if that is a fork, else the repository's
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
On the default branch it cuts a new one first. A change that is neither staged nor named stops it.
Running it again repeats nothing, and finds the pull request that exists.

Example:
  pr-ship src/login.rs -m 'Reject expired sessions'

Exit codes:
  0  the pull request exists
  1  error
  2  bad usage";

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let shipped = self.ship(context)?;
        if self.common.json { output::json(&shipped) } else { output::lines(shipped.lines()) }?;
        Ok(Exit::OK)
    }
}

impl Args {
    pub(crate) fn ship(&self, context: &Context) -> Result<Shipped, Error> {
        if context.checkout()?.is_none() {
            return Err(Error::Failed("this is no git checkout; run it in a clone".to_owned()));
        }
        let body = self.description()?;
        let site = context.site(self.repo.repo.as_deref())?;
        let (forge, git) = (&*site.forge, Git::new("."));
        match forge.viewer() {
            // An app's token is valid, and has no account to show.
            Ok(_) | Err(ForgeError::Forbidden(_)) => {}
            Err(error) => return Err(error.into()),
        }
        let (request, fork_owner) = self.request(context, &site)?;
        let failed = |error: ShipError| Error::Failed(error.to_string());
        let plan = ShipPlan::new(&git, &request).map_err(failed)?;
        let (subject, summary) = describe(&plan.messages);
        let pull = NewPull {
            fork_owner,
            branch: plan.branch.clone(),
            base: request.base.clone(),
            title: self.title.clone().filter(|title| !title.trim().is_empty()).unwrap_or(subject),
            body: body.unwrap_or(summary),
            draft: self.draft,
        };
        let latest = latest(forge, &pull)?;
        let mut shipped = Shipped {
            title: pull.title.clone(),
            branch: pull.branch.clone(),
            base: pull.base.clone(),
            head_sha: plan.head.clone(),
            dry_run: self.dry_run,
            ..Shipped::default()
        };
        if let Some(merged) = latest.as_ref().filter(|facts| facts.state == PrState::Merged)
            && merged::has_landed(&git, &request, &plan, merged)?
        {
            return Ok(shipped.about(merged));
        }
        let open = latest.filter(|facts| facts.state == PrState::Open);
        if open.is_none() && plan.messages.is_empty() {
            let reason = format!("there is nothing to ship: {} has all of this", pull.base);
            return Err(Error::Failed(reason));
        }
        (shipped.created_branch, shipped.rewound_base) = (plan.cuts_branch, plan.rewinds.is_some());
        (shipped.committed, shipped.pushed) = (plan.files.clone(), plan.pushes);
        shipped.opened = open.is_none();
        if !self.dry_run {
            shipped.head_sha = plan.apply(&git).map_err(failed)?;
        }
        Ok(match open {
            Some(facts) => shipped.about(&facts),
            None if self.dry_run => shipped,
            None => shipped.about(&open_pull(forge, &pull)?),
        })
    }

    fn description(&self) -> Result<Option<String>, Error> {
        let Some(path) = &self.body_file else { return Ok(self.body.clone()) };
        input::text(path).map(Some).map_err(|error| {
            Error::Failed(format!("cannot read the description from {}: {error}", path.display()))
        })
    }

    /// What to ask of git, and the owner of the fork that is pushed to, if one is.
    fn request(
        &self,
        context: &Context,
        site: &Site,
    ) -> Result<(ShipRequest, Option<String>), Error> {
        let base_remote = context.remote_for(&site.repo).ok_or_else(|| {
            Error::Failed(format!("no remote leads to {}; add one with git remote add", site.repo))
        })?;
        let name = self.remote.as_deref().unwrap_or("origin");
        let remote = context.remotes()?.iter().find(|remote| remote.name == name);
        let fork = remote.filter(|it| it.repo.host == site.repo.host && it.repo != site.repo);
        let push_remote = if self.remote.is_some() || fork.is_some() { name } else { base_remote };
        let default_branch = site.forge.default_branch()?;
        let request = ShipRequest {
            paths: self.paths.clone(),
            all: self.all,
            message: self.message.clone().or_else(|| self.title.clone()),
            branch: self.branch.clone(),
            base: self.base.clone().unwrap_or_else(|| default_branch.clone()),
            default_branch,
            base_remote: base_remote.to_owned(),
            push_remote: push_remote.to_owned(),
        };
        Ok((request, fork.map(|fork| fork.repo.name.owner().to_owned())))
    }
}

/// A title and a description: a lone commit's own, or else a list of the subjects.
fn describe(messages: &[String]) -> (String, String) {
    let parts = messages.iter().map(|it| it.trim().split_once('\n').unwrap_or((it.trim(), "")));
    let parts: Vec<_> = parts.collect();
    let body = match parts.as_slice() {
        [(_, body)] => body.trim().to_owned(),
        parts => parts.iter().map(|(subject, _)| format!("- {subject}\n")).collect(),
    };
    (parts.first().map(|(subject, _)| subject.trim().to_owned()).unwrap_or_default(), body)
}

fn latest(forge: &dyn Forge, pull: &NewPull) -> Result<Option<PrFacts>, ForgeError> {
    let number = forge.find_by_branch(pull.fork_owner.as_deref(), &pull.branch)?;
    number.map(|number| forge.pull_request(number, Scope::Conversation)).transpose()
}

/// A reply may be lost, or another run may get there first, so a failure is looked into.
fn open_pull(forge: &dyn Forge, pull: &NewPull) -> Result<PrFacts, Error> {
    let mut attempts_left = 3;
    loop {
        let error = match forge.open_pull(pull) {
            Ok(number) => return Ok(forge.pull_request(number, Scope::Conversation)?),
            Err(error) => error,
        };
        attempts_left -= 1;
        match latest(forge, pull) {
            Ok(Some(facts)) if facts.state == PrState::Open => return Ok(facts),
            // A forge rejects a second pull request from the branch, so this cannot make two.
            Ok(_) if error.may_have_landed() && attempts_left > 0 => {}
            _ => {
                let state = format!("{} is pushed, but has no pull request yet", pull.branch);
                return Err(Error::Failed(format!("{state}: {error}")));
            }
        }
    }
}
