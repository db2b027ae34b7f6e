//! Chooses many pull requests, across repositories.

use drover_facts::Actor;
use drover_forge::{ForgeError, PrSummary};

use crate::error::LocateError;
use crate::locator::Locator;
use crate::repo::{Pull, Repo, RepoClient};

/// Some pull requests of one repository.
pub struct Group {
    /// The repository.
    pub origin: RepoClient,
    /// The pull requests.
    pub pulls: Vec<PrSummary>,
}

/// A repository whose pull requests are yet to be [listed](Selection::list).
pub struct Source {
    /// The repository.
    pub origin: RepoClient,
    named: Option<Vec<PrSummary>>,
}

/// Which pull requests are meant. The default is every open one of the usual repository.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Numbers, URLs, `owner/repo#12` or branches.
    pub prs: Vec<String>,
    /// Repositories, as `[HOST/]OWNER/REPO`.
    pub repos: Vec<String>,
    /// Also each repository of this `[HOST/]OWNER` that has an open pull request.
    pub owner: Option<String>,
    /// Every open one, for a command whose default is the current branch.
    pub all: bool,
    /// Only those opened by this login, or by `@me`.
    pub author: Option<String>,
    /// Only those with all of these labels.
    pub labels: Vec<String>,
    /// Only those that merge into this branch.
    pub base: Option<String>,
}

impl Selection {
    /// The chosen pull requests of each repository, or why that repository could not be listed.
    pub fn groups(
        &self,
        locator: &Locator,
    ) -> Result<Vec<Result<Group, LocateError>>, LocateError> {
        let list = |source: Source| {
            let mut pulls = Vec::new();
            self.list(&source, &mut |page| pulls.extend(page))?;
            if source.named.is_none() {
                pulls.sort_by_key(|pull| pull.number);
            }
            Ok(Group { origin: source.origin, pulls })
        };
        Ok(self.sources(locator)?.into_iter().map(|source| list(source?)).collect())
    }

    /// Each repository that is meant, or why it cannot be reached. None is listed yet.
    pub fn sources(
        &self,
        locator: &Locator,
    ) -> Result<Vec<Result<Source, LocateError>>, LocateError> {
        if self.prs.is_empty() {
            let whole = |repo| Ok(Source { origin: locator.connect(repo)?, named: None });
            return Ok(self.repositories(locator)?.into_iter().map(whole).collect());
        }
        if self.repos.len() > 1 {
            return Err(LocateError::AmbiguousNumber);
        }
        let mut groups = Vec::<Group>::new();
        let flag = self.repos.first().map(String::as_str);
        let (pulls, misses) = locator.found_pulls(&self.prs, flag)?;
        for pull in pulls {
            match groups.iter_mut().find(|group| group.origin.repo == pull.origin.repo) {
                Some(group) => group.pulls.push(pull.number.into()),
                None => groups.push(Group { origin: pull.origin, pulls: vec![pull.number.into()] }),
            }
        }
        let groups = groups.into_iter().map(|named| {
            let Group { origin, pulls } = self.narrow(named)?;
            Ok(Source { origin, named: Some(pulls) })
        });
        Ok(groups.chain(misses.into_iter().map(Err)).collect())
    }

    /// For a command that writes: those named, else the current branch's; and every open one only
    /// with `all` or a filter. It also says whether they were chosen without being named.
    pub fn choose(&self, locator: &Locator) -> Result<(Vec<Pull>, bool), LocateError> {
        if !self.is_of_a_fleet() && self.filters().is_empty() {
            if self.repos.len() > 1 {
                return Err(LocateError::AmbiguousNumber);
            }
            return Ok((locator.pulls(&self.prs, self.repos.first().map(String::as_str))?, false));
        }
        let mut chosen = Vec::new();
        for group in self.groups(locator)? {
            let Group { origin, pulls } = group?;
            chosen
                .extend(pulls.iter().map(|it| Pull { origin: origin.clone(), number: it.number }));
        }
        Ok((chosen, self.prs.is_empty()))
    }

    /// Whether a command that writes is to pick among the open pull requests.
    pub fn is_of_a_fleet(&self) -> bool {
        self.prs.is_empty() && (self.all || self.owner.is_some() || !self.filters().is_empty())
    }

