//! Prints what landing 100 pull requests costs, and how long a batch takes to build, for
//! `cargo xtask bench`.

#![allow(clippy::print_stdout)]

#[path = "../tests/train/model.rs"]
mod model;

use std::fmt::Write;
use std::time::Instant;

use drover_facts::{PrNumber, SystemClock};
use drover_gate::TrainSettings;
use drover_testkit::{GitRepo, Run, Sandbox};
use drover_train::{BatchGit, Built, Member, RemoteGit, TrainError};
use drover_worktree::Git;

use self::model::Model;

const FLEETS: u32 = 2000;
const HOURS_A_RUN: f64 = 0.25;

fn main() -> Result<(), TrainError> {
    println!("| Culprits | Way | CI runs | Hours | Good PRs ejected |\n|--:|---|--:|--:|--:|");
    let train = |model: Model| model.by_train(false, TrainSettings::default());
    let ways = [
        ("lane", Model::by_lane as fn(_) -> _),
        ("batch and halve", Model::by_halving),
        ("train", train),
    ];
    for culprits in [0.0, 2.0, 5.0, 10.0] {
        for (way, land) in ways {
            let ends: Vec<_> = (0..FLEETS)
                .map(|seed| land(Model::random(seed.into(), culprits / 100.0)))
                .collect();
            let mean = |of: fn(&Model) -> f64| ends.iter().map(of).sum::<f64>() / f64::from(FLEETS);
            let (runs, hours) =
                (mean(|it| it.runs.into()), mean(|it| it.rounds.into()) * HOURS_A_RUN);
            let ejected = mean(|it| it.good_ones_ejected() as f64) / (100.0 - culprits) * 100.0;
            println!("| {culprits}% | {way} | {runs:.1} | {hours:.1} | {ejected:.3}% |");
        }
    }
    build_a_batch()
}

fn build_a_batch() -> Result<(), TrainError> {
    let sandbox = Sandbox::new();
    let origin = GitRepo::bare(&sandbox, "origin.git");
    let commit = |branch: &str| {
        format!("commit refs/heads/{branch}\ncommitter A <a@example.org> 1 +0000\ndata 0\n")
    };
    let file = |number: u32, text: &str| {
        format!("M 644 inline d{}/f{number}\ndata <<.\n{text} {number}\n.\n", number % 500)
    };
    let mut history = commit("main") + &String::from_iter((0..50_000).map(|it| file(it, "old")));
    for number in 1..=25 {
        let files = String::from_iter((0..10).map(|it| file(number * 1000 + it, "new")));
        _ = write!(history, "{}from refs/heads/main\n{files}", commit(&format!("change-{number}")));
    }
    Run::with_stdin(origin.command("git").args(["fast-import", "--quiet"]), history).success();
    let clone = GitRepo::clone_with(&sandbox, &origin.url(), "clone", &["--no-checkout"]);
    let member = |number| Member {
        number: PrNumber(number),
        head: origin.git(&["rev-parse", &format!("change-{number}")]).into(),
    };
    let members: Vec<_> = (1..=25).map(member).collect();

    let started = Instant::now();
    let git = RemoteGit::new(
        &Git::with_launcher(clone.path(), move || sandbox.command("git")),
        "origin",
        "",
        &SystemClock,
    );
    let tip = git.tip("main")?;
    git.changed_paths(&tip, &members)?;
    let built = Built::of(&git, &tip, &members)?;
    git.push("batch", None, built.top(), "Batch")?;
    println!(
        "\nA batch of {} among 50,000 files is built and pushed in {:.1?}.",
        built.merges.len(),
        started.elapsed()
    );
    Ok(())
}
