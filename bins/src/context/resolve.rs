//! From the user's words to a repository and a pull request.

use std::sync::Arc;

use drover_facts::{PrFacts, PrNumber};
use drover_forge::{Forge, Scope};

use super::Context;
use crate::cli::PrArgument;
use crate::error::Error;
use crate::locate::{PrReference, Repo, RepoReference};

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
        let references = names.iter().map(|text| text.parse().map_err(Error::Usage));
        let mut pulls = Vec::<Pull>::new();
        for reference in references.collect::<Result<Vec<_>, _>>()? {
            let pull = self.named_pull(reference, flag, &pulls)?;
            if !pulls.iter().any(|it| it.number == pull.number && it.site.repo == pull.site.repo) {
                pulls.push(pull);
            }
        }
        Ok(pulls)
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
