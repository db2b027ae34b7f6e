//! `pr-loop`: builds the autopilot from the request, the checkout and the environment.

pub(crate) mod programs;
mod recording;
mod request;
mod train;

use std::path::Path;
use std::time::Duration;

use drover_autopilot::authority::{Assessment, InvalidAssessment};
use drover_autopilot::fixer::{GitFixer, Setup};
use drover_autopilot::{Autopilot, Fixer, LoopReport, PrLocks, UserCommand};
use drover_config::CommandLine;
use drover_facts::{PrNumber, SystemClock};
use drover_gate::{Authority, Gate, GateOptions, Programs};
use drover_locate::{LocateError, RepoClient};
use drover_shepherd::{Leases, MergeOptions, Shepherd};
use drover_watch::reviewers::Quotas;
use drover_worktree::Git;
use schemars::JsonSchema;
use serde::Serialize;

use self::recording::Recorded;
pub use self::request::LoopRequest;
use crate::client::Client;
use crate::error::Error;
use crate::input;
use crate::merge::by_repository;
use crate::news::News;
use crate::restack::Restacker;

const LEASE_TERM: Duration = Duration::from_mins(20);
const EVENT_DEADLINE: Duration = Duration::from_secs(10);

/// How the loop left each pull request.
#[derive(Debug, Serialize, JsonSchema)]
pub struct LoopAnswer {
    /// In the order given.
    pub prs: Vec<LoopReport>,
}

impl Client {
    /// Drives pull requests of one repository to a final state.
    pub fn drive(&self, request: &LoopRequest) -> Result<LoopAnswer, Error> {
        let pulls = match self.choose(&request.selection, request.options.dry_run) {
            Err(Error::Locate(cause @ LocateError::NoPull(..))) => {
                let report = LoopReport::no_pull_request(PrNumber(0), &cause.to_string());
                (self.listener)(News::Ended(&report));
                return Ok(LoopAnswer { prs: vec![report] });
            }
            chosen => chosen?.0,
        };
        let prs = match &by_repository(pulls)[..] {
            [] => Vec::new(),
            [(origin, numbers)] => drive(request, self, origin, numbers)
                .inspect_err(self.refusal(Some(&origin.repo), None, request.options.dry_run))?,
            _ => {
                return Err(Error::Usage(
                    "these are in several repositories; run one pr-loop in a clone of each"
                        .to_owned(),
                ));
            }
        };
        Ok(LoopAnswer { prs })
    }
}

fn drive(
    request: &LoopRequest,
    client: &Client,
    origin: &RepoClient,
    numbers: &[PrNumber],
) -> Result<Vec<LoopReport>, Error> {
    let remote = client.locator.checkout()?.and_then(|_| client.locator.remote_for(&origin.repo));
    let programs = programs::choose(request, client, origin, remote)?;
    let state = client.state_folder(Some(&origin.repo))?;
    let fixer = programs.fixer.as_ref().map(|_| fixer(request, client, origin, &programs, &state));
    let fixer = fixer.transpose()?.map(|fixer| Recorded { fixer, client, repo: &origin.repo });
    let (mut options, keep_branch) = (request.options.clone(), request.keep_branch);
    options.grants.assessment = request.assessment.as_deref().map(assessment);
    options.is_named_alone = !request.selection.is_of_a_fleet() && numbers.len() == 1;
    options.budget_usd = options.budget_usd.or(programs.budget);
    let ledger = programs.merge_ledger.as_ref().filter(|_| !options.dry_run);
    let gate_options = GateOptions {
        is_unnamed: options.authority == Some(Authority::Auto),
        is_unnamed_under_auto: options.authority.is_none(),
        allow_dropped_reviewers: true,
        ..client.gate_options(&origin.repo.name.to_string())?
    };
    let gate = &Gate::new(&*origin.forge, &SystemClock, gate_options).on_warning(&*client.warn);
    let merging = MergeOptions { keep_branch, ..Default::default() };
    let (responder, git) = (&client.responder(origin, None)?, Restacker { client, origin });
    let shepherd = Shepherd::new(gate, client.lanes(origin, options.dry_run)?, merging.clone());
    let shepherd = &shepherd.with_responder(responder).with_git(&git);
    let train = train::carrier(client, origin, shepherd, options.interval);
    let dry_run = options.dry_run;
    let autopilot = Autopilot {
        gate,
        shepherd,
        train: (request.train && !options.dry_run).then_some(&train),
        responder,
        fixer: fixer.as_ref().map(|fixer| fixer as &dyn Fixer),
        locks: locks(request, client, origin, &programs)?,
        quotas: Quotas::in_folder(&state),
        walkthrough: command(client, request.walkthrough.as_ref(), request.fixer_timeout),
        merge_ledger: command(client, ledger, request.fixer_timeout),
        tear_down: &|facts| client.after_merge(origin, facts, None, &merging),
        progress: &|facts, news| client.loop_stepped(&origin.repo, facts, news),
        ended: &|report| client.loop_ended((!dry_run).then_some(&origin.repo), report),
        options,
    };
    let reports = autopilot.run(numbers, client.meter.clone())?;
    gate.misuse()?;
    Ok(reports)
}

