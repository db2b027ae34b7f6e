//! A fleet on either forge, and a CI that tests each pushed tree.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::process::Command;

use drover_fake_github::{Conclusion, PrState};
use drover_testkit::{GitRepo, Gitea, GiteaRepo, Hosted, Run, Sandbox};
use serde_json::json;

use crate::stage::drover;

pub(super) enum Forge {
    GitHub(Hosted),
    Gitea(GiteaRepo<'static>, Sandbox),
}

pub(super) struct Site {
    pub(super) forge: Forge,
    /// Two machines. The first is also the authors' and CI's.
    pub(super) clones: [GitRepo; 2],
    tested: RefCell<BTreeSet<String>>,
    members_runs: usize,
}

/// The tests fail with `bad` and the base's `later`, or with both `left` and `right`.
fn passes(clone: &GitRepo, commit: &str) -> bool {
    let files = clone.git(&["ls-tree", "--name-only", commit]);
    let has = |name| files.lines().any(|file| file == name);
    !(has("bad") && has("later") || has("left") && has("right"))
}

/// `count` files that do no harm, but for those that are given by their places.
pub(super) fn files(count: usize, special: &[(usize, &str)]) -> Vec<String> {
    let name =
        |place| special.iter().find(|(at, _)| *at == place).map(|(_, name)| (*name).to_owned());
    (1..=count).map(|place| name(place).unwrap_or(format!("file-{place}"))).collect()
}

impl Forge {
    pub(super) fn github() -> Option<Self> {
        Some(Self::GitHub(Hosted::new(&[], |_, _| ())))
    }

    pub(super) fn gitea() -> Option<Self> {
        Some(Self::Gitea(Gitea::for_fleets()?.repo(), Sandbox::new()))
    }
}

impl Site {
    /// A green pull request for each file, all of them behind the base.
    pub(super) fn new(forge: Forge, files: &[String], is_strict: bool) -> Self {
        let clones = match &forge {
            Forge::GitHub(it) => [
                it.clone.clone(),
                GitRepo::clone_with(&it.sandbox, &it.origin.url(), "second", &["--branch=main"]),
            ],
            Forge::Gitea(repo, sandbox) => {
                let first = repo.clone_in(sandbox);
                let url = first.git(&["remote", "get-url", "origin"]);
                [first, GitRepo::clone_of(sandbox, &url, "second")]
            }
        };
        let (clone, numbered) = (&clones[0], || (1..).zip(files));
        let move_base = || {
            clone.switch("main");
            clone.commit("later", "Later\n");
            clone.git(&["push", "origin", "--all"]);
        };
        match &forge {
            Forge::GitHub(hosted) => {
                numbered()
                    .for_each(|(number, file)| hosted.open(number, file, &format!("{number}\n")));
                move_base();
                hosted.repo(|repo| {
                    _ = is_strict.then(|| _ = repo.protect("main").require("build").strict())
                });
            }
            Forge::Gitea(repo, _) => {
                for (number, file) in numbered() {
                    clone.git(&["switch", "--create", &format!("change-{number}"), "origin/main"]);
                    clone.commit(file, format!("{number}\n"));
                }
                move_base();
                numbered()
                    .for_each(|(number, _)| _ = repo.open_pr(&format!("change-{number}"), "main"));
                repo.call(
                    "PATCH",
                    "",
                    json!({"has_pull_requests": true, "allow_manual_merge": true}),
                );
                let checks = json!({"enable_status_check": true, "status_check_contexts": ["build"], "block_on_outdated_branch": is_strict});
                repo.protect("main", checks);
            }
        }
        let mut site = Self { forge, clones, tested: RefCell::default(), members_runs: 0 };
        site.run_ci();
        site.members_runs = site.runs();
        site
    }

