//! The first machine's clone, made in real git from the model, for a teardown to work on.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use drover_worktree::Git;
use tempfile::TempDir;

use crate::event::LocalWork;
use crate::world::{Id, TRUNK, Worktree, World, branch_name};

const IGNORED: &str = ".env\ntarget/\n";

pub(crate) struct Checkout {
    folder: TempDir,
    pub(crate) git: Git,
    /// Git's own name for each commit.
    names: BTreeMap<Id, String>,
    /// Each worktree as it is on the disk.
    pub(crate) worktrees: Vec<Worktree>,
}

impl Checkout {
    pub(crate) fn of(world: &World, parent: &Path) -> io::Result<Self> {
        let folder = TempDir::new_in(parent)?;
        let root = folder.path().canonicalize()?;
        let run = |arguments: &[&str]| in_git(&Git::with_launcher(&root, isolated), arguments);
        run(&["init", "--bare", "--template=", "--initial-branch", TRUNK, "origin"])?;
        fs::write(root.join("stream"), stream(world))?;
        let mut import = isolated();
        import.args(["-C", "origin", "fast-import", "--quiet", "--export-marks=marks"]);
        import.current_dir(&root).stdin(fs::File::open(root.join("stream"))?).status()?;
        let marks = fs::read_to_string(root.join("origin/marks"))?;
        let marks = marks.lines().filter_map(|line| line.strip_prefix(':')?.split_once(' '));
        let names = marks.filter_map(|(id, name)| Some((id.parse().ok()?, name.into()))).collect();
        run(&["clone", "--template=", "origin", "clone"])?;

        let git = Git::with_launcher(root.join("clone"), isolated);
        let mut checkout = Self { folder, git, names, worktrees: world.worktrees.clone() };
        for (number, worktree) in world.numbers().zip(&world.worktrees) {
            let (branch, tip) = (branch_name(number), checkout.name(worktree.pushed));
            if worktree.has_folder {
                let path = format!("../{branch}");
                in_git(&checkout.git, &["worktree", "add", "-b", &branch, &path, &tip])?;
            } else if worktree.has_branch {
                in_git(&checkout.git, &["branch", &branch, &tip])?;
            }
        }
        checkout.worktrees.iter_mut().for_each(|worktree| worktree.work.clear());
        checkout.catch_up(world).map(|()| checkout)
    }

    /// Does on the disk what authors have done since.
    pub(crate) fn catch_up(&mut self, world: &World) -> io::Result<()> {
        for (place, number) in world.numbers().enumerate() {
            let (path, done) = (self.path(number), &mut self.worktrees[place].work);
            let due = world.worktrees[place].work.iter().skip(done.len());
            for work in due.filter(|_| path.exists()) {
                done.push(*work);
                let file = path.join(match work {
                    LocalWork::Commit => "next.rs",
                    LocalWork::Draft => "notes.md",
                    LocalWork::Secret => ".env",
                    LocalWork::Output => "target/debug/worker",
                });
                fs::create_dir_all(file.parent().unwrap_or(&path))?;
                fs::write(file, done.len().to_string())?;
                if *work == LocalWork::Commit {
                    in_git(&self.git.at(&path), &["add", "next.rs"])?;
                    in_git(&self.git.at(&path), &["commit", "--message", "More"])?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn path(&self, number: u32) -> PathBuf {
        self.folder.path().join(branch_name(number))
    }

    pub(crate) fn has_branch(&self, number: u32) -> bool {
        self.git.commit(&format!("refs/heads/{}", branch_name(number))).is_some()
    }

    /// A commit that was made since the clone has a name that git does not know.
    pub(crate) fn name(&self, commit: Id) -> String {
        self.names.get(&commit).cloned().unwrap_or_else(|| format!("{commit:040x}"))
    }

    pub(crate) fn id(&self, name: &str) -> Option<Id> {
        self.names.iter().find(|(_, known)| *known == name).map(|(id, _)| *id)
    }
}

/// The forge's side, for `git fast-import`. Each change is a file.
fn stream(world: &World) -> String {
    let mut text = String::new();
    let mut line = |line: String| _ = writeln!(text, "{line}");
    for (id, commit) in world.graph.commits() {
        line(format!("commit refs/all/{id}\nmark :{id}"));
        line(format!("committer Dana <dana@example.com> {id} +0000\ndata 0"));
        for (place, parent) in commit.parents.iter().enumerate() {
            line(format!("{} :{parent}", if place == 0 { "from" } else { "merge" }));
        }
        line(format!("M 644 inline .gitignore\ndata {}\n{IGNORED}", IGNORED.len()));
        commit.changes.iter().for_each(|it| line(format!("M 644 inline {it}.rs\ndata 0")));
    }
    let mut point = |name: String, tip: Id| line(format!("reset refs/{name}\nfrom :{tip}"));
    point(format!("heads/{TRUNK}"), world.trunk_tip());
    for pull in &world.pulls {
        point(format!("pull/{}/head", pull.number), pull.head());
        pull.branch.inspect(|tip| point(format!("heads/{}", branch_name(pull.number)), *tip));
    }
    text
}

fn in_git(git: &Git, arguments: &[&str]) -> io::Result<()> {
    git.call(arguments).text().map(drop).map_err(io::Error::other)
}

/// Git, with none of the settings or the repository of whoever runs the simulation.
fn isolated() -> Command {
    let mut git = Command::new("git");
    for (name, _) in std::env::vars_os().filter(|it| it.0.to_string_lossy().starts_with("GIT_")) {
        git.env_remove(name);
    }
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    git.args(["-c", "user.name=Dana", "-c", "user.email=dana@example.com"]);
    git.args(["-c", "maintenance.auto=false"]);
    git
}
