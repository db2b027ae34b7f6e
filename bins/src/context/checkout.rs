//! The checkout that a binary is run in.

use std::path::Path;

use drover_facts::PrFacts;
use drover_gitdrift::{Checkout, Drift};

use super::{Context, cached};
use crate::error::Error;
use crate::locate::{ForgeRemote, Repo, forge_remotes};

impl Context {
    pub(crate) fn checkout(&self) -> Result<Option<&Checkout>, Error> {
        cached(&self.checkout, || Ok(Checkout::discover(&self.folder)?)).map(Option::as_ref)
    }

    /// The top of this working tree, or the current folder outside one.
    pub(crate) fn project_root(&self) -> &Path {
        self.checkout().ok().flatten().map_or(&self.folder, Checkout::root)
    }

    /// The top of the main checkout, or the current folder outside one.
    pub(crate) fn main_root(&self) -> &Path {
        self.checkout().ok().flatten().map_or(&self.folder, Checkout::main_root)
    }

    /// The remotes that lead to a forge, the one for pull requests first.
    pub(crate) fn remotes(&self) -> Result<&[ForgeRemote], Error> {
        let load = || match self.checkout()? {
            Some(checkout) => Ok(forge_remotes(&checkout.remotes()?, self.hosts()?)),
            None => Ok(Vec::new()),
        };
        cached(&self.remotes, load).map(Vec::as_slice)
    }

    /// The remote that mirrors `repo`. Where none names any forge, it can only be `origin`.
    pub(crate) fn remote_for(&self, repo: &Repo) -> Option<&str> {
        let (remotes, hosts) = (self.remotes().ok()?, self.hosts().ok()?);
        let is_anonymous = remotes.iter().all(|remote| hosts.kind(&remote.repo.host).is_none());
        let mirror = remotes.iter().find(|remote| remote.repo == *repo);
        mirror.map(|remote| remote.name.as_str()).or(is_anonymous.then_some("origin"))
    }

    /// How far a pull request had drifted from its base at the last fetch.
    pub(crate) fn local_drift(&self, repo: &Repo, facts: &PrFacts) -> Option<Drift> {
        let (checkout, remote) = (self.checkout().ok()??, self.remote_for(repo)?);
        let tracking = |branch: &str| format!("refs/remotes/{remote}/{branch}");
        // A fork's branch is not on this remote, though another of the same name may be.
        let head = match facts.is_fork {
            true => facts.head_sha.as_ref()?.to_string(),
            false => tracking(&facts.head_ref),
        };
        checkout.drift(&tracking(&facts.base_ref), &head)
    }
}
