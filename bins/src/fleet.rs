//! Chooses many pull requests, across repositories.

use drover_facts::Actor;
use drover_forge::PrSummary;

use crate::context::{Context, Site};
use crate::error::Error;
use crate::locate::Repo;

/// Some pull requests of one repository.
pub(crate) struct Group {
    pub(crate) site: Site,
    pub(crate) pulls: Vec<PrSummary>,
}

/// The arguments that choose pull requests.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct Selection {
    /// Numbers, URLs, owner/repo#12 or branches; by default every open pull request
    #[arg(value_name = "PR")]
    pub(crate) prs: Vec<String>,
    /// A repository, which may be repeated; by default GH_REPO, then the checkout's remotes
    #[arg(short = 'R', long = "repo", value_name = "[HOST/]OWNER/REPO", display_order = 899)]
    pub(crate) repos: Vec<String>,
    /// Only those opened by this login, or by @me
    #[arg(short = 'A', long, value_name = "LOGIN")]
    pub(crate) author: Option<String>,
    /// Only those with this label; if repeated, with all of them
    #[arg(short, long = "label", value_name = "NAME")]
    pub(crate) labels: Vec<String>,
    /// Only those that merge into this branch
    #[arg(short = 'B', long, value_name = "BRANCH")]
    pub(crate) base: Option<String>,
}

impl Selection {
    /// The chosen pull requests of each repository, or why that repository could not be listed.
    pub(crate) fn groups(&self, context: &Context) -> Result<Vec<Result<Group, Error>>, Error> {
        if self.prs.is_empty() {
            let repos = self.repositories(context)?.into_iter();
            return Ok(repos.map(|repo| self.open_pulls(context.connect(repo)?)).collect());
        }

        if self.repos.len() > 1 {
            let cure = "write each pull request as owner/repo#12";
            return Err(Error::Usage(format!("with several --repo a number is ambiguous; {cure}")));
        }
        let mut groups = Vec::<Group>::new();
        let flag = self.repos.first().map(String::as_str);
        let (pulls, misses) = context.found_pulls(&self.prs, flag)?;
        for pull in pulls {
            match groups.iter_mut().find(|group| group.site.repo == pull.site.repo) {
                Some(group) => group.pulls.push(pull.number.into()),
                None => groups.push(Group { site: pull.site, pulls: vec![pull.number.into()] }),
            }
        }
        let groups = groups.into_iter().map(|named| self.narrow(named));
        Ok(groups.chain(misses.into_iter().map(Err)).collect())
    }

    /// The repositories of `--repo`, each once, or else the usual one.
    pub(crate) fn repositories(&self, context: &Context) -> Result<Vec<Repo>, Error> {
        let flags = self.repos.iter().map(|flag| Some(flag.as_str()));
        let mut repos = Vec::new();
        for flag in flags.chain(self.repos.is_empty().then_some(None)) {
            let repo = context.repo(flag)?;
            if !repos.contains(&repo) {
                repos.push(repo);
            }
        }
        Ok(repos)
    }

    /// The filters that were given, as flags.
    pub(crate) fn filters(&self) -> Vec<String> {
        let author = self.author.iter().map(|login| format!("--author {login}"));
        let labels = self.labels.iter().map(|label| format!("--label {label}"));
        author.chain(labels).chain(self.base.iter().map(|base| format!("--base {base}"))).collect()
    }

    fn narrow(&self, named: Group) -> Result<Group, Error> {
        if self.filters().is_empty() {
            return Ok(named);
        }
        let mut matching = self.open_pulls(named.site)?;
        matching.pulls.retain(|pull| named.pulls.iter().any(|it| it.number == pull.number));
        Ok(matching)
    }

    fn open_pulls(&self, site: Site) -> Result<Group, Error> {
        let author = match self.author.as_deref() {
            Some(login) if login.eq_ignore_ascii_case("@me") => Some(site.forge.viewer()?.login),
            login => login.map(str::to_owned),
        };
        let mut pulls = site.forge.open_pulls(self.base.as_deref())?;
        pulls.retain(|pull| {
            let is_by =
                |login: &String| pull.author.as_ref().is_some_and(|it: &Actor| it.is_named(login));
            let bears = |label: &str| {
                pull.labels.iter().any(|it| it.to_lowercase() == label.trim().to_lowercase())
            };
            // gh takes a list, and a label's own name may hold a comma.
            let has = |label: &String| bears(label) || label.split(',').all(bears);
            author.as_ref().is_none_or(is_by) && self.labels.iter().all(has)
        });
        Ok(Group { site, pulls })
    }
}
