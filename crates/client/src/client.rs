//! The client, and the gate that it builds for each job.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use drover_classify::OwnJob;
use drover_config::{FILE_NAME, same_drover_settings};
use drover_facts::{PrFacts, SystemClock, decode_text};
use drover_forge::Exchange;
use drover_gate::{Gate, GateError, GateOptions, Judgement, TRUST_FILE, TrustLists};
use drover_locate::{Environment, Locator, Pull, RepoClient};
use drover_watch::Meter;
use drover_worktree::Git;
use drover_worktree::objects::file_at;

use crate::error::Error;
use crate::input;
use crate::news::News;
use crate::recorder::{Recorder, Warn};

/// Does each command's job, for one environment and one folder.
pub struct Client {
    /// Finds repositories and pull requests, in every way that the commands take them.
    pub locator: Locator,
    pub(crate) meter: Meter,
    pub(crate) warn: Warn,
    pub(crate) listener: Box<dyn Fn(News<'_>) + Send + Sync>,
    pub(crate) recorder: Arc<Recorder>,
    overrides: Overrides,
    looked_at_own_policy: Once,
}

/// What the gate's flags lay over each base's policy.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    /// Accept a head with no checks, although the repository runs CI.
    pub allow_no_checks: bool,
    /// Accept a head that trails its base, where the forge allows it.
    pub allow_behind: bool,
    /// The reviewers, in place of `drover.reviewers`.
    pub reviewers: Vec<String>,
    /// A file of trust lists, in place of all others.
    pub trust_config: Option<PathBuf>,
    /// The label that is the authority to merge, until somebody else pushes.
    pub authority_label: Option<String>,
}

impl Client {
    /// A client that finds tokens in `environment`, and the checkout from `folder`.
    pub fn new(environment: Environment, folder: impl Into<PathBuf>) -> Self {
        let (mut locator, meter) = (Locator::new(environment, folder.into()), Meter::default());
        let recorder = Recorder::attached_to(&mut locator);
        let listener = Box::new(|_: News<'_>| {});
        let (overrides, looked_at_own_policy) = (Overrides::default(), Once::new());
        Self {
            locator,
            meter: meter.clone(),
            warn: Arc::new(|_| {}),
            listener,
            recorder,
            overrides,
            looked_at_own_policy,
        }
        .on_request(move |it| meter.observe(it))
    }

    /// Gives the name under which the journal records its work.
    #[must_use]
    pub fn named(self, command: &str) -> Self {
        self.recorder.command.get_or_init(|| command.to_owned());
        self
    }

    /// Tells `listener` of each event of [`merge`](Self::merge), [`train`](Self::train) and
    /// [`drive`](Self::drive) as it happens.
    #[must_use]
    pub fn on_news(self, listener: impl Fn(News<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Judges with these overrides.
    #[must_use]
    pub fn with(self, overrides: impl Into<Overrides>) -> Self {
        Self { overrides: overrides.into(), ..self }
    }

    /// Tells `warn` of what is wrong but stops nothing.
    #[must_use]
    pub fn on_warning(self, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let warn: Warn = Arc::new(warn);
        self.recorder.warn_through(&warn);
        Self { warn, ..self }
    }

    /// Tells `observe` of each request.
    #[must_use]
    pub fn on_request(mut self, observe: impl Fn(&Exchange) + Send + Sync + 'static) -> Self {
        self.locator.observers.push(Arc::new(observe));
        self
    }

    /// The pull request that a number, a URL, `owner/repo#12` or a branch names.
    pub fn pull(&self, name: &str) -> Result<Pull, Error> {
        Ok(self.locator.pull(Some(name), None)?)
    }

    /// The gate of one repository.
    pub fn gate<'a>(&'a self, origin: &'a RepoClient) -> Result<Gate<'a>, Error> {
        let options = self.gate_options(&origin.repo.name.to_string())?;
        if self.locator.remote_for(&origin.repo).is_some() {
            self.looked_at_own_policy.call_once(|| self.warn_of_uncommitted_policy());
        }
        Ok(Gate::new(&*origin.forge, &SystemClock, options).on_warning(&*self.warn))
    }

    /// Reads a pull request, and gives its facts, its policy and its readiness.
    pub fn judge(&self, pull: &Pull) -> Result<Judgement, Error> {
        Ok(self.gate(&pull.origin)?.read(pull.number)?)
    }

    /// The same for facts that were saved. No forge is asked.
    pub fn judge_saved(&self, facts: PrFacts) -> Result<Judgement, Error> {
        let options = self.gate_options(&facts.repository.name_with_owner)?;
        Ok(Judgement::of_saved(facts, &options, chrono::Utc::now())?)
    }

    pub(crate) fn warning(&self, text: impl Display) {
        (self.warn)(&text.to_string());
    }

    /// Somebody who has just written a policy expects it to apply.
    fn warn_of_uncommitted_policy(&self) {
        let root = self.locator.project_root();
        let Ok(text) = input::text(&root.join(FILE_NAME)) else { return };
        let Ok(committed) = file_at(&Git::new(root).without_tokens(), "HEAD", FILE_NAME) else {
            return;
        };
        let committed = decode_text(&committed.unwrap_or_default()).unwrap_or_default();
        if !same_drover_settings(&text, &committed) {
            self.warning(format_args!(
                "your uncommitted changes under `drover:` in {FILE_NAME} do not apply; \
                 it is read from each pull request's base, so merge them there"
            ));
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.locator.environment.get(name)
    }

    pub(crate) fn own_job(&self) -> Option<OwnJob> {
        let run_id = self.variable("GITHUB_RUN_ID")?.parse().ok()?;
        Some(OwnJob { run_id, key: self.variable("GITHUB_JOB")?.to_owned() })
    }

    pub(crate) fn gate_options(&self, repository: &str) -> Result<GateOptions, GateError> {
        let lists = |path: &Path| TrustLists::parse(&path.display().to_string(), input::text(path));
        let environment = &self.locator.environment;
        let at_home = environment.path("HOME").map(|home| home.join(TRUST_FILE));
        let own =
            environment.path("AGENT_WORKFLOWS_TRUST_CONFIG").or(at_home.filter(|it| it.exists()));
        let usual = self.locator.repo(None).map(|repo| repo.name.to_string());
        Ok(GateOptions {
            allow_no_checks: self.overrides.allow_no_checks,
            allow_behind: self.overrides.allow_behind,
            authority_label: self.overrides.authority_label.clone(),
            reviewers: self.overrides.reviewers.clone(),
            trust: self.overrides.trust_config.as_deref().map(lists).transpose()?,
            fallback_trust: own.as_deref().map(lists),
            own_job: self.own_job(),
            is_elsewhere: !repository.is_empty()
                && !usual.is_ok_and(|usual| usual.eq_ignore_ascii_case(repository)),
            ..GateOptions::default()
        })
    }
}
