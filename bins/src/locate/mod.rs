//! Works out which pull request, repository, host and token the user means.

mod credentials;
mod hosts;
mod reference;
mod remotes;

use std::fmt;

use drover_forge::RepoName;

pub(crate) use self::hosts::{ForgeKind, Hosts};
pub(crate) use self::reference::{PrReference, RepoReference};
pub(crate) use self::remotes::{ForgeRemote, forge_remotes};

/// A repository on a host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Repo {
    /// In lower case, with its port if it has one.
    pub(crate) host: String,
    pub(crate) name: RepoName,
}

impl fmt::Display for Repo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.host, self.name)
    }
}
