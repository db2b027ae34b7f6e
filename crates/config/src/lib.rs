//! `sdlc.yaml`, which Drover shares with other tools.
//!
//! Two top-level keys are ours, and the rest are ignored. A mistake under `pr_check:` gives a
//! warning and the default ([`PrCheck::parse`]), since a verdict is still wanted. A mistake under
//! `drover:` is an error ([`drover_block`]), since that block decides what may merge. Its shape
//! belongs to the crates that act on it, so the caller names the type.
//!
//! This is the only crate that knows YAML, and it reads no file.

mod command_line;
mod gh_hosts;
mod limits;
mod locate;
mod mistake;
mod pattern;
mod pr_check;
mod yaml;

use serde::de::DeserializeOwned;

pub use command_line::{CommandLine, InvalidCommandLine};
pub use gh_hosts::gh_hosts;
pub use mistake::Mistake;
pub use pattern::{InvalidPattern, PathPattern};
pub use pr_check::{AuthorComments, PrCheck};

/// The configuration's name, at the root of a repository.
pub const FILE_NAME: &str = "sdlc.yaml";

/// Reads the `drover:` block. A key that is absent, empty or null takes its default.
pub fn drover_block<T: DeserializeOwned + Default>(text: &str) -> Result<T, Mistake> {
    typed(text, Some("drover"), yaml::block(text, "drover")?)
}

/// Reads all of some other YAML file, as leniently. Word a mistake with [`Mistake::unnamed`].
pub fn whole_file<T: DeserializeOwned + Default>(text: &str) -> Result<T, Mistake> {
    typed(text, None, yaml::whole(text)?)
}

fn typed<T: DeserializeOwned + Default>(
    text: &str,
    key: Option<&str>,
    value: Option<serde_yaml::Value>,
) -> Result<T, Mistake> {
    let Some(value) = value else { return Ok(T::default()) };
    serde_path_to_error::deserialize(value).map_err(|error| {
        let steps = error.path().iter().map(ToString::to_string);
        let path: Vec<String> = key.map(str::to_owned).into_iter().chain(steps).collect();
        Mistake::at(text, &path, &error.into_inner().to_string())
    })
}
