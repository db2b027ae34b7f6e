//! Where a binary is running: its environment, its checkout, and the forges that it can reach.

mod checkout;
mod resolve;
mod spending;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use drover_forge::{Forge, GitHub, Gitea};
use drover_gitdrift::Checkout;
use drover_watch::Meter;

pub(crate) use self::resolve::{Pull, Site};
use self::spending::Spending;
use crate::environment::Environment;
use crate::error::Error;
use crate::locate::{ForgeKind, ForgeRemote, Hosts, Repo};
use crate::lookups::Lookups;

/// What one run of a binary knows about its surroundings. Each part is looked up on first use.
pub struct Context {
    pub(crate) environment: Environment,
    pub(crate) lookups: Lookups,
    folder: PathBuf,
    spending: Option<Arc<Spending>>,
    meter: Meter,
    hosts: OnceLock<Hosts>,
    checkout: OnceLock<Option<Checkout>>,
    remotes: OnceLock<Vec<ForgeRemote>>,
}

impl Context {
    pub(crate) fn of_this_process(verbose: bool) -> Self {
        Self {
            environment: Environment::of_this_process(),
            lookups: Lookups::default(),
            folder: std::env::current_dir().unwrap_or_else(|_| PathBuf::from(".")),
            spending: verbose.then(Arc::default),
            meter: Meter::default(),
            hosts: OnceLock::new(),
            checkout: OnceLock::new(),
            remotes: OnceLock::new(),
        }
    }

    pub(crate) fn hosts(&self) -> Result<&Hosts, Error> {
        cached(&self.hosts, || Hosts::new(&self.environment))
    }

    /// The adapter for a repository. Nothing is sent yet.
    pub(crate) fn connect(&self, repo: Repo) -> Result<Site, Error> {
        let hosts = self.hosts()?;
        let mut connection = hosts.connection(&repo.host, &self.environment)?;
        let (meter, spending) = (self.meter(), self.spending.clone());
        connection.observer = Some(Arc::new(move |exchange| {
            meter.observe(exchange);
            spending.iter().for_each(|spending| spending.log(exchange));
        }));
        let forge: Arc<dyn Forge> = match hosts.kind(&repo.host) {
            Some(ForgeKind::Gitea) => Arc::new(Gitea::new(connection, repo.name.clone())),
            _ => Arc::new(GitHub::new(connection, repo.name.clone())),
        };
        let site = Site { repo, forge };
        self.lookups.note(&site);
        Ok(site)
    }

    /// The quota spent by every connection of this run, for a poller to pace itself by.
    pub(crate) fn meter(&self) -> Meter {
        self.meter.clone()
    }

    pub(crate) fn is_verbose(&self) -> bool {
        self.spending.is_some()
    }

    pub(crate) fn report_spending(&self) {
        self.spending.iter().for_each(|spending| spending.report());
    }
}

fn cached<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    match cell.get() {
        Some(value) => Ok(value),
        None => load().map(|value| cell.get_or_init(|| value)),
    }
}
