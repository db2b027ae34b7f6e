//! `pr-health`.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use drover_classify::health::{self, Health, Probe, Subject};
use drover_facts::StatusPage;
use drover_forge::{Scope, read_status_page};
use drover_locate::{LocateError, Pull, Repo};
use url::Url;

use crate::client::Client;
use crate::error::Error;
use crate::input;

const GITHUB_STATUS_SITE: &str = "https://www.githubstatus.com";
const STATUS_TIMEOUT: Duration = Duration::from_secs(5);
const FORGE_TIMEOUT: Duration = Duration::from_secs(20);

/// What to look at. It takes names, since there is a verdict even when they lead nowhere.
#[derive(Debug, Clone, Default)]
pub struct HealthOptions {
    /// The pull request; by default the current branch's.
    pub pr: Option<String>,
    /// Its repository, if not the usual one.
    pub repo: Option<String>,
    /// How old a head must be before a missing run counts.
    pub min_age: Option<Duration>,
    /// Words, with commas between, that name the status page's components that matter.
    pub components: Option<String>,
    /// The whole address of the status page's `summary.json`.
    pub status_url: Option<String>,
}

impl Client {
    /// Whether a stalled pull request is the platform's doing.
    pub fn health(&self, options: &HealthOptions) -> Result<Health, Error> {
        let mut probe = options.settings(self)?;
        let status_timeout = self.timeout("PLATFORM_STATUS_TIMEOUT", STATUS_TIMEOUT)?;
        let forge_timeout = self.timeout("PLATFORM_GH_TIMEOUT", FORGE_TIMEOUT)?;
        let within_time = |pull: Pull| {
            let origin = self.locator.connect_within(pull.origin.repo, Some(forge_timeout))?;
            Ok(Pull { origin, ..pull })
        };
        let (repo, subject) = match self
            .locator
            .pull(options.pr.as_deref(), options.repo.as_deref())
            .and_then(within_time)
        {
            Ok(pull) => (Some(pull.origin.repo.clone()), read(&pull)),
            Err(error) if error.is_usage() => return Err(error.into()),
            Err(error) => options.without_pull(self, &error),
        };
        probe.subject = subject;
        probe.page_url = options.status_url(self, repo.as_ref());
        probe.page = probe.page_url.as_deref().map(|it| status_page(it, status_timeout));
        probe.repo = repo.map(|repo| repo.name.to_string());
        Ok(health::assess(&probe, Utc::now()))
    }

    fn timeout(&self, variable: &str, default: Duration) -> Result<Duration, Error> {
        match self.variable(variable).map(input::duration) {
            None => Ok(default),
            Some(Ok(Duration::ZERO)) => Err(Error::Usage(format!("{variable} must be above zero"))),
            Some(given) => given.map_err(|cure| Error::Usage(format!("{variable}: {cure}"))),
        }
    }
}

impl HealthOptions {
    fn settings(&self, client: &Client) -> Result<Probe, Error> {
        let variable = |name| client.variable(name);
        let mut probe = Probe::default();
        let from_environment = || variable("PLATFORM_PROBE_MIN_AGE").map(input::duration);
        let min_age = (self.min_age.map(Ok).or_else(from_environment).transpose())
            .map_err(|cure| Error::Usage(format!("PLATFORM_PROBE_MIN_AGE: {cure}")))?;
        probe.min_age =
            min_age.and_then(|it| TimeDelta::from_std(it).ok()).unwrap_or(probe.min_age);
        if let Some(words) = self.components.as_deref().or(variable("PLATFORM_STATUS_COMPONENTS")) {
            probe.components = words.split(',').map(str::to_owned).collect();
        }
        Ok(probe)
    }

    fn without_pull(&self, client: &Client, error: &LocateError) -> (Option<Repo>, Subject) {
        let Ok(repo) = client.locator.repo(self.repo.as_deref()) else {
            return (None, Subject::NoRepo(error.to_string()));
        };
        let branch_has_none = self.pr.is_none()
            && !matches!(error, LocateError::Forge(_))
            && client.locator.connect(repo.clone()).is_ok();
        let number = self.pr.as_ref().and_then(|text| text.parse().ok());
        let unread = || Subject::Unread(number, error.to_string());
        (Some(repo), if branch_has_none { Subject::NoPull } else { unread() })
    }

    /// GitHub's site speaks for github.com alone.
    fn status_url(&self, client: &Client, repo: Option<&Repo>) -> Option<String> {
        let variable = |name| client.variable(name);
        let implied = client.locator.hosts().ok().map(|hosts| hosts.implied(None));
        let is_public_github = repo.map(|repo| &*repo.host).or(implied) == Some("github.com")
            && variable("GITHUB_API_URL")
                .is_none_or(|it| it.trim_end_matches('/') == "https://api.github.com");
        let site =
            variable("PR_STATUS_PAGE_URL").or(is_public_github.then_some(GITHUB_STATUS_SITE));
        let summary =
            site.map(|site| format!("{}/api/v2/summary.json", site.trim_end_matches('/')));
        self.status_url
            .as_deref()
            .or(variable("PLATFORM_STATUS_URL"))
            .map(str::to_owned)
            .or(summary)
    }
}

fn read(pull: &Pull) -> Subject {
    let facts = match pull.read(Scope::Verdict) {
        Ok(facts) => facts,
        Err(error) => return Subject::Unread(Some(pull.number), error.to_string()),
    };
    let forge = &pull.origin.forge;
    let committed_at = facts.head_sha.as_ref().map_or(Ok(None), |head| forge.commit_time(head));
    Subject::Read {
        committed_at: committed_at.map_err(|error| error.to_string()),
        runs: forge.branch_runs(&facts).map_err(|error| error.to_string()),
        facts: Box::new(facts),
    }
}

fn status_page(address: &str, timeout: Duration) -> Result<StatusPage, String> {
    let url = Url::parse(address).map_err(|error| format!("not a web address: {error}"))?;
    read_status_page(&url, timeout).map_err(|error| error.to_string())
}
