//! The Gitea adapter, which also speaks to Forgejo.
//!
//! Gitea has no rollups, so one pull request is pieced together from several REST resources, and
//! its threads, review decision and conflicts are derived here.

mod access;
mod activity;
mod answering;
mod branches;
mod changes;
mod ci;
mod claim;
mod commits;
mod diff;
mod kept;
mod landing;
mod listing;
mod mergeability;
mod opening;
mod paging;
mod people;
mod probe;
mod refusals;
mod reviews;
mod run_search;
mod signs;
mod snapshot;
mod squash;
mod stack;
mod statuses;
mod threads;
mod timeline;
mod wire;
mod writes;

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use drover_facts::{Actor, PrNumber, Sha};
use serde::de::DeserializeOwned;
use url::Url;

use self::kept::Kept;
use crate::http::{Http, Request};
use crate::{Connection, ForgeError, RepoName};

/// How many requests of one kind go at once. A Gitea is often a small machine.
const WORKERS: usize = 4;

/// One repository on a Gitea or Forgejo server.
pub struct Gitea {
    http: Http,
    repo: RepoName,
    /// The token's account, or the lasting reason why it cannot be read.
    viewer: OnceLock<Result<Actor, ForgeError>>,
    /// Whether the server is Gitea 1.26 or later.
    is_recent: OnceLock<bool>,
    /// The ids of the runs that had to be searched for, by the number in their links.
    run_ids: Mutex<HashMap<u64, Option<u64>>>,
    /// How many commits the first has that the second lacks.
    counts: Kept<(Sha, Sha), Option<u32>>,
    /// The policy at each commit.
    policies: Kept<Sha, Option<String>>,
}

impl Gitea {
    /// Binds to `repo`, sending nothing yet. The connection's `api_url` ends in `/api/v1`.
    pub fn new(connection: Connection, repo: RepoName) -> Self {
        Self {
            http: Http::new(connection),
            repo,
            viewer: OnceLock::new(),
            is_recent: OnceLock::new(),
            run_ids: Mutex::default(),
            counts: Kept::default(),
            policies: Kept::default(),
        }
    }

    /// The address of a resource under the repository. A part may be a name with slashes.
    fn url(&self, parts: &[&str]) -> Url {
        let repository = ["repos", self.repo.owner(), self.repo.name()];
        self.http.url(repository.into_iter().chain(parts.iter().flat_map(|part| part.split('/'))))
    }

    fn get(&self, parts: &[&str]) -> Request {
        Request::get(self.url(parts))
    }

    /// Reads a resource that has no good reason to be absent.
    fn read<T: DeserializeOwned>(&self, request: &Request) -> Result<T, ForgeError> {
        self.http.fetch(request)?.ok_or_else(|| self.absent(request))
    }

    /// Whether the API can resolve threads and re-run jobs, as it can from Gitea 1.26.
    fn is_recent(&self) -> Result<bool, ForgeError> {
        if let Some(known) = self.is_recent.get() {
            return Ok(*known);
        }
        let server =
            match self.http.fetch::<wire::Server>(&Request::get(self.http.url(["version"]))) {
                Err(error) if error.is_transient() => return Err(error),
                found => found.ok().flatten(),
            };
        let release = server.and_then(|server| server.gitea_release());
        Ok(*self.is_recent.get_or_init(|| release >= Some((1, 26))))
    }

    fn repository(&self) -> Result<wire::Repository, ForgeError> {
        let repository = self.http.fetch(&self.get(&[]))?;
        repository.ok_or_else(|| ForgeError::NoRepository(self.repo.to_string()))
    }

    fn pull(&self, number: PrNumber) -> Result<wire::Pull, ForgeError> {
        let pull = self.http.fetch(&self.get(&["pulls", &number.to_string()]))?;
        pull.ok_or_else(|| self.no_pull(number))
    }

    /// A 404 does not say whether it is the repository that is missing, so this asks.
    fn no_pull(&self, number: PrNumber) -> ForgeError {
        let no_pull = || ForgeError::NoPullRequest(self.repo.to_string(), number);
        self.repository().err().unwrap_or_else(no_pull)
    }

    fn absent(&self, request: &Request) -> ForgeError {
        let (path, name) = (request.url.path(), &self.repo);
        match self.repository() {
            Err(error) => error,
            Ok(it) if it.empty => {
                ForgeError::Unusable(format!("{name} has no commits; push its default branch"))
            }
            Ok(it) if it.has_pull_requests == Some(false) => ForgeError::Unusable(format!(
                "{name} has pull requests turned off; turn them on in its settings"
            )),
            Ok(_) => ForgeError::Rejected(format!("{path} was not found (HTTP 404)")),
        }
    }
}

crate::adapter::impl_forge!(Gitea);
