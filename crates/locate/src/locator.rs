//! The environment and the checkout, and the repositories that they lead to.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use drover_facts::PrFacts;
use drover_forge::{Connection, Forge, GitHub, Gitea, Observer};
use drover_gitdrift::{Checkout, Drift};

use crate::environment::Environment;
use crate::error::LocateError;
use crate::hosts::{ForgeKind, Hosts};
use crate::reference::RepoReference;
use crate::remotes::{ForgeRemote, forge_remotes};
use crate::repo::{Repo, RepoClient};

type OnConnect = Box<dyn Fn(&Repo, &mut Connection) + Send + Sync>;

/// What one run knows about its surroundings. Each part is looked up on first use.
pub struct Locator {
    /// The variables that it was given.
    pub environment: Environment,
    /// The folder that it works in.
    pub folder: PathBuf,
    /// Each hears of every request of the adapters that are made from now on.
    pub observers: Vec<Observer>,
    /// May change each connection before its adapter is made.
    pub on_connect: Option<OnConnect>,
    hosts: OnceLock<Hosts>,
    checkout: OnceLock<Option<Checkout>>,
    remotes: OnceLock<Vec<ForgeRemote>>,
}

impl Locator {
    /// A locator that has looked at nothing yet.
    pub fn new(environment: Environment, folder: PathBuf) -> Self {
        let (observers, hosts, checkout, remotes) = Default::default();
        Self { environment, folder, observers, on_connect: None, hosts, checkout, remotes }
    }

    /// The hosts that the user has named.
    pub fn hosts(&self) -> Result<&Hosts, LocateError> {
        cached(&self.hosts, || Hosts::new(&self.environment))
    }

    /// The repository of `--repo`, else of `GH_REPO`, else of the remotes.
    pub fn repo(&self, flag: Option<&str>) -> Result<Repo, LocateError> {
        if let Some(text) = flag {
            return self.place(text.parse()?);
        }
        if let Some(text) = self.environment.get("GH_REPO") {
            return self.place(text.parse().map_err(|it| LocateError::GhRepo(Box::new(it)))?);
        }
        self.remotes()?.first().map(|remote| remote.base.clone()).ok_or(LocateError::NoRepository)
    }

    /// The same, with its adapter.
    pub fn repo_client(&self, flag: Option<&str>) -> Result<RepoClient, LocateError> {
        self.connect(self.repo(flag)?)
    }

    /// The adapter for a repository. Nothing is sent yet.
    pub fn connect(&self, repo: Repo) -> Result<RepoClient, LocateError> {
        self.connect_within(repo, None)
    }

    /// The same, with its own limit on the time that a request and its retries may take.
    pub fn connect_within(
        &self,
        repo: Repo,
        patience: Option<Duration>,
    ) -> Result<RepoClient, LocateError> {
        let (hosts, observers) = (self.hosts()?, self.observers.clone());
        let mut connection = hosts.connection(&repo.host, &self.environment)?;
        connection.patience = patience.unwrap_or(connection.patience);
        connection.observer =
            Some(Arc::new(move |exchange| observers.iter().for_each(|observe| observe(exchange))));
        self.on_connect.iter().for_each(|change| change(&repo, &mut connection));
        let forge: Arc<dyn Forge> = match hosts.kind(&repo.host) {
            Some(ForgeKind::Gitea) => Arc::new(Gitea::new(connection, repo.name.clone())),
            _ => Arc::new(GitHub::new(connection, repo.name.clone())),
        };
        Ok(RepoClient { repo, forge })
    }

    /// The checkout that holds the folder, if one does.
    pub fn checkout(&self) -> Result<Option<&Checkout>, LocateError> {
        cached(&self.checkout, || Ok(Checkout::discover(&self.folder)?)).map(Option::as_ref)
    }

    /// The top of this working tree, or the current folder outside one.
    pub fn project_root(&self) -> &Path {
        self.checkout().ok().flatten().map_or(&self.folder, Checkout::root)
    }

    /// The top of the main checkout, or the current folder outside one.
    pub fn main_root(&self) -> &Path {
        self.checkout().ok().flatten().map_or(&self.folder, Checkout::main_root)
    }

    /// The remotes that lead to a forge, the one for pull requests first.
    pub fn remotes(&self) -> Result<&[ForgeRemote], LocateError> {
        let load = || match self.checkout()? {
            Some(checkout) => Ok(forge_remotes(&checkout.remotes()?, self.hosts()?)),
            None => Ok(Vec::new()),
        };
        cached(&self.remotes, load).map(Vec::as_slice)
    }

    /// The remote that mirrors `repo`. Where none names any forge, it can only be `origin`.
    pub fn remote_for(&self, repo: &Repo) -> Option<&str> {
        let (remotes, hosts) = (self.remotes().ok()?, self.hosts().ok()?);
        let is_anonymous = remotes.iter().all(|remote| hosts.kind(&remote.repo.host).is_none());
        let mirror = remotes.iter().find(|remote| remote.repo == *repo);
        mirror.map(|remote| remote.name.as_str()).or(is_anonymous.then_some("origin"))
    }

    /// How far a pull request had drifted from its base at the last fetch.
    pub fn local_drift(&self, repo: &Repo, facts: &PrFacts) -> Option<Drift> {
        let (checkout, remote) = (self.checkout().ok()??, self.remote_for(repo)?);
        let tracking = |branch: &str| format!("refs/remotes/{remote}/{branch}");
        // A fork's branch is not on this remote, though another of the same name may be.
        let head = match facts.is_fork {
            true => facts.head_sha.as_ref()?.to_string(),
            false => tracking(&facts.head_ref),
        };
        checkout.drift(&tracking(&facts.base_ref), &head)
    }

    pub(crate) fn place(&self, reference: RepoReference) -> Result<Repo, LocateError> {
        let hosts = self.hosts()?;
        let host = match &reference.host {
            Some(host) => hosts.canonical(host, reference.is_ssh),
            None => {
                let remote = self.remotes().ok().and_then(<[_]>::first);
                hosts.implied(remote.map(|remote| remote.repo.host.as_str())).to_owned()
            }
        };
        Ok(Repo { host, name: reference.name })
    }
}

fn cached<T>(
    cell: &OnceLock<T>,
    load: impl FnOnce() -> Result<T, LocateError>,
) -> Result<&T, LocateError> {
    match cell.get() {
        Some(value) => Ok(value),
        None => load().map(|value| cell.get_or_init(|| value)),
    }
}
