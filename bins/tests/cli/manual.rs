//! The manual and the plugin speak only of what exists.

mod examples;
mod mentions;
mod page;

use std::fs;
use std::path::{Path, PathBuf};

use drover_testkit::{Run, Sandbox};
use serde_json::Value;

use self::page::Page;
use crate::stage::drover;

const SKILLS: [&str; 6] =
    ["pr-check", "pr-checks", "pr-loop", "pr-monitoring", "pr-shepherd", "pr-train"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

fn stems(folder: &str) -> Vec<String> {
    let stem = |path: &PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    entries(&root().join(folder)).iter().map(stem).collect()
}

fn with_descendants(path: PathBuf) -> Vec<PathBuf> {
    match path.is_dir() {
        true => entries(&path).into_iter().flat_map(with_descendants).collect(),
        false => vec![path],
    }
}

#[test]
fn the_catalogue_lists_every_binary() {
    let mut names: Vec<_> =
        drover::commands::all().iter().map(|it| it.get_name().to_owned()).collect();
    names.sort();
    assert_eq!(names, stems("bins/src/bin"), "mend bins/src/commands/catalogue.rs");
}

#[test]
fn drover_lists_the_commands_and_runs_each_by_its_short_name() {
    let run = |line: &str| Run::of(&mut drover(&Sandbox::new(), line));
    let listing = run("drover").success();
    for name in stems("bins/src/bin").iter().filter_map(|name| name.strip_prefix("pr-")) {
        assert!(listing.contains(&format!("\n  {name} ")), "{name}: {listing}");
        assert_eq!(
            run(&format!("drover {name} -h")).success(),
            run(&format!("pr-{name} -h")).success()
        );
    }
    let slip = run("drover redy");
    assert!(slip.code == 2 && slip.stderr.contains("'ready'"), "{slip:?}");
}

#[test]
fn every_binarys_help_has_an_example_and_its_exit_codes() {
    let sandbox = Sandbox::new();
    for name in stems("bins/src/bin") {
        let help = Run::of(&mut drover(&sandbox, &format!("{name} --help"))).success();
        let example = help.split_once("\nExample").map_or("", |(_, example)| example);
        assert!(example.contains(&name) && help.contains("\nExit code"), "{help}");
    }
}

#[test]
fn every_command_flag_and_link_in_the_manual_and_the_skills_exists() {
    let nested = ["docs", "plugin", "crates/README.md"].map(|path| root().join(path));
    let paths = nested.into_iter().flat_map(with_descendants);
    let paths = paths.chain(entries(root()).into_iter().filter(|it| it.ends_with("README.md")));
    let mut mistakes = Vec::new();
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "md")) {
        let name = path.strip_prefix(root()).unwrap().display();
        let found = mentions::mistakes(&Page::read(&path));
        mistakes.extend(found.iter().map(|mistake| format!("{name}: {mistake}")));
    }
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

#[test]
fn each_kind_of_mistake_in_a_page_is_found() {
    for (markdown, expected) in [
        ("`pr-ready 38 --json | jq -r .state`, `-R/--repo`, `git push --force`", None),
        ("`pr-ready --head \"$(git rev-parse --short HEAD)\"`, `pr-shepherd`", None),
        ("# The `top`\n[a](#the-top) [b](commands.md#pr-ready) [c](https://example.com)", None),
        ("`cargo xtask ci`, with `--advisories`", None),
        ("`pr-redy 38`", Some("there is no command pr-redy")),
        ("`pr-check 38 --json`", Some("there is no command pr-check")),
        ("```sh\nA=b pr-ready \\\n  --queue\n```", Some("pr-ready has no --queue")),
        ("```console\n$ pr-stack && pr-logs -z\n```", Some("pr-logs has no -z")),
        ("| a |\n|---|\n| `--sideways N` |", Some("no command has --sideways")),
        ("```console\n$ cargo xtask deploy\n```", Some("there is no task deploy")),
        ("`cargo xtask ci --fast`", Some("cargo xtask ci has no --fast")),
        ("![a](gone.svg)", Some("the link gone.svg leads nowhere")),
        ("[a](commands.md#gone)", Some("the link commands.md#gone leads nowhere")),
    ] {
        let page = Page::parse(&root().join("docs/page.md"), markdown);
        assert_eq!(mentions::mistakes(&page), Vec::from_iter(expected), "{markdown}");
    }
}

#[test]
fn each_skill_is_short_and_has_the_front_matter_that_agents_need() {
    assert_eq!(stems("plugin/skills"), SKILLS);
    for name in SKILLS {
        let skill = read(&format!("plugin/skills/{name}/SKILL.md"));
        let lines: Vec<_> = skill.lines().collect();
        assert!(lines.len() < 40, "{name} has {} lines", lines.len());
        assert_eq!([lines[0], lines[1], lines[3]], ["---", &format!("name: {name}"), "---"]);
        let description = lines[2].strip_prefix("description: ").unwrap();
        let is_plain_yaml = !description.contains(": ") && !description.contains(" #");
        assert!(description.len() <= 1024 && is_plain_yaml, "{description}");
    }
}

#[test]
fn both_marketplaces_lead_to_the_plugin_at_this_version() {
    let json = |path: &str| serde_json::from_str::<Value>(&read(path)).unwrap();
    for (marketplace, source, manifest) in [
        (".claude-plugin/marketplace.json", "/source", ".claude-plugin/plugin.json"),
        (".agents/plugins/marketplace.json", "/source/path", ".codex-plugin/plugin.json"),
    ] {
        let entry = &json(marketplace)["plugins"][0];
        let folder = entry.pointer(source).and_then(Value::as_str).unwrap();
        let manifest = json(&format!("{folder}/{manifest}"));
        assert_eq!(manifest["name"], entry["name"]);
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
        assert!(json(&format!("{folder}/.mcp.json"))["mcpServers"]["drover"].is_object());
    }
}
