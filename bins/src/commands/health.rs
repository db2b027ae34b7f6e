//! `pr-health`.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use drover_classify::health::{self, Probe, Subject};
use drover_facts::StatusPage;
use drover_forge::{Scope, read_status_page};
use url::Url;

use crate::cli::{self, Command, Common, PrArgument};
use crate::context::{Context, Pull};
use crate::error::Error;
use crate::exit::Exit;
use crate::locate::Repo;
use crate::output;

const GITHUB_STATUS_SITE: &str = "https://www.githubstatus.com";
const STATUS_TIMEOUT: Duration = Duration::from_secs(5);

/// Say whether a stalled pull request is the platform's doing, as JSON. Never a gate
#[derive(Debug, clap::Parser)]
#[command(name = "pr-health", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    pr: PrArgument,
    /// How old a head must be before a missing run counts; by default 5m
    #[arg(long, value_name = "TIME", value_parser = cli::duration)]
    min_age: Option<Duration>,
    /// Words, with commas between, that name the status page's components that matter
    #[arg(long, value_name = "WORDS")]
    components: Option<String>,
    /// The whole address of the status page's summary.json
    #[arg(long, value_name = "URL")]
    status_url: Option<String>,
    #[command(flatten)]
    common: Common,
}

const AFTER_HELP: &str = "\
Example:
  pr-health 38 | jq '{verdict, explains}'

Exit codes:
  0  every verdict, also when nothing could be read
  2  bad usage";

impl Command for Args {
    fn common(&self) -> &Common {
        &self.common
    }

    fn run(&self, context: &Context) -> Result<Exit, Error> {
        let mut probe = self.settings(context)?;
        let (repo, subject) = match context.pull(&self.pr) {
            Ok(pull) => (Some(pull.site.repo.clone()), read(&pull)),
            Err(error @ Error::Usage(_)) => return Err(error),
            Err(error) => self.without_pull(context, &error),
        };
        probe.subject = subject;
        probe.page_url = self.status_url(context, repo.as_ref());
        probe.page = probe.page_url.as_deref().map(status_page);
        probe.repo = repo.map(|repo| repo.name.to_string());
        output::json(&health::assess(&probe, Utc::now())).map(|()| Exit::OK)
    }
}

impl Args {
    fn settings(&self, context: &Context) -> Result<Probe, Error> {
        let variable = |name| context.environment.get(name);
        let mut probe = Probe::default();
        let from_environment = || variable("PLATFORM_PROBE_MIN_AGE").map(cli::duration);
        let min_age = (self.min_age.map(Ok).or_else(from_environment).transpose())
            .map_err(|cure| Error::Usage(format!("PLATFORM_PROBE_MIN_AGE: {cure}")))?;
        probe.min_age =
            min_age.and_then(|it| TimeDelta::from_std(it).ok()).unwrap_or(probe.min_age);
        if let Some(words) = self.components.as_deref().or(variable("PLATFORM_STATUS_COMPONENTS")) {
            probe.components = words.split(',').map(str::to_owned).collect();
        }
        Ok(probe)
    }

    fn without_pull(&self, context: &Context, error: &Error) -> (Option<Repo>, Subject) {
        let Ok(repo) = context.repo(self.pr.repo.repo.as_deref()) else {
            return (None, Subject::NoRepo(error.to_string()));
        };
        let branch_has_none = self.pr.pr.is_none()
            && !matches!(error, Error::Forge(_))
            && context.connect(repo.clone()).is_ok();
        let number = self.pr.pr.as_ref().and_then(|text| text.parse().ok());
        let unread = || Subject::Unread(number, error.to_string());
        (Some(repo), if branch_has_none { Subject::NoPull } else { unread() })
    }

    /// GitHub's site speaks for github.com alone.
    fn status_url(&self, context: &Context, repo: Option<&Repo>) -> Option<String> {
        let variable = |name| context.environment.get(name);
        let implied = context.hosts().ok().map(|hosts| hosts.implied(None));
        let is_public_github = repo.map(|repo| &*repo.host).or(implied) == Some("github.com")
            && variable("GITHUB_API_URL")
                .is_none_or(|it| it.trim_end_matches('/') == "https://api.github.com");
        let site =
            variable("PR_STATUS_PAGE_URL").or(is_public_github.then_some(GITHUB_STATUS_SITE));
        let summary =
            site.map(|site| format!("{}/api/v2/summary.json", site.trim_end_matches('/')));
        self.status_url.clone().or(summary)
    }
}

fn read(pull: &Pull) -> Subject {
    let facts = match pull.read(Scope::Verdict) {
        Ok(facts) => facts,
        Err(error) => return Subject::Unread(Some(pull.number), error.to_string()),
    };
    let forge = &pull.site.forge;
    let committed_at = facts.head_sha.as_ref().map_or(Ok(None), |head| forge.commit_time(head));
    Subject::Read {
        committed_at: committed_at.map_err(|error| error.to_string()),
        runs: forge.branch_runs(&facts).map_err(|error| error.to_string()),
        facts: Box::new(facts),
    }
}

fn status_page(address: &str) -> Result<StatusPage, String> {
    let url = Url::parse(address).map_err(|error| format!("not a web address: {error}"))?;
    read_status_page(&url, STATUS_TIMEOUT).map_err(|error| error.to_string())
}
