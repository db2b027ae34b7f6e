//! From the user's words to a repository and a pull request.

use std::sync::Arc;

use drover_facts::{PrFacts, PrNumber};
use drover_forge::{Forge, Scope};
use drover_gitdrift::Checkout;

use super::Context;
use crate::cli::PrArgument;
use crate::error::Error;
use crate::locate::{ForgeRemote, PrReference, Repo, RepoReference};

/// A repository and its adapter.
#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) repo: Repo,
    pub(crate) forge: Arc<dyn Forge>,
}

/// One pull request on a site.
#[derive(Clone)]
pub(crate) struct Pull {
    pub(crate) site: Site,
    pub(crate) number: PrNumber,
}

impl Pull {
    pub(crate) fn read(&self, scope: Scope) -> Result<PrFacts, Error> {
        Ok(self.site.forge.pull_request(self.number, scope)?)
    }
}

impl Context {
    /// The repository of `--repo`, else of `GH_REPO`, else of the remotes.
    pub(crate) fn repo(&self, flag: Option<&str>) -> Result<Repo, Error> {
        if let Some(text) = flag {
            return self.place(text.parse().map_err(Error::Usage)?);
        }
        if let Some(text) = self.environment.get("GH_REPO") {
            return self.place(text.parse().map_err(|it| Error::Failed(format!("GH_REPO: {it}")))?);
        }
        self.remotes()?.first().map(|remote| remote.base.clone()).ok_or_else(|| {
            let cure = "run this in a clone of it, pass --repo OWNER/REPO, or set GH_REPO";
            Error::Failed(format!("no repository is named; {cure}"))
        })
    }

    /// Whether a bare number here would mean another repository's pull request than this one.
    pub(crate) fn is_elsewhere(&self, facts: &PrFacts) -> bool {
        let name = &facts.repository.name_with_owner;
        let is_usual = |repo: Repo| repo.name.to_string().eq_ignore_ascii_case(name);
        !name.is_empty() && !self.repo(None).is_ok_and(is_usual)
    }

    pub(crate) fn site(&self, flag: Option<&str>) -> Result<Site, Error> {
        self.connect(self.repo(flag)?)
    }

    pub(crate) fn pull(&self, argument: &PrArgument) -> Result<Pull, Error> {
        let flag = argument.repo.repo.as_deref();
        match &argument.pr {
            Some(text) => self.named_pull(text.parse().map_err(Error::Usage)?, flag, &[]),
            None => self.pull_of_current_branch(self.site(flag)?),
        }
    }

    /// The pull requests named, each once. Those of one repository share an adapter.
    pub(crate) fn pulls(&self, names: &[String], flag: Option<&str>) -> Result<Vec<Pull>, Error> {
        let (pulls, misses) = self.found_pulls(names, flag)?;
        misses.into_iter().next().map_or(Ok(pulls), Err)
    }

    /// The same, and beside them why any other name led to no pull request.
    pub(crate) fn found_pulls(
        &self,
        names: &[String],
        flag: Option<&str>,
    ) -> Result<(Vec<Pull>, Vec<Error>), Error> {
        let references = names.iter().map(|text| text.parse().map_err(Error::Usage));
        let (mut pulls, mut misses) = (Vec::<Pull>::new(), Vec::new());
        for reference in references.collect::<Result<Vec<_>, _>>()? {
            let is_known = |pull: &Pull| {
                pulls.iter().any(|it| it.number == pull.number && it.site.repo == pull.site.repo)
            };
            match self.named_pull(reference, flag, &pulls) {
                Ok(pull) if is_known(&pull) => {}
                Ok(pull) => pulls.push(pull),
                // The other names would fail alike, and an outage would be sat out for each.
                Err(error) if error.is_transient() || matches!(error, Error::Usage(_)) => {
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
    ) -> Result<Pull, Error> {
        let repo = match &reference {
            PrReference::Number(Some(repo), _) => self.place(repo.clone())?,
            _ => self.repo(flag)?,
        };
        let site = match known.iter().find(|pull| pull.site.repo == repo) {
            Some(pull) => pull.site.clone(),
            None => self.connect(repo)?,
        };
        match reference {
            PrReference::Number(_, number) => Ok(Pull { site, number }),
            PrReference::Branch { owner: Some(owner), name } => {
                find(site, [(Some(&*owner), &*name)], &name)
            }
            PrReference::Branch { owner: None, name } => self.pull_of_branch(site, &name),
        }
    }

    fn pull_of_current_branch(&self, site: Site) -> Result<Pull, Error> {
        match self.checkout()?.map(|checkout| checkout.current_branch()).transpose()?.flatten() {
            Some(branch) => self.pull_of_branch(site, &branch),
            None => Err(Error::Failed(
                "no branch is checked out here; name the pull request".to_owned(),
            )),
        }
    }

    /// A local branch says where it was pushed; any other is looked for on the site itself.
    fn pull_of_branch(&self, site: Site, branch: &str) -> Result<Pull, Error> {
        let checkout = self.checkout()?.filter(|_| self.remote_for(&site.repo).is_some());
        let upstream = checkout.map(|checkout| checkout.upstream_of(branch)).transpose()?.flatten();
        let (remote, tracked) = upstream.map(|it| (it.remote, it.merge_ref)).unwrap_or_default();
        let pull_ref = tracked.strip_prefix("refs/pull/").and_then(|it| it.strip_suffix("/head"));
        if let Some(number) = pull_ref.and_then(|number| number.parse().ok()) {
            return Ok(Pull { site, number });
        }

        let remotes = if checkout.is_some() { self.remotes()? } else { &[] };
        let fork_owner = |remote: &str| {
            let named = remotes.iter().find(|it| it.name == remote).map(|it| it.repo.name.clone());
            let repo = named.or_else(|| Some(RepoReference::from_address(remote)?.name))?;
            (repo != site.repo.name).then(|| repo.owner().to_owned())
        };
        // A branch may track its base, so the tracked name counts only on a fork.
        let (tracked_fork, own_fork) = (fork_owner(&remote), fork_owner("origin"));
        let tracked = tracked.strip_prefix("refs/heads/").unwrap_or(branch);
        // With no branch of its name to track, a same-named one on the site may be a stranger's.
        if let Some(checkout) = checkout.filter(|_| tracked != branch || remote.is_empty()) {
            let holders = holders(checkout, remotes, branch).map(fork_owner);
            let mut owners: Vec<_> = holders.collect();
            owners.sort_by_key(Option::is_none);
            if owners.first().is_some_and(Option::is_some) && tracked_fork.is_none() {
                return find(site, owners.iter().map(|owner| (owner.as_deref(), branch)), branch);
            }
        }
        let mut places = vec![(tracked_fork.as_deref(), branch), (own_fork.as_deref(), branch)];
        if tracked_fork.is_some() && tracked_fork != own_fork {
            places.push((tracked_fork.as_deref(), tracked));
        }
        places.dedup();
        find(site, places, branch)
    }

    fn place(&self, reference: RepoReference) -> Result<Repo, Error> {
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
    site: Site,
    places: impl IntoIterator<Item = (Option<&'a str>, &'a str)>,
    branch: &str,
) -> Result<Pull, Error> {
    for (owner, branch) in places {
        if let Some(number) = site.forge.find_by_branch(owner, branch)? {
            return Ok(Pull { site, number });
        }
    }
    Err(Error::NoPull(format!(
        "{} has no pull request from the branch {branch}; open one, or give its number \
         (for a fork, OWNER:BRANCH)",
        site.repo.name
    )))
}
