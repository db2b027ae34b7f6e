//! `pr-loop`: builds the autopilot from the request, the checkout and the environment.

mod host;
mod programs;
mod request;

use std::path::Path;
use std::time::Duration;

use drover_autopilot::authority::Assessment;
use drover_autopilot::coordinate::{Events, Leases};
use drover_autopilot::fixer::{GitWorkshop, Setup};
use drover_autopilot::{Autopilot, Fixer, LoopOptions, PrLocks, Report};
use drover_facts::PrNumber;
use drover_gate::Programs;
use drover_locate::{LocateError, RepoClient};
use drover_watch::reviewers::Quotas;
use drover_worktree::Git;
use schemars::JsonSchema;
use serde::Serialize;

use self::host::Machine;
pub use self::request::LoopRequest;
use crate::client::Client;
use crate::error::Error;
use crate::input;

const LEASE_TERM: Duration = Duration::from_mins(20);
const EVENT_DEADLINE: Duration = Duration::from_secs(10);

/// How the loop left each pull request.
#[derive(Debug, Serialize, JsonSchema)]
pub struct LoopAnswer {
    /// In the order given.
    pub prs: Vec<Report>,
}

impl Client {
    /// Drives pull requests of one repository to a final state. `progress` hears of each step.
    pub fn drive(
        &self,
        request: &LoopRequest,
        progress: &(dyn Fn(PrNumber, &str) + Sync),
    ) -> Result<LoopAnswer, Error> {
        let prs = match self.chosen(request) {
            Ok((origin, numbers)) => drive(request, self, &origin, &numbers, progress)?,
            Err(Error::Locate(cause @ LocateError::NoPull(..))) => {
                vec![Report::no_pull_request(PrNumber(0), &cause.to_string())]
            }
            Err(error) => return Err(error),
        };
        Ok(LoopAnswer { prs })
    }

    fn chosen(&self, request: &LoopRequest) -> Result<(RepoClient, Vec<PrNumber>), Error> {
        let flag = request.repo.as_deref();
        if request.all {
            let origin = self.locator.repo_client(flag)?;
            let numbers = origin.forge.open_pulls(None)?.iter().map(|pull| pull.number).collect();
            return Ok((origin, numbers));
        }
        let pulls = self.locator.pulls(&request.prs, flag)?;
        let first = pulls
            .first()
            .filter(|first| pulls.iter().all(|it| it.origin.repo == first.origin.repo));
        let several = "these are in several repositories; run one pr-loop in a clone of each";
        let origin = first.ok_or_else(|| Error::Usage(several.to_owned()))?.origin.clone();
        Ok((origin, pulls.iter().map(|pull| pull.number).collect()))
    }
}

fn drive(
    request: &LoopRequest,
    client: &Client,
    origin: &RepoClient,
    numbers: &[PrNumber],
    progress: &(dyn Fn(PrNumber, &str) + Sync),
) -> Result<Vec<Report>, Error> {
    let remote = client.locator.checkout()?.and_then(|_| client.locator.remote_for(&origin.repo));
    let programs = programs::choose(request, client, origin, remote)?;
    let state = client.state_folder(Some(&origin.repo))?;
    let workshop = match programs.fixer {
        Some(_) => Some(workshop(request, client, origin, &programs, &state)?),
        None => None,
    };
    let dry_run = request.options.dry_run;
    let locks =
        if dry_run { PrLocks::default() } else { seats(request, client, origin, &programs)? };
    let gate = &client.gate(origin)?;
    let host =
        Machine { request, client, origin, gate, quotas: Quotas::in_folder(&state), progress };
    let responder = client.responder(origin, None)?;
    let autopilot = Autopilot::new(gate, &host, responder, orders(request))
        .with_workshop(workshop.as_ref().map(|workshop| workshop as &dyn Fixer))
        .with_locks(locks, client.lanes(origin, dry_run)?);
    let reports = autopilot.run(numbers, client.meter.clone())?;
    gate.misuse()?;
    Ok(reports)
}

fn orders(request: &LoopRequest) -> LoopOptions {
    let mut options = request.options.clone();
    let read =
        |path: &Path| assessment(path).map_err(|cause| format!("{}: {cause}", path.display()));
    options.grants.assessment = request.assessment.as_deref().map(read);
    options
}

fn assessment(path: &Path) -> Result<Assessment, String> {
    let text = input::text(path).map_err(|error| error.to_string())?;
    let real = path.canonicalize().unwrap_or_default();
    let git = Git::new(real.parent().unwrap_or(Path::new("/")));
    if git.call(&["ls-files", "--error-unmatch", "--"]).args([&real]).text().is_ok() {
        return Err(
            "git tracks it, so a pull request could have written it; keep it outside".into()
        );
    }
    Assessment::parse(&text).map_err(|error| error.to_string())
}

fn workshop(
    request: &LoopRequest,
    client: &Client,
    origin: &RepoClient,
    programs: &Programs,
    state: &Path,
) -> Result<GitWorkshop, Error> {
    Ok(GitWorkshop::new(Setup {
        checkout: client.locator.main_root().to_owned(),
        remote: remote(client, origin, "a fixer")?.to_owned(),
        folder: state.join("worktrees"),
        fixer: programs.fixer.clone(),
        verify: programs.verify.clone(),
        fixer_deadline: request.fixer_timeout,
        verify_deadline: request.fixer_timeout,
        environment: client.locator.environment.all(),
        trusted_heads: request.trusted_heads.clone(),
        forge: Some(origin.forge.clone()),
    }))
}

fn seats(
    request: &LoopRequest,
    client: &Client,
    origin: &RepoClient,
    programs: &Programs,
) -> Result<PrLocks, Error> {
    let seats = PrLocks::in_folders(client.lock_folders(&origin.repo, "loops")?);
    if !request.coordinate {
        return Ok(seats);
    }
    let machine = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let remote = remote(client, origin, "--coordinate")?;
    let leases = Leases::new(
        client.locator.main_root(),
        remote,
        &format!("pr-loop on {machine}"),
        LEASE_TERM,
    );
    let argv = programs.events.iter().flat_map(|command| command.argv()).cloned().collect();
    Ok(seats
        .coordinated(leases, Events::new(argv, client.locator.environment.all(), EVENT_DEADLINE)))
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
