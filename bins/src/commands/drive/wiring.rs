//! Builds the autopilot from the flags, the checkout and the environment.

use std::path::Path;
use std::time::Duration;

use drover_autopilot::authority::{Assessment, Grants};
use drover_autopilot::coordinate::{Events, Leases};
use drover_autopilot::fixer::{GitWorkshop, Setup};
use drover_autopilot::{Autopilot, Fixer, LoopOptions, PrLocks, Report};
use drover_facts::{PrNumber, SystemClock};
use drover_shepherd::Lanes;
use drover_worktree::Git;

use super::host::Machine;
use super::{Args, programs};
use crate::context::{Context, Site};
use crate::error::Error;
use crate::settings::Programs;
use crate::{input, merging};

const LEASE_TERM: Duration = Duration::from_mins(20);
const EVENT_DEADLINE: Duration = Duration::from_secs(10);

pub(super) fn drive(
    args: &Args,
    context: &Context,
    site: &Site,
    numbers: &[PrNumber],
) -> Result<Vec<Report>, Error> {
    let remote = context.checkout()?.and_then(|_| context.remote_for(&site.repo));
    let programs = programs::choose(args, context, site, remote)?;
    let state = context.state_folder(Some(&site.repo))?;
    let workshop = match programs.fixer {
        Some(_) => Some(workshop(args, context, site, &programs, &state)?),
        None => None,
    };
    let locks = match args.dry_run {
        true => (PrLocks::default(), Lanes::default()),
        false => (seats(args, context, site, &programs)?, merging::lanes(context, site)?),
    };
    let host = Machine::new(args, context, site, &state);
    let responder = context.responder(site, None)?;
    let autopilot = Autopilot::new(&*site.forge, &SystemClock, &host, responder, orders(args))
        .with_workshop(workshop.as_ref().map(|workshop| workshop as &dyn Fixer))
        .with_locks(locks.0, locks.1);
    let reports = autopilot.run(numbers, context.meter())?;
    host.misuse()?;
    Ok(reports)
}

fn orders(args: &Args) -> LoopOptions {
    let assessment = args
        .assessment
        .as_deref()
        .map(|path| assessment(path).map_err(|cause| format!("{}: {cause}", path.display())));
    LoopOptions {
        once: args.once,
        dry_run: args.dry_run,
        adopt: args.adopt,
        keep_branch: args.keep_branch,
        interval: args.interval,
        timeout: args.timeout,
        jobs: args.jobs.into(),
        grants: Grants {
            approved: args.approved.clone(),
            assessment,
            qa_runs: args.qa_runs.clone(),
            ..Default::default()
        },
    }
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
    args: &Args,
    context: &Context,
    site: &Site,
    programs: &Programs,
    state: &Path,
) -> Result<GitWorkshop, Error> {
    Ok(GitWorkshop::new(Setup {
        checkout: context.main_root().to_owned(),
        remote: remote(context, site, "a fixer")?.to_owned(),
        folder: state.join("worktrees"),
        fixer: programs.fixer.clone(),
        verify: programs.verify.clone(),
        fixer_deadline: args.fixer_timeout,
        verify_deadline: args.fixer_timeout,
        environment: std::env::vars_os().collect(),
        trusted_heads: args.trusted_heads.clone(),
        forge: Some(site.forge.clone()),
    }))
}

fn seats(
    args: &Args,
    context: &Context,
    site: &Site,
    programs: &Programs,
) -> Result<PrLocks, Error> {
    let seats = PrLocks::in_folders(merging::lock_folders(context, site, "loops")?);
    if !args.coordinate {
        return Ok(seats);
    }
    let machine = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let remote = remote(context, site, "--coordinate")?;
    let leases =
        Leases::new(context.main_root(), remote, &format!("pr-loop on {machine}"), LEASE_TERM);
    let argv = programs.events.iter().flat_map(|command| command.argv()).cloned().collect();
    Ok(seats.coordinated(leases, Events::new(argv, std::env::vars_os().collect(), EVENT_DEADLINE)))
}

fn remote<'a>(context: &'a Context, site: &Site, what: &str) -> Result<&'a str, Error> {
    context.checkout()?.and_then(|_| context.remote_for(&site.repo)).ok_or_else(|| {
        Error::Failed(format!("{what} needs a clone of {}; run pr-loop in one", site.repo.name))
    })
}
