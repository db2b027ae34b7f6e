//! The commands that the loop runs. None of them ever comes from a pull request.

use drover_autopilot::fixer::{anchored, missing_program};
use drover_config::{CommandLine, FILE_NAME};
use drover_facts::decode_text;
use drover_worktree::Git;

use super::Args;
use crate::context::{Context, Site};
use crate::error::Error;
use crate::input::{self, InputError};
use crate::output;
use crate::settings::Programs;

/// From the flags, else the user's own file, else the default branch as this checkout last fetched it.
pub(super) fn choose(
    args: &Args,
    context: &Context,
    site: &Site,
    remote: Option<&str>,
) -> Result<Programs, Error> {
    let here = std::env::current_dir().unwrap_or_default();
    let fixer = args.fixer.clone().map(|fixer| anchored(&fixer, &here));
    let named = [("fixer", &fixer), ("verify", &args.verify), ("walkthrough", &args.walkthrough)];
    for (flag, command) in named {
        if let Some(fault) = fault(context, command.as_ref()) {
            return Err(Error::Usage(format!("--{flag}: {fault}")));
        }
    }
    let flags = Programs { fixer, verify: args.verify.clone(), events: None };
    let base = remote.map(|remote| of_base(context, site, remote)).transpose()?;
    let layers = [flags, of_user(context)?, base.unwrap_or_default()];
    let first = |pick: fn(&Programs) -> &Option<CommandLine>| {
        layers.iter().find_map(|layer| pick(layer).clone()).and_then(CommandLine::or_none)
    };
    let mut fixer = first(|it| &it.fixer).map(|fixer| anchored(&fixer, context.main_root()));
    let verify = first(|it| &it.verify);
    // A machine that lacks the team's agent can still wait and merge.
    if fixer.is_some()
        && let Some(fault) = fault(context, fixer.as_ref()).or(fault(context, verify.as_ref()))
    {
        output::warning(format_args!("going on with no fixer: {fault}"));
        fixer = None;
    }
    Ok(Programs { fixer, verify, events: first(|it| &it.events) })
}

/// Found only in a round, a mistyped name would cost that round and the fixer's work.
fn fault(context: &Context, command: Option<&CommandLine>) -> Option<String> {
    let program = missing_program(command?, context.environment.get("PATH")?.as_ref())?;
    let cure = match program.contains('/') {
        true => "check that it exists and is executable",
        false => "check that it is installed and on PATH",
    };
    Some(format!("cannot run {program}; {cure}"))
}

fn of_user(context: &Context) -> Result<Programs, Error> {
    let environment = &context.environment;
    let home = || environment.path("HOME").map(|home| home.join(".config"));
    let Some(folder) = environment.path("XDG_CONFIG_HOME").or_else(home) else {
        return Ok(Programs::default());
    };
    let path = folder.join("drover").join(FILE_NAME);
    let failed =
        |error: &dyn std::fmt::Display| Error::Failed(format!("{}: {error}", path.display()));
    match input::text(&path) {
        Ok(text) => Programs::parse(&text).map_err(|mistake| failed(&mistake)),
        Err(InputError::NotFound) => Ok(Programs::default()),
        Err(error) => Err(failed(&error)),
    }
}

fn of_base(context: &Context, site: &Site, remote: &str) -> Result<Programs, Error> {
    let git = Git::new(context.project_root());
    let name = match format!("refs/remotes/{remote}/HEAD") {
        name if git.commit(&name).is_some() => name,
        _ => format!("refs/remotes/{remote}/{}", site.forge.default_branch()?),
    };
    let Ok(bytes) = git.call(&["cat-file", "blob", &format!("{name}:{FILE_NAME}")]).bytes() else {
        return Ok(Programs::default());
    };
    let failed = |error: &dyn std::fmt::Display| {
        Error::Failed(format!("{error} (as it stands on {name}; mend it there, and fetch)"))
    };
    Programs::parse(&decode_text(&bytes).map_err(|it| failed(&it))?).map_err(|it| failed(&it))
}
