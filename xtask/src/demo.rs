//! The real binaries against the fake GitHub: every verdict, then one change from shipped to merged.

pub(crate) mod picture;

use std::path::PathBuf;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use drover_fake_github::{Conclusion, Pr};
use drover_testkit::{GitRepo, Hosted, Run, story};

use crate::ci::cargo;

/// The pull requests that show the verdicts.
const EXHIBITS: [(u64, &str); 7] = [
    (1, "Cache the price list"),
    (2, "Retry failed uploads"),
    (3, "Parse dates in one place"),
    (4, "Drop the old importer"),
    (5, "Reword the README"),
    (6, "Log slow queries"),
    (7, "Try another allocator"),
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Set the repository up and leave it running, to try by hand
    #[arg(long)]
    serve: bool,
}

struct Demo {
    hosted: Hosted,
    binaries: PathBuf,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let programs = cargo::build(&["--locked", "--package=drover-cli", "--bins"])?;
    let binaries = programs.first().and_then(|path| path.parent()).context("nothing was built")?;
    let demo = Demo { binaries: binaries.to_owned(), hosted: arrange() };
    if options.serve { demo.serve() } else { demo.play() }
}

fn arrange() -> Hosted {
    let hosted = Hosted::new(&[("check.sh", story::CHECK)], report_on);
    let clone = &hosted.clone;
    hosted.open(4, "importer.txt", "Gone\n");
    hosted.open(5, "README.md", "Widgets, reworded\n");
    hosted.open(6, "queries.txt", "Logged\n");
    clone.commit("README.md", "Widgets, for everyone\n");
    clone.push();
    hosted.repo(|repo| _ = repo.pr(6).merge());
    hosted.repo(|_| ());
    clone.git(&["pull", "--quiet", "--ff-only"]);
    for number in [1, 2, 3, 7] {
        hosted.open(number, &format!("file-{number}.txt"), "Text\n");
    }
    hosted.repo(|repo| {
        EXHIBITS.iter().for_each(|(number, title)| repo.pr(*number).title = (*title).into());
        repo.pr(2).thread("alice", "file-2.txt", 1, "Should the retries back off?");
        repo.pr(7).close();
    });
    hosted.sandbox.write("fixer.sh", story::FIXER);
    clone.write("greet.sh", story::DRAFT);
    hosted
}

fn report_on(pr: &mut Pr<'_>, origin: &GitRepo) {
    let log = "Compiling widgets\nthread 'dates::leap' panicked at src/dates.rs:41:5:\nno such day: 2027-02-29";
    match pr.number {
        3 => {
            _ = pr
                .check("test", Conclusion::Failure)
                .step("cargo test", Conclusion::Failure)
                .log(log)
        }
        ..=7 => _ = pr.check("test", Conclusion::Success),
        _ => story::on_github(pr, origin),
    }
}

impl Demo {
    fn play(&self) -> Result<()> {
        println!("# One verdict for each pull request");
        let verdicts =
            ["CLEAN", "NEEDS-RESPONSE", "CI-FAILED", "BEHIND", "CONFLICTS", "MERGED", "CLOSED"];
        for ((number, _), verdict) in EXHIBITS.iter().zip(verdicts) {
            let said = self.show(&["pr-classify", &number.to_string()], 0)?;
            ensure!(said.contains(verdict), "the verdict should be {verdict}");
        }
        println!("\n# What may merge, and why the others may not");
        self.show(&["pr-status"], 0)?;
        self.show(&["pr-logs", "3"], 0)?;
        self.show(&["pr-merge", "1", "2"], 26)?;

        println!(
            "\n# A change that fails CI and then draws a review, from the working tree to merged"
        );
        self.show(&["pr-ship", "--message", "Add a greeting", "greet.sh"], 0)?;
        let fixer = format!("sh {}", self.hosted.sandbox.path().join("fixer.sh").display());
        let roles = ["--fixer", &fixer, "--verify", "sh check.sh", "--reviewers", "coderabbit"];
        self.show(
            &[&["pr-loop", "--authority", "auto", "--interval", "200ms"], &roles[..]].concat(),
            0,
        )?;

        println!("\n# The checkout afterwards");
        let status = self.show(&["git", "status", "--short", "--branch"], 0)?;
        ensure!(status.trim() == "## main...origin/main", "the checkout should be clean");
        self.show(&["git", "log", "--oneline", "-2"], 0).map(drop)
    }

    fn show(&self, words: &[&str], code: i32) -> Result<String> {
        let quote =
            |word: &&str| if word.contains(' ') { format!("'{word}'") } else { (*word).into() };
        println!("\n$ {}", words.iter().map(quote).collect::<Vec<_>>().join(" "));
        let (program, arguments) = words.split_first().context("an empty command")?;
        let folders = env::var_os("PATH").unwrap_or_default();
        let path =
            env::join_paths([self.binaries.clone()].into_iter().chain(env::split_paths(&folders)))?;
        let run = Run::of(self.hosted.command(program).args(arguments).env("PATH", path));
        print!("{}{}", run.stdout, run.stderr);
        ensure!(run.code == code, "{program} ended with {}, and should have with {code}", run.code);
        Ok(run.stdout)
    }

    fn serve(&self) -> Result<()> {
        // The other terminal may have no git identity of its own.
        self.hosted.clone.git(&["config", "user.name", "Demo"]);
        self.hosted.clone.git(&["config", "user.email", "demo@example.com"]);
        println!("The fake GitHub is up. In another terminal:\n");
        println!("cd '{}'", self.hosted.clone.path().display());
        println!("export PATH='{}':\"$PATH\"", self.binaries.display());
        for (name, value) in self.hosted.variables() {
            println!("export {name}={value}");
        }
        println!("pr-status\npr-ship --message 'Add a greeting' greet.sh");
        println!("pr-loop --fixer \"sh $PWD/../fixer.sh\" --authority auto --interval 1s");
        println!("\nPress Enter or Ctrl-C to stop.");
        // With no input, as in the background, it stays up until it is killed.
        while io::stdin().read_line(&mut String::new())? == 0 {
            std::thread::park();
        }
        Ok(())
    }
}
