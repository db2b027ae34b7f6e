//! The fake GitHub with a real git repository behind it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use drover_fake_github::{FakeGitHub, Pr, PrState, Repo, When};

use crate::{GitRepo, Run, Sandbox};

/// A repository whose pushes show on the fake, and whose merges on the fake show in git.
pub struct Hosted {
    /// The API.
    pub github: FakeGitHub,
    /// The bare repository.
    pub origin: GitRepo,
    /// A clone of it.
    pub clone: GitRepo,
    /// Where both live.
    pub sandbox: Sandbox,
    mirror: Arc<Mutex<Mirror>>,
}

type OnHead = Box<dyn FnMut(&mut Pr<'_>, &GitRepo) + Send>;

struct Mirror {
    origin: GitRepo,
    /// The tips on which git and the fake last agreed.
    agreed: BTreeMap<String, String>,
    /// The head and base at which each pull request was last looked at.
    seen: BTreeMap<u64, (String, String)>,
    on_head: OnHead,
}

impl Hosted {
    /// Its name on the fake.
    pub const REPO: &str = "acme/widgets";

    /// A repository with these files on `main`. `on_head` plays CI and the reviewers for each new
    /// head of a pull request.
    pub fn new(
        files: &[(&str, &str)],
        on_head: impl FnMut(&mut Pr<'_>, &GitRepo) + Send + 'static,
    ) -> Self {
        let (github, sandbox) = (FakeGitHub::start().expect("a free port"), Sandbox::new());
        let (origin, clone) =
            (GitRepo::bare(&sandbox, "origin.git"), GitRepo::init(&sandbox, "widgets"));
        // Its refs must stay loose files.
        origin.git(&["config", "receive.autogc", "false"]);
        clone.git(&["remote", "add", "origin", &origin.url()]);
        files.iter().for_each(|(path, text)| _ = clone.write(path, text));
        clone.git(&["add", "--all"]);
        clone.commit("README.md", "Widgets\n");
        clone.push();
        github.edit(|world| {
            let repo = world.repo(Self::REPO).set_tip("main", &clone.head());
            files.iter().for_each(|(path, text)| _ = repo.file("main", path, text));
        });
        let (agreed, seen, on_head) = (BTreeMap::new(), BTreeMap::new(), Box::new(on_head));
        let mirror = Arc::new(Mutex::new(Mirror { origin: origin.clone(), agreed, seen, on_head }));
        let hook = Arc::clone(&mirror);
        github.before(When::any().always(), move |world| {
            hook.lock().expect("no earlier panic").sync(world.repo(Self::REPO));
        });
        Self { github, origin, clone, sandbox, mirror }
    }

    /// Opens a pull request from `change-NUMBER` that writes one file, and stays on `main`.
    pub fn open(&self, number: u64, path: &str, text: &str) {
        let branch = format!("change-{number}");
        self.clone.branch(&branch);
        let head = self.clone.commit(path, text);
        self.github.edit(|world| {
            self.clone.push();
            let repo = world.repo(Self::REPO);
            repo.next_shas.push_back(head);
            repo.open_pr(number, &branch);
        });
        self.clone.switch("main");
        self.repo(|_| ());
    }

    /// Changes or reads the fake's repository, once it has caught up with git.
    pub fn repo<T>(&self, change: impl FnOnce(&mut Repo) -> T) -> T {
        self.github.edit(|world| {
            let repo = world.repo(Self::REPO);
            self.mirror.lock().expect("no earlier panic").sync(repo);
            change(repo)
        })
    }

    /// The variables that point Drover at the fake.
    pub fn variables(&self) -> [(&'static str, String); 5] {
        [
            ("GITHUB_API_URL", self.github.url().to_owned()),
            ("GITHUB_GRAPHQL_URL", self.github.graphql_url()),
            ("PR_STATUS_PAGE_URL", self.github.url().to_owned()),
            ("GH_TOKEN", self.github.token().to_owned()),
            ("GH_REPO", Self::REPO.to_owned()),
        ]
    }

    /// A sandboxed command in the clone, with those variables.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.clone.command(program);
        command.envs(self.variables());
        command
    }
}

impl Mirror {
    fn sync(&mut self, repo: &mut Repo) {
        // Read as files, since this runs before every request.
        let folder = self.origin.path().join("refs/heads");
        let names = files_under(&folder).into_iter();
        let names: BTreeSet<_> =
            names.filter(|it| !it.ends_with(".lock")).chain(self.agreed.keys().cloned()).collect();
        for name in names {
            let in_git =
                fs::read_to_string(folder.join(&name)).ok().map(|tip| tip.trim().to_owned());
            let on_fake = repo.branches.get(&name).map(|branch| branch.tip.clone());
            let tip = match in_git.as_ref() == self.agreed.get(&name) {
                _ if in_git == on_fake => in_git,
                true => self.export(repo, &name, on_fake),
                false => self.import(repo, &name, in_git),
            };
            match tip {
                Some(tip) => self.agreed.insert(name, tip),
                None => self.agreed.remove(&name),
            };
        }
        let open = repo.pulls.values().filter(|it| it.state == PrState::Open);
        let open = open.filter(|it| self.agreed.contains_key(&it.head_branch)).map(|it| it.number);
        open.collect::<Vec<_>>().into_iter().for_each(|number| self.look_at(repo, number));
    }

    fn import(&self, repo: &mut Repo, name: &str, tip: Option<String>) -> Option<String> {
        let Some(tip) = tip else {
            repo.delete_branch(name);
            return None;
        };
        let range = format!("{}..{tip}", repo.branch(name).tip);
        for line in self
            .origin
            .git(&["rev-list", "--first-parent", "--reverse", "--parents", &range])
            .lines()
        {
            let ids: Vec<_> = line.split(' ').collect();
            repo.push(name, ids[0], &ids[1..]);
        }
        // A branch may also start at, or go back to, a commit that the fake has.
        if repo.tip(name) != tip {
            repo.push(name, &tip, &[]);
        }
        Some(tip)
    }

    /// Makes in git the one merge or squash that the fake has made since the last request.
    fn export(&self, repo: &mut Repo, name: &str, tip: Option<String>) -> Option<String> {
        let reference = format!("refs/heads/{name}");
        let Some(tip) = tip else {
            self.origin.git(&["update-ref", "-d", &reference]);
            return None;
        };
        let parents = repo.commits[&tip].parents.clone();
        let squashed = repo
            .pulls
            .values()
            .find(|pull| pull.merged_with.is_some() && pull.merge_commit.as_ref() == Some(&tip));
        let other = squashed.map_or_else(|| &parents[1], |pull| &pull.head);
        let tree = self.origin.git(&["merge-tree", "--write-tree", &parents[0], other]);
        let message = squashed
            .map_or("Merge the base".to_owned(), |it| format!("{} (#{})", it.title, it.number));
        let mut arguments = vec!["commit-tree", &tree, "-m", &message];
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        let commit = self.origin.git(&arguments);
        self.origin.git(&["update-ref", &reference, &commit]);
        repo.set_tip(name, &commit);
        Some(commit)
    }

    fn look_at(&mut self, repo: &mut Repo, number: u64) {
        let pull = &repo.pulls[&number];
        let (head, base) = (pull.head.clone(), repo.tip(&pull.base_branch));
        let before = self.seen.insert(number, (head.clone(), base.clone()));
        if before == Some((head.clone(), base.clone())) {
            return;
        }
        let mut pr = repo.pr(number);
        let merge =
            Run::of(self.origin.command("git").args(["merge-tree", "--write-tree", &base, &head]));
        pr.conflicts = merge.code != 0;
        if before.is_none_or(|(seen, _)| seen != head) {
            self.origin.git(&["update-ref", &format!("refs/pull/{number}/head"), &head]);
            let paths = self.origin.git(&["diff", "--name-only", &format!("{base}...{head}")]);
            (self.on_head)(pr.changes(&paths.lines().collect::<Vec<_>>()), &self.origin);
        }
    }
}

/// The files at any depth, by their paths from `folder`.
fn files_under(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let paths = entries.flat_map(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        match entry.path().is_dir() {
            true => {
                files_under(&entry.path()).iter().map(|rest| format!("{name}/{rest}")).collect()
            }
            false => vec![name],
        }
    });
    paths.collect()
}
