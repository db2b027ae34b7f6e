//! `sdlc.yaml`, which Drover shares with other tools.
//!
//! Two top-level keys are ours, and the rest are ignored. A mistake under `pr_check:` gives a
//! warning and the default ([`PrCheck::parse`]), since a verdict is still wanted. A mistake under
//! `drover:` is an error ([`drover_block`]), since that block decides what may merge. Its shape
//! belongs to the crates that act on it, so the caller names the type.
//!
//! This is the only crate that knows YAML, and it reads no file.

mod gh_hosts;
mod limits;
mod locate;
mod mistake;
mod pr_check;
mod yaml;

use serde::de::DeserializeOwned;

pub use gh_hosts::gh_hosts;
pub use mistake::Mistake;
pub use pr_check::{AuthorComments, PrCheck};

/// The configuration's name, at the root of a repository.
pub const FILE_NAME: &str = "sdlc.yaml";

/// Reads the `drover:` block. A key that is absent, empty or null takes its default.
pub fn drover_block<T: DeserializeOwned + Default>(text: &str) -> Result<T, Mistake> {
    let Some(block) = yaml::block(text, "drover")? else { return Ok(T::default()) };
    serde_path_to_error::deserialize(block).map_err(|error| {
        let steps = error.path().iter().map(ToString::to_string);
        let path: Vec<String> = std::iter::once("drover".to_owned()).chain(steps).collect();
        Mistake::at(text, &path, &error.into_inner().to_string())
    })
}
