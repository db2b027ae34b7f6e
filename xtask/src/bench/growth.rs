//! How each command's cost grows when its job is ten times the size.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use drover_fake_github::Repo;
use serde_json::{Value, json};

use super::rig::{Cost, Rig};
use super::work::{large, typical};

/// A definition whose pattern is dear to compile.
const REVIEWER: &str = r"{name: NAME, users: [NAME], signals: [{means: done, pattern: 'Reviewed (?P<commit>\w{7,40})'}]}";

type Fill = fn(&mut Repo, u64);

/// What there are 100 or 1,000 of, and the commands that are run on them.
const JOBS: [(&str, Fill, &[&str]); 4] = [
    (
        "PRs",
        |repo, size| typical(size)(repo),
        &[
            "pr-status",
            "pr-watch --until checks",
            "pr-merge --all --dry-run",
            "pr-loop --all --dry-run",
            "pr-doctor",
        ],
    ),
    ("PRs, three reviewers of your own", own_reviewers, &["pr-status", "pr-loop --all --dry-run"]),
    (
        "threads and checks, five comments for each",
        |repo, size| large(size)(repo),
        &[
            "pr-ready 1",
            "pr-classify 1",
            "pr-feedback 1 --all",
            "pr-comment 1 Thanks --dry-run",
            "pr-logs 1",
            "pr-stack 1",
        ],
    ),
    (
        "open findings",
        open_findings,
        &["pr-feedback 1 --max-bytes 0", "pr-resolve 1 --dry-run --disposition rows.json"],
    ),
];

pub(super) fn print(binaries: &Path) -> Result<()> {
    println!(
        "\n| 100, then 1,000 | Command | CPU, ms | Requests | Peak memory, MB |\n|---|---|--:|--:|--:|"
    );
    for (job, fill, lines) in JOBS {
        let [small, large] = [100, 1000].map(|size| measure(binaries, fill, size, lines));
        for ((line, small), large) in lines.iter().zip(small?).zip(large?) {
            let both = |figure: fn(Cost) -> u128| format!("{}, {}", figure(small), figure(large));
            let cpu = both(|it| it.cpu.unwrap_or_default().as_millis());
            let memory = both(|it| (it.peak_kib.unwrap_or(0) * 1024 / 1_000_000).into());
            let command = line.split(' ').next().unwrap_or_default();
            println!(
                "| {job} | {command} | {cpu} | {} | {memory} |",
                both(|it| it.requests as u128)
            );
        }
    }
    Ok(())
}

fn measure(binaries: &Path, fill: Fill, size: u64, lines: &[&str]) -> Result<Vec<Cost>> {
    let rig = Rig::new(binaries, |repo| fill(repo, size))?;
    rig.github.edit(|world| world.latency = Duration::ZERO);
    let row = |n| json!({"dedup_key": format!("src/file_{n}.rs:close-pool-first"), "verdict": "pushed-back", "reply_draft": "Dropping it closes it."});
    rig.sandbox.write("rows.json", Value::from_iter((1..=size).map(row)).to_string());
    let proof =
        |line: &str| if line.starts_with("pr-resolve") { r#""gate_failures":[]"# } else { "" };
    lines.iter().map(|line| rig.measure(&[line], proof(line), 1)).collect()
}

fn own_reviewers(repo: &mut Repo, size: u64) {
    let reviewers = ["one", "two", "three"].map(|name| REVIEWER.replace("NAME", name));
    repo.file("main", "sdlc.yaml", format!("drover:\n  reviewers: [{}]\n", reviewers.join(", ")));
    typical(size)(repo);
}

fn open_findings(repo: &mut Repo, size: u64) {
    let mut pr = repo.open_pr(1, "feature");
    (1..=size).for_each(|n| {
        _ = pr.thread("bob", &format!("src/file_{n}.rs"), 7, "Close the pool first.")
    });
}
