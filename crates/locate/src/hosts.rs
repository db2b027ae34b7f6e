//! The hosts that the environment makes known, and the forge on each.

use std::collections::BTreeMap;

use url::Url;

use crate::environment::Environment;
use crate::error::LocateError;

pub(crate) const GITHUB: &str = "github.com";
const CODEBERG: &str = "https://codeberg.org";

/// Which adapter speaks to a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ForgeKind {
    /// GitHub, or GitHub Enterprise.
    GitHub,
    /// Gitea, or Forgejo.
    Gitea,
}

/// A Gitea or Forgejo server.
pub(crate) struct GiteaSite {
    pub(crate) host: String,
    pub(crate) url: Url,
    pub(crate) token_variable: &'static str,
}

/// The hosts that the user has named.
pub struct Hosts {
    /// The host of `OWNER/REPO`, as gh would choose it, or else the job's own.
    pub(crate) default: String,
    /// The host of the Actions run that we are in.
    pub(crate) actions: Option<String>,
    pub(crate) gh_logins: BTreeMap<String, Option<String>>,
    pub(crate) gitea_sites: Vec<GiteaSite>,
    /// Whether `OWNER/REPO` can only be meant for the first of those.
    has_only_gitea: bool,
}

impl Hosts {
    /// Reads the variables that gh reads, and those of Gitea and Forgejo.
    pub fn new(environment: &Environment) -> Result<Self, LocateError> {
        let gh_logins = gh_logins(environment);
        let only_login = gh_logins.keys().next().filter(|_| gh_logins.len() == 1).cloned();
        let named = address(environment, "GH_HOST")?.as_ref().and_then(authority);

        let forgejo = address(environment, "FORGEJO_URL")?;
        let sites =
            [(address(environment, "GITEA_URL")?, "GITEA_TOKEN"), (forgejo, "FORGEJO_TOKEN")];
        let has_gitea = sites.iter().any(|(url, _)| url.is_some());
        let site = |(url, token_variable): (Option<Url>, _)| {
            let url = url?;
            Some(GiteaSite { host: authority(&url)?, url, token_variable })
        };
        // FORGEJO_TOKEN belongs to FORGEJO_URL, and to Codeberg only when that names no other.
        let codeberg = Url::parse(CODEBERG).ok().filter(|_| sites[1].0.is_none());
        let gitea_sites = sites.into_iter().chain([(codeberg, "FORGEJO_TOKEN")]).filter_map(site);

        let github_settings = ["GH_HOST", "GH_TOKEN", "GITHUB_TOKEN", "GITHUB_API_URL"];
        let has_github =
            !gh_logins.is_empty() || github_settings.iter().any(|it| environment.get(it).is_some());
        let actions = address(environment, "GITHUB_SERVER_URL")?.as_ref().and_then(authority);
        let gitea_sites: Vec<_> = gitea_sites.collect();
        let jobs_github =
            actions.clone().filter(|host| gitea_sites.iter().all(|it| it.host != *host));
        Ok(Self {
            default: named.or(jobs_github).or(only_login).unwrap_or_else(|| GITHUB.to_owned()),
            actions,
            gh_logins,
            gitea_sites,
            has_only_gitea: has_gitea && !has_github,
        })
    }

    /// The host of a repository that was named without one, from a checkout of `local_host`.
    pub fn implied<'a>(&'a self, local_host: Option<&'a str>) -> &'a str {
        let local_gitea = local_host.filter(|host| self.kind(host) == Some(ForgeKind::Gitea));
        let only_gitea = self.gitea_sites.first().filter(|_| self.has_only_gitea);
        local_gitea.or(only_gitea.map(|site| site.host.as_str())).unwrap_or(&self.default)
    }

    /// The forge on a host; `None` for one that the user has not named, which gets no token.
    pub fn kind(&self, host: &str) -> Option<ForgeKind> {
        if self.gitea_site(host).is_some() {
            return Some(ForgeKind::Gitea);
        }
        let is_github = is_github_cloud(host)
            || host == self.default
            || self.actions.as_deref() == Some(host)
            || self.gh_logins.contains_key(host);
        is_github.then_some(ForgeKind::GitHub)
    }

    /// The web host behind a name from an address.
    pub(crate) fn canonical(&self, host: &str, is_ssh: bool) -> String {
        if matches!(host, "ssh.github.com" | "www.github.com") {
            return GITHUB.to_owned();
        }
        let mut named = self.gitea_sites.iter().map(|site| &site.host).chain([&self.default]);
        let has_port =
            |named: &&String| named.rsplit_once(':').is_some_and(|(name, _)| name == host);
        named.find(has_port).filter(|_| is_ssh).map_or(host, String::as_str).to_owned()
    }

    pub(crate) fn gitea_site(&self, host: &str) -> Option<&GiteaSite> {
        self.gitea_sites.iter().find(|site| site.host == host)
    }
}

pub(crate) fn is_github_cloud(host: &str) -> bool {
    host == GITHUB || host.ends_with(".ghe.com")
}

/// `host`, or `host:port` where the port is not the scheme's own.
pub(crate) fn authority(url: &Url) -> Option<String> {
    let host = url.host_str()?.to_lowercase();
    Some(url.port().map_or(host.clone(), |port| format!("{host}:{port}")))
}

/// The web address in a variable. A bare host means HTTPS.
pub(crate) fn address(
    environment: &Environment,
    variable: &str,
) -> Result<Option<Url>, LocateError> {
    let Some(text) = environment.get(variable).map(str::trim) else { return Ok(None) };
    let scheme = if text.contains("://") { "" } else { "https://" };
    match Url::parse(&format!("{scheme}{text}")) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && url.password().is_none() => {
            Ok(Some(url))
        }
        _ => Err(LocateError::NotAnAddress(variable.to_owned())),
    }
}

fn gh_logins(environment: &Environment) -> BTreeMap<String, Option<String>> {
    let folder =
        environment.path("GH_CONFIG_DIR").or(environment.config_home().map(|it| it.join("gh")));
    let text = folder.and_then(|folder| std::fs::read_to_string(folder.join("hosts.yml")).ok());
    text.map(|text| drover_config::gh_hosts(&text)).unwrap_or_default()
}
