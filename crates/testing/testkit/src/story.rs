//! A tiny project whose first change fails CI and then draws a review, and a fixer that mends both.

use crate::{GitRepo, Run, Sandbox};

/// The CI script, to be committed as `check.sh`.
pub const CHECK: &str = include_str!("../story/check.sh");
/// The fixer, a script for `sh`.
pub const FIXER: &str = include_str!("../story/fixer.sh");
/// The first draft of `greet.sh`.
pub const DRAFT: &str = "echo \"Helo, ${1}\"\n";

/// Runs `check.sh` on a commit of `repo`.
pub fn run_ci(repo: &GitRepo, commit: &str) -> Run {
    let runner = Sandbox::new();
    for path in ["check.sh", "greet.sh"] {
        runner.write(path, file(repo, commit, path));
    }
    Run::of(runner.command("sh").arg("check.sh"))
}

/// What a reviewer has to say about line 1 of `greet.sh` at a commit.
pub fn finding(repo: &GitRepo, commit: &str) -> Option<&'static str> {
    let text = file(repo, commit, "greet.sh");
    (text.contains("Hello") && !text.contains("world"))
        .then_some("With no name this greets nobody.")
}

fn file(repo: &GitRepo, commit: &str, path: &str) -> String {
    Run::of(repo.command("git").args(["show", &format!("{commit}:{path}")])).stdout
}

/// CI and CodeRabbit on the fake GitHub, for [`Hosted::new`](crate::Hosted::new).
pub fn on_github(pr: &mut drover_fake_github::Pr<'_>, origin: &GitRepo) {
    use drover_fake_github::{Conclusion, ReviewState};
    const RABBIT: &str = "coderabbitai[bot]";
    let (run, finding) = (run_ci(origin, &pr.head), finding(origin, &pr.head));
    let end = if run.code == 0 { Conclusion::Success } else { Conclusion::Failure };
    pr.check("test", end).step("sh check.sh", end).log(run.stdout);
    let summary = format!("**Actionable comments posted: {}**", finding.iter().count());
    pr.review(RABBIT, ReviewState::Commented, &summary);
    if let Some(finding) = finding {
        pr.thread(RABBIT, "greet.sh", 1, &format!("_🟠 Major_\n\n{finding}"));
    }
}
