//! What a name leads to.

use std::fmt;
use std::sync::Arc;

use drover_facts::{PrFacts, PrNumber};
use drover_forge::{Forge, ForgeError, RepoName, Scope};

/// A repository on a host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repo {
    /// In lower case, with its port if it has one.
    pub host: String,
    /// Its owner and name.
    pub name: RepoName,
}

/// A repository and its adapter.
#[derive(Clone)]
pub struct RepoClient {
    /// The repository.
    pub repo: Repo,
    /// The adapter, with the host's token.
    pub forge: Arc<dyn Forge>,
}

/// One pull request.
#[derive(Clone)]
pub struct Pull {
    /// Its repository.
    pub origin: RepoClient,
    /// Its number.
    pub number: PrNumber,
}

impl Pull {
    /// Its facts, unjudged.
    pub fn read(&self, scope: Scope) -> Result<PrFacts, ForgeError> {
        self.origin.forge.pull_request(self.number, scope)
    }
}

impl fmt::Display for Repo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.host, self.name)
    }
}
