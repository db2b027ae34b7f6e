//! Input past each stated limit is refused, under a cap on memory.

use std::process::Command;

use drover_fake_github::{Fault, When};
use drover_testkit::Run;

use crate::stage::{PR, Stage};

/// Runs with at most 256 MiB of data, where the system enforces that.
fn capped(stage: &Stage, line: &str) -> Run {
    let inner = stage.command(line);
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -d 262144 2>/dev/null; exec \"$@\"", "sh"]);
    command.arg(inner.get_program()).args(inner.get_args()).current_dir(stage.sandbox.path());
    command.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Run::of(&mut command)
}

#[track_caller]
fn assert_refused(stage: &Stage, line: &str, words: &str) {
    let run = capped(stage, line);
    let said = format!("{}{}", run.stdout, run.stderr);
    assert!(said.contains(words) && said.len() < 2_000, "{line}: {run:?}");
    assert!(run.code != 0 || line.starts_with("pr-classify"), "{line}: {run:?}");
    assert!(stage.github.writes().is_empty(), "{line}");
}

#[test]
fn a_file_with_no_end_is_refused_wherever_it_is_named() {
    let stage = Stage::green();
    for (line, limit) in [
        ("pr-classify 38 --mock-state", "64 MiB"),
        ("pr-ready --mock-state", "64 MiB"),
        ("pr-ready 38 --trust-config", "4 MiB"),
        ("pr-resolve 38 --disposition", "4 MiB"),
        ("pr-comment 38 --body-file", "4 MiB"),
    ] {
        assert_refused(&stage, &format!("{line} /dev/zero"), &format!("limit of {limit}"));
    }
}

#[test]
fn deeply_nested_json_is_refused() {
    let stage = Stage::green();
    stage.sandbox.write("deep.json", "[".repeat(1 << 20));
    stage.sandbox.write("sparse.json", format!("{:64}", "[").repeat(1 << 14));
    assert_refused(&stage, "pr-ready --mock-state deep.json", "too many values");
    assert_refused(&stage, "pr-ready --mock-state sparse.json", "recursion limit");
    assert_refused(&stage, "pr-resolve 38 --disposition deep.json", "recursion limit");
    stage.github.fault(
        When::any().always(),
        Fault::raw(200, &format!("{{\"data\":{}", "[".repeat(1 << 20))),
    );
    assert_refused(&stage, "pr-ready 38", "not JSON");
}

#[test]
fn costly_yaml_is_refused_from_the_forge_the_working_tree_and_a_trust_list() {
    let level = |n: usize| format!("&a{} [{}]", n + 1, vec![format!("*a{n}"); 9].join(","));
    let nested: Vec<_> = (0..30).map(level).collect();
    let wide = format!("[&a [{}], {}]", "x,".repeat(5_000), "*a,".repeat(5_000));
    let long = format!("[&a {}, {}]", "x".repeat(100_000), "*a,".repeat(10_000));
    for (value, words) in [
        (format!("[&a0 x, {}]", nested.join(", ")), "limit"),
        (wide, "aliases expand past the limit"),
        (long, "aliases expand past the limit"),
        ("&a [*a]".to_owned(), "recursion limit"),
        ("[".repeat(1_000) + &"]".repeat(1_000), "recursion limit"),
        ("- ".repeat(10_000), "line "),
        ("[".repeat(200_000), "limit of 2,000"),
        ("x".repeat(300_000), "limit of 256 KiB"),
    ] {
        let stage = Stage::green();
        stage.sandbox.write("trust.yml", format!("users:\n  {value}"));
        assert_refused(&stage, "pr-ready 38 --trust-config trust.yml", words);
        stage.sandbox.write("sdlc.yaml", format!("pr_check:\n  ignored_authors:\n    {value}"));
        assert_refused(&stage, "pr-classify 38", words);
        let policy = format!("drover:\n  reviewers:\n    {value}");
        stage.repo(|repo| _ = repo.file("main", "sdlc.yaml", &policy));
        assert_refused(&stage, "pr-merge 38", words);
    }
}

#[test]
fn a_state_file_past_the_limit_is_named_and_kept() {
    let stage = Stage::green();
    let cursor = stage.sandbox.write(format!("cursors/{PR}.json"), "");
    std::fs::File::create(&cursor).unwrap().set_len(1 << 30).unwrap();
    assert_refused(
        &stage,
        "pr-classify 38 --cursor-dir cursors",
        "38.json is larger than the limit",
    );
    assert_eq!(cursor.metadata().unwrap().len(), 1 << 30);
}
