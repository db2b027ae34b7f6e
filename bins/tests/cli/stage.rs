//! A scratch folder, a forge, and the binaries pointed at it.

use std::path::{Path, PathBuf};
use std::process::Command;

use drover_fake_github::{Conclusion, FakeGitHub, Pr, Repo};
use drover_testkit::{GitRepo, Gitea, Run, Sandbox, User};
use serde_json::Value;

pub(crate) const REPO: &str = "acme/widgets";
/// The pull request that [`Stage::green`] opens.
pub(crate) const PR: u64 = 38;

/// A command line such as `pr-ready 38 --json`, split at spaces.
pub(crate) fn drover(sandbox: &Sandbox, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let binaries = Path::new(env!("CARGO_BIN_EXE_pr-classify")).parent().unwrap();
    let mut command = sandbox.command(binaries.join(words.next().unwrap()));
    command.args(words);
    command
}

/// A command line run in a clone of a repository on the real Gitea.
pub(crate) fn on_gitea(sandbox: &Sandbox, clone: &GitRepo, user: &User, line: &str) -> Command {
    let mut command = drover(sandbox, line);
    command.current_dir(clone.path());
    command.env("GITEA_URL", Gitea::shared().unwrap().url()).env("GITEA_TOKEN", &user.token);
    command
}

pub(crate) fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(path)
}

#[track_caller]
pub(crate) fn json(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}: {run:?}"))
}

/// The fake GitHub, holding [`REPO`].
pub(crate) struct Stage {
    pub(crate) github: FakeGitHub,
    pub(crate) sandbox: Sandbox,
}

impl Stage {
    pub(crate) fn new() -> Self {
        let stage = Self { github: FakeGitHub::start().unwrap(), sandbox: Sandbox::new() };
        stage.repo(|_| ());
        stage
    }

    /// With [`PR`] open from the branch `feature`, and its one check `build` passed.
    pub(crate) fn green() -> Self {
        let stage = Self::new();
        stage.repo(|repo| _ = repo.open_pr(PR, "feature").check("build", Conclusion::Success));
        stage
    }

    pub(crate) fn repo<T>(&self, change: impl FnOnce(&mut Repo) -> T) -> T {
        self.github.edit(|world| change(world.repo(REPO)))
    }

    /// Changes or reads [`PR`].
    pub(crate) fn pr<T>(&self, change: impl FnOnce(&mut Pr<'_>) -> T) -> T {
        self.repo(|repo| change(&mut repo.pr(PR)))
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = drover(&self.sandbox, line);
        command
            .env("GITHUB_API_URL", self.github.url())
            .env("GITHUB_GRAPHQL_URL", self.github.graphql_url())
            .env("PR_STATUS_PAGE_URL", self.github.url())
            .env("GH_TOKEN", self.github.token())
            .env("GH_REPO", REPO);
        command
    }

    pub(crate) fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }
}
