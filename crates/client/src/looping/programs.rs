//! The commands that the loop runs. None of them ever comes from a pull request.

use drover_autopilot::fixer::{anchored, missing_program};
use drover_config::{CommandLine, FILE_NAME, Mistake, require_drover_block};
use drover_facts::decode_text;
use drover_gate::Programs;
use drover_locate::RepoClient;
use drover_worktree::Git;
use drover_worktree::objects::file_at;

use super::request::LoopRequest;
use crate::client::Client;
use crate::error::Error;
use crate::input::{self, InputError};

/// From the flags, else the user's own file, else the default branch as this checkout last fetched it.
pub(super) fn choose(
    request: &LoopRequest,
    client: &Client,
    origin: &RepoClient,
    remote: Option<&str>,
) -> Result<Programs, Error> {
    let here = std::path::absolute(&client.locator.folder).unwrap_or_default();
    let fixer = request.fixer.clone().map(|fixer| anchored(&fixer, &here));
    let named =
        [("fixer", &fixer), ("verify", &request.verify), ("walkthrough", &request.walkthrough)];
    for (flag, command) in named {
        if let Some(fault) = fault(client, command.as_ref()) {
            return Err(Error::Usage(format!("--{flag}: {fault}")));
        }
    }
    let flags = Programs { fixer, verify: request.verify.clone(), ..Programs::default() };
    let base = remote.map(|remote| of_base(client, origin, remote)).transpose()?;
    let mut programs = layered(client, flags, base.unwrap_or_default())?;
    // A machine that lacks the team's agent can still wait and merge.
    if programs.fixer.is_some()
        && let Some(fault) =
            fault(client, programs.fixer.as_ref()).or(fault(client, programs.verify.as_ref()))
    {
        client.warning(format_args!("going on with no fixer: {fault}"));
        programs.fixer = None;
    }
    Ok(programs)
}

/// Each from the flags, else the user's own file, else the base's.
pub(crate) fn layered(client: &Client, flags: Programs, base: Programs) -> Result<Programs, Error> {
    let layers = [flags, of_user(client)?, base];
    let first = |pick: fn(&Programs) -> &Option<CommandLine>| {
        layers.iter().find_map(|layer| pick(layer).clone()).and_then(CommandLine::or_none)
    };
    Ok(Programs {
        fixer: first(|it| &it.fixer).map(|fixer| anchored(&fixer, client.locator.main_root())),
        verify: first(|it| &it.verify),
        events: first(|it| &it.events),
        merge_ledger: first(|it| &it.merge_ledger),
        budget: layers.iter().find_map(|layer| layer.budget),
    })
}

/// Found only in a round, a mistyped name would cost that round and the fixer's work.
pub(crate) fn fault(client: &Client, command: Option<&CommandLine>) -> Option<String> {
    let program = missing_program(command?, client.locator.environment.get("PATH")?.as_ref())?;
    let cure = match program.contains('/') {
        true => "check that it exists and is executable",
        false => "check that it is installed and on PATH",
    };
    Some(format!("cannot run {program}; {cure}"))
}

fn of_user(client: &Client) -> Result<Programs, Error> {
    let Some(folder) = client.locator.environment.config_home() else {
        return Ok(Programs::default());
    };
    let path = folder.join("drover").join(FILE_NAME);
    match input::text(&path) {
        Ok(text) => Programs::parse(&text)
            .and_then(|programs| require_drover_block(&text).map(|()| programs))
            .map_err(Error::about(path.display())),
        Err(InputError::NotFound) if path.with_extension("yml").exists() => {
            Err(Error::about(path.with_extension("yml").display())(Mistake::misnamed()))
        }
        Err(InputError::NotFound) => Ok(Programs::default()),
        Err(error) => Err(Error::about(path.display())(error)),
    }
}

fn of_base(client: &Client, origin: &RepoClient, remote: &str) -> Result<Programs, Error> {
    let git = Git::new(client.locator.project_root());
    let name = match format!("refs/remotes/{remote}/HEAD") {
        name if git.commit(&name).is_some() => name,
        _ => format!("refs/remotes/{remote}/{}", origin.forge.default_branch()?),
    };
    let Ok(Some(bytes)) = file_at(&git, &name, FILE_NAME) else {
        return Ok(Programs::default());
    };
    let text = decode_text(&bytes).map_err(Error::about(format!("{FILE_NAME} on {name}")))?;
    Programs::parse(&text).map_err(Error::about(format!("on {name} (mend it there, and fetch)")))
}
