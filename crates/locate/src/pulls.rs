//! From the user's words to a pull request.

use drover_facts::PrNumber;
use drover_gitdrift::Checkout;

use crate::error::LocateError;
use crate::locator::Locator;
use crate::reference::{PrReference, RepoReference};
use crate::remotes::ForgeRemote;
use crate::repo::{Pull, Repo, RepoClient};

impl Locator {
    /// The pull request named, or else the current branch's. `flag` names the repository.
    pub fn pull(&self, name: Option<&str>, flag: Option<&str>) -> Result<Pull, LocateError> {
        match name {
            Some(text) => self.named_pull(text.parse()?, flag, &[]),
            None => self.pull_of_current_branch(self.repo_client(flag)?),
        }
    }

    /// Where the pull request that is named is. A number or a URL needs no token.
    pub fn address(&self, name: &str, flag: Option<&str>) -> Result<(Repo, PrNumber), LocateError> {
        match name.parse()? {
            PrReference::Number(Some(repo), number) => Ok((self.place(repo)?, number)),
            PrReference::Number(None, number) => Ok((self.repo(flag)?, number)),
            branch => {
                self.named_pull(branch, flag, &[]).map(|pull| (pull.origin.repo, pull.number))
            }
        }
    }

    /// The pull requests named, each once, or else the current branch's. Those of one repository
    /// share an adapter.
    pub fn pulls(&self, names: &[String], flag: Option<&str>) -> Result<Vec<Pull>, LocateError> {
        if names.is_empty() {
            return Ok(vec![self.pull(None, flag)?]);
        }
        let (pulls, misses) = self.found_pulls(names, flag)?;
        misses.into_iter().next().map_or(Ok(pulls), Err)
    }

    /// The same, and beside them why any other name led to no pull request.
    pub(crate) fn found_pulls(
        &self,
        names: &[String],
        flag: Option<&str>,
    ) -> Result<(Vec<Pull>, Vec<LocateError>), LocateError> {
        let references = names.iter().map(|text| text.parse());
        let (mut pulls, mut misses) = (Vec::<Pull>::new(), Vec::new());
        for reference in references.collect::<Result<Vec<_>, _>>()? {
            let is_known = |pull: &Pull| {
                pulls
                    .iter()
                    .any(|it| it.number == pull.number && it.origin.repo == pull.origin.repo)
            };
            match self.named_pull(reference, flag, &pulls) {
                Ok(pull) if is_known(&pull) => {}
                Ok(pull) => pulls.push(pull),
                // The other names would fail alike, and an outage would be sat out for each.
                Err(error) if error.is_transient() || error.is_usage() => {
                    return Err(error);
                }
                Err(error) => misses.push(error),
            }
        }
        Ok((pulls, misses))
    }

    fn named_pull(
        &self,
        reference: PrReference,
        flag: Option<&str>,
        known: &[Pull],
    ) -> Result<Pull, LocateError> {
        let repo = match &reference {
            PrReference::Number(Some(repo), _) => self.place(repo.clone())?,
            _ => self.repo(flag)?,
        };
        let origin = match known.iter().find(|pull| pull.origin.repo == repo) {
            Some(pull) => pull.origin.clone(),
            None => self.connect(repo)?,
        };
        match reference {
            PrReference::Number(_, number) => Ok(Pull { origin, number }),
            PrReference::Branch { owner: Some(owner), name } => {
                find(origin, [(Some(&*owner), &*name)], &name)
            }
            PrReference::Branch { owner: None, name } => self.pull_of_branch(origin, &name),
        }
    }

    fn pull_of_current_branch(&self, origin: RepoClient) -> Result<Pull, LocateError> {
        match self.checkout()?.map(|checkout| checkout.current_branch()).transpose()?.flatten() {
            Some(branch) => self.pull_of_branch(origin, &branch),
            None => Err(LocateError::NoBranch),
        }
    }

    /// A local branch says where it was pushed; any other is looked for in the repository itself.
    fn pull_of_branch(&self, origin: RepoClient, branch: &str) -> Result<Pull, LocateError> {
        let checkout = self.checkout()?.filter(|_| self.remote_for(&origin.repo).is_some());
        let upstream = checkout.map(|checkout| checkout.upstream_of(branch)).transpose()?.flatten();
        let (remote, tracked) = upstream.map(|it| (it.remote, it.merge_ref)).unwrap_or_default();
        let pull_ref = tracked.strip_prefix("refs/pull/").and_then(|it| it.strip_suffix("/head"));
        if let Some(number) = pull_ref.and_then(|number| number.parse().ok()) {
            return Ok(Pull { origin, number });
        }

        let remotes = if checkout.is_some() { self.remotes()? } else { &[] };
        let fork_owner = |remote: &str| {
            let named = remotes.iter().find(|it| it.name == remote).map(|it| it.repo.name.clone());
            let repo = named.or_else(|| Some(RepoReference::from_address(remote)?.name))?;
            (repo != origin.repo.name).then(|| repo.owner().to_owned())
        };
        // A branch may track its base, so the tracked name counts only on a fork.
        let (tracked_fork, own_fork) = (fork_owner(&remote), fork_owner("origin"));
        let tracked = tracked.strip_prefix("refs/heads/").unwrap_or(branch);
        // With no branch of its name to track, a same-named one in the repository may be a stranger's.
        if let Some(checkout) = checkout.filter(|_| tracked != branch || remote.is_empty()) {
            let holders = holders(checkout, remotes, branch).map(fork_owner);
            let mut owners: Vec<_> = holders.collect();
            owners.sort_by_key(Option::is_none);
            if owners.first().is_some_and(Option::is_some) && tracked_fork.is_none() {
                return find(origin, owners.iter().map(|owner| (owner.as_deref(), branch)), branch);
            }
        }
        let mut places = vec![(tracked_fork.as_deref(), branch), (own_fork.as_deref(), branch)];
        if tracked_fork.is_some() && tracked_fork != own_fork {
            places.push((tracked_fork.as_deref(), tracked));
        }
        places.dedup();
        find(origin, places, branch)
    }
}

/// The remotes that a local branch was pushed to: those whose branch of that name it contains, and
/// `origin` even after a rebase.
fn holders<'a>(
    checkout: &'a Checkout,
    remotes: &'a [ForgeRemote],
    branch: &'a str,
) -> impl Iterator<Item = &'a str> {
    remotes.iter().map(|remote| remote.name.as_str()).filter(move |remote| {
        let theirs = format!("refs/remotes/{remote}/{branch}");
        let is_contained = checkout.is_ancestor(&theirs, &format!("refs/heads/{branch}"));
        is_contained.is_some_and(|is_contained| is_contained || *remote == "origin")
    })
}

/// The first pull request from any of these owners' branches.
fn find<'a>(
    origin: RepoClient,
    places: impl IntoIterator<Item = (Option<&'a str>, &'a str)>,
    branch: &str,
) -> Result<Pull, LocateError> {
    for (owner, branch) in places {
        if let Some(number) = origin.forge.find_by_branch(owner, branch)? {
            return Ok(Pull { origin, number });
        }
    }
    Err(LocateError::NoPull(origin.repo.name, branch.to_owned()))
}
