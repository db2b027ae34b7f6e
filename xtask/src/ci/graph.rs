//! Holds the crates to the dependencies that docs/architecture.md allows them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Result, ensure};

use super::cargo;

type Graph = BTreeMap<String, BTreeSet<String>>;

pub(super) fn check() -> Result<()> {
    let documented =
        documented(&fs::read_to_string(crate::workspace_root().join("docs/architecture.md"))?);
    let real = real()?;
    for name in real.keys().chain(documented.keys()) {
        let (uses, may_use) = (real.get(name), documented.get(name));
        ensure!(uses == may_use, "{name} uses {uses:?}, and docs/architecture.md says {may_use:?}");
    }
    Ok(())
}

/// The published libraries, each with the siblings that it needs outside its tests.
fn real() -> Result<Graph> {
    let short = |name: &serde_json::Value| Some(name.as_str()?.strip_prefix("drover-")?.to_owned());
    let metadata = cargo::metadata(&["--no-deps"])?;
    let published = cargo::packages(&metadata).filter(|package| package["publish"].is_null());
    let crates = published.filter_map(|package| {
        let needed = package["dependencies"].as_array()?.iter().filter(|it| it["kind"] != "dev");
        Some((short(&package["name"])?, needed.filter_map(|it| short(&it["name"])).collect()))
    });
    Ok(crates.collect())
}

fn documented(page: &str) -> Graph {
    let rows = page.lines().filter_map(|line| {
        let [_, name, _, _, uses, _] = line.split('|').collect::<Vec<_>>()[..] else { return None };
        let name = name.trim().strip_prefix('`')?.strip_suffix('`')?;
        let uses = uses.split(',').map(str::trim).filter(|name| !name.is_empty());
        Some((name.to_owned(), uses.map(str::to_owned).collect()))
    });
    rows.collect()
}
