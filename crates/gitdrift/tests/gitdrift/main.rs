//! Real repositories, in the formats that libgit2 reads and in those that only git does.
#![cfg(test)]

mod discovery;
mod history;
mod settings;

use drover_gitdrift::Checkout;
use drover_testkit::{GitRepo, Run, Sandbox};

/// Runs `story` on a repository of each format, with one commit on `main`.
fn in_every_format(story: impl Fn(&Sandbox, &GitRepo)) {
    for format in ["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"] {
        let sandbox = Sandbox::new();
        let init = Run::of(sandbox.command("git").args(["init", "-b", "main", format, "repo"]));
        if init.stderr.contains("unknown option `ref-format") {
            // Git before 2.45 has no reftable.
            continue;
        }
        init.success();
        println!("in a repository made with {format}");
        let repo = GitRepo::at(&sandbox, "repo");
        repo.commit("src/first.txt", "first");
        story(&sandbox, &repo);
    }
}

#[track_caller]
fn checkout(repo: &GitRepo) -> Checkout {
    Checkout::discover(repo.path()).unwrap().unwrap()
}