    /// Tests each tip but the base's that it has not seen.
    pub(super) fn run_ci(&self) {
        let clone = &self.clones[0];
        if let Forge::GitHub(hosted) = &self.forge {
            hosted.repo(|_| ());
        }
        clone.git(&["fetch", "--prune", "origin", "+refs/heads/*:refs/ci/*"]);
        for line in clone
            .git(&["for-each-ref", "--format=%(objectname) %(refname:strip=2)", "refs/ci"])
            .lines()
        {
            let (commit, branch) = line.split_once(' ').unwrap();
            if branch == "main" || self.tested.borrow().contains(commit) {
                continue;
            }
            let is_green = passes(clone, commit);
            let has_run = match &self.forge {
                Forge::Gitea(repo, _) => {
                    repo.status(commit, "build", if is_green { "success" } else { "failure" });
                    true
                }
                Forge::GitHub(hosted) => hosted.repo(|repo| {
                    let pull = repo
                        .pulls
                        .values()
                        .find(|it| it.state == PrState::Open && it.head == commit);
                    let conclusion =
                        if is_green { Conclusion::Success } else { Conclusion::Failure };
                    pull.map(|it| it.number)
                        .map(|it| {
                            _ = repo.pr(it).check("build", conclusion).log("error: it broke\n")
                        })
                        .is_some()
                }),
            };
            self.tested.borrow_mut().extend(has_run.then(|| commit.to_owned()));
        }
    }

    /// How often CI has run since the members' own runs.
    pub(super) fn runs(&self) -> usize {
        self.tested.borrow().len() - self.members_runs
    }

    pub(super) fn command(&self, machine: usize, line: &str) -> Command {
        match &self.forge {
            Forge::Gitea(repo, sandbox) => {
                let mut command = drover(sandbox, line);
                command.current_dir(self.clones[machine].path());
                command
                    .env("GITEA_URL", repo.gitea.url())
                    .env("GITEA_TOKEN", &repo.gitea.owner.token);
                command
            }
            Forge::GitHub(hosted) => {
                let mut command = drover(&hosted.sandbox, line);
                command.current_dir(self.clones[machine].path()).envs(hosted.variables());
                command
            }
        }
    }

    pub(super) fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(0, line))
    }

    /// Takes each step in a new process, on each machine in turn, until nothing waits.
    pub(super) fn to_the_end(&self, line: &str) -> Run {
        let mut last = None;
        for step in 0..30 {
            let run = Run::of(&mut self.command(step % 2, line));
            self.run_ci();
            if ![" waiting: ", " updated: ", " no-checks: "]
                .iter()
                .any(|word| run.stdout.contains(word))
            {
                return run;
            }
            last = Some(run);
        }
        panic!("the train does not end: {last:?}");
    }

    /// The pull requests from `change-N` that the forge shows as merged, and all that it shows as open.
    pub(super) fn merged_and_open(&self) -> (Vec<u64>, Vec<u64>) {
        let mut pulls: Vec<(u64, bool, bool)> = match &self.forge {
            Forge::GitHub(hosted) => hosted.repo(|repo| {
                repo.pulls
                    .values()
                    .map(|it| (it.number, it.state == PrState::Merged, it.state == PrState::Open))
                    .collect()
            }),
            Forge::Gitea(repo, _) => (repo
                .get("/pulls?state=all&limit=50")
                .as_array()
                .unwrap()
                .iter())
            .map(|it| (it["number"].as_u64().unwrap(), it["merged"] == true, it["state"] == "open"))
            .collect(),
        };
        pulls.sort_unstable();
        let merged =
            pulls.iter().filter(|it| it.1 && it.0 <= self.members_runs as u64).map(|it| it.0);
        (merged.collect(), pulls.iter().filter(|it| it.2).map(|it| it.0).collect())
    }

    /// All but `left` have merged, no commit of the base is red, and nothing of the train remains.
    #[track_caller]
    pub(super) fn assert_landed_all_but(&self, left: &[u64]) {
        let others = (1..=self.members_runs as u64).filter(|number| !left.contains(number));
        assert_eq!(self.merged_and_open(), (others.collect(), left.to_vec()));
        self.run_ci();
        let clone = &self.clones[0];
        assert!(
            clone
                .git(&["rev-list", "--first-parent", "refs/ci/main"])
                .lines()
                .all(|it| passes(clone, it))
        );
        assert_eq!(clone.git(&["ls-remote", "origin", "refs/heads/drover/*", "refs/drover/*"]), "");
    }
}
