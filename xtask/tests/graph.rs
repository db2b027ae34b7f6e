//! Holds the crates to the dependencies that docs/architecture.md allows them.

#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

type Graph = BTreeMap<String, BTreeSet<String>>;

fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn packages() -> Vec<Value> {
    let metadata = cargo("metadata --locked --no-deps --format-version=1");
    serde_json::from_str::<Value>(&metadata).unwrap()["packages"].as_array().unwrap().clone()
}

/// The published libraries, each with the siblings that it needs outside its tests.
fn real() -> Graph {
    let short = |name: &Value| Some(name.as_str()?.strip_prefix("drover-")?.to_owned());
    let published =
        packages().into_iter().filter(|it| it["publish"].is_null() && it["name"] != "drover-cli");
    let crates = published.filter_map(|package| {
        let needed = package["dependencies"].as_array()?.iter().filter(|it| it["kind"] != "dev");
        Some((short(&package["name"])?, needed.filter_map(|it| short(&it["name"])).collect()))
    });
    crates.collect()
}

fn documented() -> Graph {
    let rows = include_str!("../../docs/architecture.md").lines().filter_map(|line| {
        let [_, name, _, uses, _] = line.split('|').collect::<Vec<_>>()[..] else { return None };
        let name = name.trim().strip_prefix('`')?.strip_suffix('`')?;
        let uses = uses.split(',').map(str::trim).filter(|name| !name.is_empty());
        Some((name.to_owned(), uses.map(str::to_owned).collect()))
    });
    rows.collect()
}

#[test]
fn each_crate_uses_exactly_the_siblings_that_the_architecture_page_gives_it() {
    let (real, documented) = (real(), documented());
    let names: BTreeSet<_> = real.keys().chain(documented.keys()).collect();
    let wrong = names.into_iter().filter(|name| real.get(*name) != documented.get(*name));
    let wrong: Vec<_> = wrong.map(|name| (name, real.get(name))).collect();
    assert_eq!(wrong, [], "these crates use other siblings than docs/architecture.md says");
}

#[test]
fn crates_for_tests_stand_apart_and_are_never_published() {
    for package in packages().iter().filter(|package| package["name"] != "xtask") {
        let is_for_tests = package["manifest_path"].as_str().unwrap().contains("/crates/testing/");
        assert_eq!(is_for_tests, !package["publish"].is_null(), "{}", package["name"]);
    }
}

#[test]
fn an_embedder_of_classify_compiles_no_http_git_or_async_runtime() {
    let tree = cargo(
        "tree --locked --package=drover-classify --all-features --edges=no-dev --prefix=none",
    );
    let names: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(names.contains("drover-facts"));
    assert!(names.is_disjoint(&["reqwest", "git2", "tokio"].into()), "{names:?}");
}
