//! `pr-ship`.

mod answer;
mod merged;

use std::path::PathBuf;

use drover_facts::{PrFacts, PrState, SystemClock};
use drover_forge::{Forge, ForgeError, NewPull, Scope, open_pull_once};
use drover_gate::{Gate, Lasting};
use drover_journal::{Entry, EntryKind};
use drover_locate::{Locator, RepoClient};
use drover_worktree::Git;
use drover_worktree::ship::{ShipPlan, ShipRequest};

pub use self::answer::ShipAnswer;
use crate::client::Client;
use crate::error::Error;

/// What to ship. Each field is the flag of `pr-ship` that has its name.
#[derive(Debug, Clone, Default)]
#[expect(missing_docs, reason = "the flags' help says it")]
pub struct ShipOptions {
    pub paths: Vec<PathBuf>,
    pub all: bool,
    pub message: Option<String>,
    pub title: Option<String>,
    pub body: Option<String>,
    pub draft: bool,
    pub base: Option<String>,
    pub branch: Option<String>,
    pub remote: Option<String>,
    pub repo: Option<String>,
    pub dry_run: bool,
}

impl Client {
    /// Commits on a branch, pushes it and opens its pull request. A second call repeats nothing.
    pub fn ship(&self, options: &ShipOptions) -> Result<ShipAnswer, Error> {
        if self.locator.checkout()?.is_none() {
            return Err(Error::NoCheckout);
        }
        let origin = self.locator.repo_client(options.repo.as_deref())?;
        let entry = |kind, detail| Entry { kind, detail, ..Entry::default() };
        let shipped = self.ship_to(&origin, options).inspect_err(|error| {
            if !options.dry_run {
                self.record(&origin.repo, entry(EntryKind::Refusal, error.to_string()));
            }
        })?;
        if !options.dry_run && (shipped.pushed || shipped.opened) {
            let (head_sha, title) =
                (Some(shipped.head_sha.as_str().into()), Some(shipped.title.clone()));
            let shipping = entry(EntryKind::Step, shipped.lines().join("; "));
            self.record(
                &origin.repo,
                Entry { number: shipped.number, head_sha, title, ..shipping },
            );
        }
        Ok(shipped)
    }

    fn ship_to(&self, origin: &RepoClient, options: &ShipOptions) -> Result<ShipAnswer, Error> {
        let (forge, git) = (&*origin.forge, Git::new(&self.locator.folder));
        match forge.viewer() {
            // An app's token is valid, and has no account to show.
            Ok(_) | Err(ForgeError::Forbidden(_)) => {}
            Err(error) => return Err(error.into()),
        }
        let gate = self.gate(origin)?;
        let (request, fork) = options.request(&self.locator, origin)?;
        let plan = ShipPlan::new(&git, &request, &|branch| lasts(&gate, branch))?;
        let (subject, summary) = describe(&plan.messages);
        let pull = NewPull {
            fork_owner: fork.as_ref().map(|fork| fork.owner().to_owned()),
            fork_name: fork.as_ref().map(|fork| fork.name().to_owned()),
            branch: plan.branch.clone(),
            base: plan.base.clone(),
            title: options
                .title
                .clone()
                .filter(|title| !title.trim().is_empty())
                .unwrap_or(subject),
            body: options.body.clone().unwrap_or(summary),
            draft: options.draft,
        };
        let latest = latest(forge, &pull)?;
        let mut shipped = ShipAnswer {
            title: pull.title.clone(),
            branch: pull.branch.clone(),
            base: pull.base.clone(),
            head_sha: plan.head.clone(),
            dry_run: options.dry_run,
            ..ShipAnswer::default()
        };
        if let Some(merged) = latest.as_ref().filter(|facts| facts.state == PrState::Merged)
            && merged::has_landed(&git, &request, &plan, merged)?
        {
            return Ok(shipped.about(merged));
        }
        let open = latest.filter(|facts| facts.state == PrState::Open);
        if open.is_none() && plan.messages.is_empty() {
            return Err(Error::NothingToShip(pull.base));
        }
        (shipped.created_branch, shipped.rewound_base) = (plan.cuts_branch, plan.rewinds.is_some());
        (shipped.committed, shipped.pushed) = (plan.files.clone(), plan.pushes);
        shipped.opened = open.is_none();
        if !options.dry_run {
            if plan.pushes {
                let detail = format!("push the branch {}", plan.branch);
                self.record(
                    &origin.repo,
                    Entry { kind: EntryKind::Write, detail, ..Entry::default() },
                );
            }
            shipped.head_sha = plan.apply(&git)?;
        }
        Ok(match open {
            Some(facts) => shipped.about(&facts),
            None if options.dry_run => shipped,
            None => shipped.about(&open_pull(forge, &pull)?),
        })
    }
}

impl ShipOptions {
    /// What to ask of git, and the owner of the fork that is pushed to, if one is.
    fn request(
        &self,
        locator: &Locator,
        origin: &RepoClient,
    ) -> Result<(ShipRequest, Option<drover_forge::RepoName>), Error> {
        let base_remote =
            locator.remote_for(&origin.repo).ok_or_else(|| Error::NoRemote(origin.repo.clone()))?;
        let name = self.remote.as_deref().unwrap_or("origin");
        let remote = locator.remotes()?.iter().find(|remote| remote.name == name);
        let fork = remote.filter(|it| it.repo.host == origin.repo.host && it.repo != origin.repo);
        let push_remote = if self.remote.is_some() || fork.is_some() { name } else { base_remote };
        let request = ShipRequest {
            paths: self.paths.clone(),
            all: self.all,
            message: self.message.clone().or_else(|| self.title.clone()),
            branch: self.branch.clone(),
            base: self.base.clone(),
            default_branch: origin.forge.default_branch()?,
            base_remote: base_remote.to_owned(),
            push_remote: push_remote.to_owned(),
        };
        Ok((request, fork.map(|fork| fork.repo.name.clone())))
    }
}

/// While the policy cannot be read the usual names stand in for it, or its mend could not be shipped.
fn lasts(gate: &Gate<'_>, name: &str) -> bool {
    match gate.lasts(name) {
        Some(Lasting::Unread(_)) => {
            let branch = gate.forge().branch(name);
            Lasting::of(name, branch.as_ref().map(Option::as_ref), Ok(&Default::default()))
                .is_some()
        }
        known => known.is_some(),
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

fn open_pull(forge: &dyn Forge, pull: &NewPull) -> Result<PrFacts, Error> {
    let opened = open_pull_once(forge, &SystemClock, pull);
    let number = opened.map_err(|error| Error::NotOpened(pull.branch.clone(), error))?;
    Ok(forge.pull_request(number, Scope::Conversation)?)
}
