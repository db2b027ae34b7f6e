//! The commands that the loop runs. None of them ever comes from a pull request.

use drover_autopilot::fixer::CommandLine;
use drover_config::FILE_NAME;
use drover_facts::decode_text;
use drover_worktree::Git;

use super::Args;
use crate::context::{Context, Site};
use crate::error::Error;
use crate::input::{self, InputError};
use crate::settings::Programs;

/// From the flags, else the user's own file, else the default branch as this checkout last fetched it.
pub(super) fn choose(
    args: &Args,
    context: &Context,
    site: &Site,
    remote: Option<&str>,
) -> Result<Programs, Error> {
    let flags = Programs { fixer: args.fixer.clone(), verify: args.verify.clone(), events: None };
    let base = remote.map(|remote| of_base(context, site, remote)).transpose()?;
    let layers = [flags, of_user(context)?, base.unwrap_or_default()];
    let first = |pick: fn(&Programs) -> &Option<CommandLine>| {
        layers.iter().find_map(|layer| pick(layer).clone()).and_then(CommandLine::or_none)
    };
    Ok(Programs {
        fixer: first(|it| &it.fixer),
        verify: first(|it| &it.verify),
        events: first(|it| &it.events),
    })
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