    /// The repositories of `--repo` and `--owner`, each once, or else the usual one.
    pub fn repositories(&self, locator: &Locator) -> Result<Vec<Repo>, LocateError> {
        let flags = self.repos.iter().map(|flag| Some(flag.as_str()));
        let flags = flags.chain((self.repos.is_empty() && self.owner.is_none()).then_some(None));
        let named = flags.map(|flag| locator.repo(flag)).collect::<Result<Vec<_>, _>>()?;
        let owned = self.owner.as_ref().map(|owner| self.owned_by(owner, locator)).transpose()?;
        let mut repos = Vec::new();
        for repo in named.into_iter().chain(owned.unwrap_or_default()) {
            if !repos.contains(&repo) {
                repos.push(repo);
            }
        }
        Ok(repos)
    }

    /// The filters that were given, as flags.
    pub fn filters(&self) -> Vec<String> {
        let author = self.author.iter().map(|login| format!("--author {login}"));
        let labels = self.labels.iter().map(|label| format!("--label {label}"));
        author.chain(labels).chain(self.base.iter().map(|base| format!("--base {base}"))).collect()
    }

    fn narrow(&self, named: Group) -> Result<Group, LocateError> {
        if self.filters().is_empty() {
            return Ok(named);
        }
        let mut matching = self.open_pulls(named.origin)?;
        matching.pulls.retain(|pull| named.pulls.iter().any(|it| it.number == pull.number));
        Ok(matching)
    }

    /// Hands over the chosen pull requests of one repository, a page at a time.
    pub fn list(
        &self,
        source: &Source,
        each: &mut dyn FnMut(Vec<PrSummary>),
    ) -> Result<(), LocateError> {
        source
            .named
            .clone()
            .map(&mut *each)
            .map_or_else(|| self.list_open(&source.origin, each), Ok)
    }

    /// The same for the open ones that pass the filters, whichever were named.
    pub fn list_open(
        &self,
        origin: &RepoClient,
        each: &mut dyn FnMut(Vec<PrSummary>),
    ) -> Result<(), LocateError> {
        let author = self.login(origin)?;
        let is_chosen = |pull: &PrSummary| {
            let is_by =
                |login: &String| pull.author.as_ref().is_some_and(|it: &Actor| it.is_named(login));
            let bears = |label: &str| {
                pull.labels.iter().any(|it| it.to_lowercase() == label.trim().to_lowercase())
            };
            // gh takes a list, and a label's own name may hold a comma.
            let has = |label: &String| bears(label) || label.split(',').all(bears);
            !pull.is_batch() && author.as_ref().is_none_or(is_by) && self.labels.iter().all(has)
        };
        Ok(origin.forge.list_open(self.base.as_deref(), &mut |page| {
            each(page.into_iter().filter(is_chosen).collect())
        })?)
    }

    fn open_pulls(&self, origin: RepoClient) -> Result<Group, LocateError> {
        let mut pulls = Vec::new();
        self.list_open(&origin, &mut |page| pulls.extend(page))?;
        pulls.sort_by_key(|pull| pull.number);
        Ok(Group { origin, pulls })
    }

    fn owned_by(&self, owner: &str, locator: &Locator) -> Result<Vec<Repo>, LocateError> {
        // An adapter is bound to a repository, so one is made up.
        let any = format!("{}/any", owner.trim().trim_end_matches('/')).parse();
        let origin = locator
            .connect(locator.place(any.map_err(|_| LocateError::NotAnOwner(owner.to_owned()))?)?)?;
        let names = origin.forge.busy_repositories(self.login(&origin)?.as_deref());
        let mut names = names.map_err(|error| match error {
            ForgeError::Rejected(cause) => LocateError::NoOwner(owner.to_owned(), cause),
            error => error.into(),
        })?;
        names.sort_by_key(ToString::to_string);
        Ok(names.into_iter().map(|name| Repo { host: origin.repo.host.clone(), name }).collect())
    }

    fn login(&self, origin: &RepoClient) -> Result<Option<String>, LocateError> {
        Ok(match self.author.as_deref() {
            Some(login) if login.eq_ignore_ascii_case("@me") => Some(origin.forge.viewer()?.login),
            login => login.map(str::to_owned),
        })
    }
}
