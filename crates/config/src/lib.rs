//! `sdlc.yaml`, which Drover shares with other tools.
//!
//! Two top-level keys are ours, and the rest are ignored. A mistake under `pr_check:` gives a
//! warning and the default ([`PrCheck::parse`]), since a verdict is still wanted. A mistake under
//! `drover:` is an error ([`drover_block`]), since that block decides what may merge. Its shape
//! belongs to the crates that act on it, so the caller names the type.
//!
//! This is the only crate that knows YAML, and it reads no file.

mod command_line;
mod fields;
mod gh_hosts;
mod lenient;
mod limits;
mod locate;
mod mistake;
mod pattern;
mod pr_check;
mod strays;
mod yaml;

use serde::de::DeserializeOwned;

pub use command_line::{CommandLine, InvalidCommandLine};
pub use gh_hosts::gh_hosts;
use lenient::{Lenient, folded};
pub use mistake::{FILE_NAME, Mistake};
pub use pattern::{InvalidPattern, PathPattern};
pub use pr_check::{AuthorComments, PrCheck};

/// Reads the `drover:` block. A key that is absent, empty or null takes its default.
pub fn drover_block<T: DeserializeOwned + Default>(text: &str) -> Result<T, Mistake> {
    typed(text, Some("drover"), yaml::block(text, "drover")?)
}

/// Fails if settings that were meant for the `drover:` block stand elsewhere. `makes_sense` helps
/// to tell those from another tool's: it says whether the caller could act on a block.
pub fn refuse_strays<T: DeserializeOwned>(
    text: &str,
    makes_sense: impl Fn(T) -> bool,
) -> Result<(), Mistake> {
    let is_valid = |value| T::deserialize(Lenient::new(value)).is_ok_and(&makes_sense);
    strays::check(text, yaml::block(text, "drover")?.as_ref(), fields::of::<T>(), &is_valid)
}

/// Whether the text has a `drover:` block, or names one and cannot be parsed.
pub fn has_drover_settings(text: &str) -> bool {
    yaml::block(text, "drover").map_or(text.contains("drover"), |block| block.is_some())
}

/// Whether two texts say the same under `drover:`.
pub fn same_drover_settings(one: &str, other: &str) -> bool {
    one == other || yaml::block(one, "drover") == yaml::block(other, "drover")
}

/// For a file that no other tool shares: it is a mistake if it has settings, and no `drover:`.
pub fn require_drover_block(text: &str) -> Result<(), Mistake> {
    let keys = yaml::top_level_keys(text)?;
    match keys.iter().find(|key| folded(key) != "prcheck") {
        Some(key) if yaml::block(text, "drover")?.is_none() && folded(key) != "drover" => {
            Err(Mistake::at(text, &[key], "only the settings under `drover:` are read"))
        }
        _ => Ok(()),
    }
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
    serde_path_to_error::deserialize(Lenient::new(value)).map_err(|error| {
        let steps = error.path().iter().map(ToString::to_string);
        let path: Vec<String> = key.map(str::to_owned).into_iter().chain(steps).collect();
        Mistake::at(text, &path, &error.into_inner().to_string())
    })
}

/// Reads the block under a top-level `key` of another tool's file. One of the `telling` keys
/// anywhere else shows that the block was misplaced or misnamed.
pub fn foreign_block<T: DeserializeOwned>(
    text: &str,
    key: &str,
    telling: &[&str],
) -> Result<Option<T>, Mistake> {
    let block = typed::<Option<T>>(text, Some(key), yaml::block(text, key)?)?;
    let mut beside = yaml::whole(text)?.unwrap_or_default();
    beside
        .as_mapping_mut()
        .into_iter()
        .for_each(|keys| keys.retain(|it, _| !strays::is_named(it, key)));
    match strays::path_to(&beside, telling) {
        Some(path) => {
            let cure = format!("it would not be read there; indent it under a top-level `{key}:`");
            Err(Mistake::at(text, &path, &cure))
        }
        None => Ok(block),
    }
}