fn assessment(path: &Path) -> Result<Assessment, InvalidAssessment> {
    let file = path.display().to_string();
    let text = input::text(path);
    let text =
        text.map_err(|error| InvalidAssessment::Unread { file, cause: error.to_string() })?;
    let real = path.canonicalize().unwrap_or_default();
    let git = Git::new(real.parent().unwrap_or(Path::new("/"))).without_tokens();
    match git.call(&["ls-files", "--error-unmatch", "--"]).args([&real]).text() {
        Ok(_) => Err(InvalidAssessment::Tracked),
        Err(_) => Assessment::parse(&text),
    }
}

fn command(client: &Client, line: Option<&CommandLine>, deadline: Duration) -> Option<UserCommand> {
    let line = line?.clone().or_none()?;
    Some(UserCommand { line, environment: client.locator.environment.all(), deadline })
}

fn fixer(
    request: &LoopRequest,
    client: &Client,
    origin: &RepoClient,
    programs: &Programs,
    state: &Path,
) -> Result<GitFixer, Error> {
    Ok(GitFixer::new(Setup {
        checkout: client.locator.main_root().to_owned(),
        remote: remote(client, origin, "a fixer")?.to_owned(),
        folder: state.join("worktrees"),
        fixer: programs.fixer.clone(),
        verify: programs.verify.clone(),
        fixer_deadline: request.fixer_timeout,
        verify_deadline: request.fixer_timeout,
        environment: client.locator.environment.all(),
        secrets: client.recorder.journal.hidden(),
        trusted_heads: request.trusted_heads.clone(),
        forge: Some(origin.forge.clone()),
    }))
}

fn locks(
    request: &LoopRequest,
    client: &Client,
    origin: &RepoClient,
    programs: &Programs,
) -> Result<PrLocks, Error> {
    let mut locks = PrLocks::default();
    if !request.options.dry_run {
        locks.folders = client.lock_folders(&origin.repo, "loops")?;
    }
    if request.coordinate && !request.options.dry_run {
        let holder = format!("pr-loop on {}", rustix::system::uname().nodename().to_string_lossy());
        let remote = remote(client, origin, "--coordinate")?;
        locks.leases =
            Some(Leases::new(Git::new(client.locator.main_root()), remote, &holder, LEASE_TERM));
        locks.events = command(client, programs.events.as_ref(), EVENT_DEADLINE);
    }
    Ok(locks)
}

fn remote<'a>(
    client: &'a Client,
    origin: &RepoClient,
    what: &'static str,
) -> Result<&'a str, Error> {
    client
        .locator
        .checkout()?
        .and_then(|_| client.locator.remote_for(&origin.repo))
        .ok_or_else(|| Error::NeedsClone(what, origin.repo.name.clone()))
}
