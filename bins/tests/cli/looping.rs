//! `pr-loop`, with real git and fixers that are real scripts.

mod authority;
mod ci;
mod fleet;
mod guards;
mod people;
mod restarts;
mod reviews;
mod stories;

use std::process::Command;

use drover_fake_github::{Conclusion, Pr};
use drover_testkit::{GitRepo, Hosted, Run, story};
use serde_json::Value;

use crate::stage::{drover, json};

const RABBIT: &str = "coderabbitai[bot]";
const WITH_RABBIT: (&str, &str) = ("sdlc.yaml", "drover: {reviewers: [coderabbit]}");

/// A hosted repository, and the loop run in its clone.
struct Yard(Hosted);

impl Yard {
    /// With pull request 1 open, and `on_head` as its CI and reviewers.
    fn new(on_head: impl FnMut(&mut Pr<'_>, &GitRepo) + Send + 'static) -> Self {
        Self::with(&[], on_head)
    }

    fn with(
        files: &[(&str, &str)],
        on_head: impl FnMut(&mut Pr<'_>, &GitRepo) + Send + 'static,
    ) -> Self {
        let yard = Self(Hosted::new(&[files, &[("check.sh", story::CHECK)]].concat(), on_head));
        yard.0.open(1, "greet.sh", story::DRAFT);
        yard
    }

    fn green() -> Self {
        Self::new(passes)
    }

    fn red() -> Self {
        Self::new(|pr, _| _ = pr.check("test", Conclusion::Failure).log("error: it broke"))
    }

    /// The story's pull request, which CodeRabbit reviews, and the story's fixer.
    fn story() -> Self {
        let yard = Self::with(&[WITH_RABBIT], story::on_github);
        yard.fixer(story::FIXER);
        yard
    }

    /// Makes `script` the fixer in the user's own configuration. Each call leaves a line in `calls`.
    fn fixer(&self, script: &str) -> &Self {
        let sandbox = &self.0.sandbox;
        let calls = sandbox.path().join("calls");
        let path = sandbox.write("fixer.sh", format!("echo >>'{}'\n{script}", calls.display()));
        let yaml = format!("drover: {{loop: {{fixer: [sh, '{}']}}}}", path.display());
        sandbox.write(sandbox.home().join(".config/drover/sdlc.yaml"), yaml);
        self
    }

    fn calls(&self) -> usize {
        std::fs::read(self.0.sandbox.path().join("calls")).map_or(0, |lines| lines.len())
    }

    fn command(&self, line: &str) -> Command {
        let mut command = drover(&self.0.sandbox, line);
        command.current_dir(self.0.clone.path()).envs(self.0.variables());
        command
    }

    fn looping(&self, flags: &str) -> Command {
        let limit = if flags.contains("--timeout") { "" } else { "--timeout 4m" };
        self.command(&format!("pr-loop --json --interval 20ms {limit} {flags}"))
    }

    /// The report of the first pull request, once its state and the exit code are as expected.
    #[track_caller]
    fn ends(&self, flags: &str, state: &str, code: i32) -> Value {
        ended(&Run::of(&mut self.looping(flags)), state, code)
    }

    /// The report's `stop`, once that guard has stopped the loop.
    #[track_caller]
    fn stops(&self, flags: &str, guard: &str) -> Value {
        let stop = self.ends(flags, "blocked-user-input", 26)["report"]["stop"].take();
        assert_eq!(stop["guard"], guard, "{stop}");
        stop
    }

    fn pr<T>(&self, change: impl FnOnce(&mut Pr<'_>) -> T) -> T {
        self.0.repo(|repo| change(&mut repo.pr(1)))
    }

    fn head(&self) -> String {
        self.pr(|pr| pr.head.clone())
    }

    fn comments(&self) -> Vec<String> {
        self.pr(|pr| pr.comments.iter().map(|comment| comment.body.clone()).collect())
    }

    /// Commits to a branch as somebody else would.
    fn push_to(&self, branch: &str, path: &str, text: &str) -> String {
        let clone = &self.0.clone;
        clone.switch(branch);
        clone.git(&["pull", "--quiet", "--ff-only"]);
        let head = clone.commit(path, text);
        clone.push();
        clone.switch("main");
        head
    }
}

#[track_caller]
fn ended(run: &Run, state: &str, code: i32) -> Value {
    let report = json(run)["prs"][0].take();
    assert_eq!((report["state"].as_str(), run.code), (Some(state), code), "{run:?}");
    report
}

fn passes(pr: &mut Pr<'_>, _: &GitRepo) {
    pr.check("test", Conclusion::Success);
}

/// A fixer that commits a new line and gives every finding this verdict.
fn answering(verdict: &str) -> String {
    format!(
        r#"keys=$(grep -o '"dedup_key":"[^"]*"')
        case {verdict} in fixed|upgraded) echo more >>notes.txt; git add -A; git commit -qm More;; esac
        row='{{&,"verdict":"{verdict}","reply_draft":"Because.","commit_sha":"'$(git rev-parse HEAD)'"}}'
        echo "[$(printf %s "$keys" | sed "s/.*/$row/" | paste -s -d , -)]" >"$DROVER_LEDGER""#
    )
}

/// Nothing of the work is left but its commit on `main`.
#[track_caller]
fn assert_tidy(clone: &GitRepo) {
    assert_eq!(clone.git(&["branch", "--format=%(refname:short)"]), "main");
    assert_eq!(clone.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(clone.git(&["status", "--short"]), "");
    let heads = clone.git(&["ls-remote", "--heads", "origin"]);
    assert_eq!(heads, format!("{}\trefs/heads/main", clone.head()));
}
