//! Asks git what is there: worktrees, branches and remotes.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::report::{Keep, Reason};
use drover_exec::{Git, GitError};

const OPERATIONS: [(&str, &str); 7] = [
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase"),
    ("MERGE_HEAD", "a merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
    ("BISECT_LOG", "a bisection"),
    ("sequencer", "a cherry-pick or revert"),
];
/// During these the head is detached, yet the branch named in the file is in use.
const BORROWED_BRANCH_FILES: [&str; 3] =
    ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"];

/// An entry of `git worktree list`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Worktree {
    pub(super) path: PathBuf,
    pub(super) head: String,
    pub(super) branch: Option<String>,
    pub(super) is_detached: bool,
    pub(super) is_locked: bool,
    pub(super) is_bare: bool,
}

/// Every worktree, the main checkout first.
pub(super) fn worktrees(git: &Git) -> Result<Vec<Worktree>, GitError> {
    let mut found: Vec<Worktree> = Vec::new();
    for record in git.call(&["worktree", "list", "--porcelain", "-z"]).records()? {
        if let Some(path) = record.strip_prefix(b"worktree ") {
            found.push(Worktree { path: resolved(&path_of(path)), ..Worktree::default() });
        }
        let Some(worktree) = found.last_mut() else { continue };
        let record = String::from_utf8_lossy(&record);
        match record.split_once(' ').unwrap_or((&record, "")) {
            ("HEAD", head) => worktree.head = head.to_owned(),
            ("branch", name) => worktree.branch = Some(branch_name(name)),
            ("detached", _) => {
                worktree.is_detached = true;
                worktree.branch = borrowed_branch(&git.at(&worktree.path));
            }
            ("locked", _) => worktree.is_locked = true,
            ("bare", _) => worktree.is_bare = true,
            _ => {}
        }
    }
    Ok(found)
}

/// The path without symbolic links, as far as it exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => resolved(parent).join(name),
        None => path.to_owned(),
    })
}

pub(super) fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

fn borrowed_branch(git: &Git) -> Option<String> {
    let folder = git.git_folder().ok()?;
    let read = |file| fs::read_to_string(folder.join(file)).ok();
    BORROWED_BRANCH_FILES.into_iter().find_map(read).map(|name| branch_name(name.trim_end()))
}

fn branch_name(name: &str) -> String {
    name.strip_prefix("refs/heads/").unwrap_or(name).to_owned()
}

/// What a worktree holds beyond its head.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Contents {
    pub(super) operation: Option<&'static str>,
    pub(super) changed: usize,
    pub(super) untracked: Vec<PathBuf>,
    /// Files that git was told not to look at, and that differ from its index.
    pub(super) hidden: usize,
}

impl Contents {
    pub(super) fn read(git: &Git) -> Result<Self, Keep> {
        if matches!(git.folder().try_exists(), Ok(false)) {
            return Ok(Self::default());
        }
        // Without its `.git` file, git would answer for a repository further up.
        if resolved(&git.call(&["rev-parse", "--show-toplevel"]).path()?) != git.folder() {
            return Err(Keep::unknown("its link to the repository is broken"));
        }
        let folder = git.git_folder()?;
        let operation = OPERATIONS.iter().find(|(file, _)| folder.join(file).exists());
        let mut contents = Self { operation: operation.map(|(_, name)| *name), ..Self::default() };
        let everything = ["--untracked-files=all", "--ignore-submodules=none", "--no-renames"];
        for record in git.call(&["status", "--porcelain", "-z"]).args(everything).records()? {
            match record.strip_prefix(b"?? ") {
                Some(path) => contents.untracked.push(path_of(path)),
                None => contents.changed += 1,
            }
        }
        for record in git.call(&["ls-files", "-v", "--stage", "-z"]).records()? {
            let is_unwatched = matches!(record.first(), Some(b'S' | b'a'..=b'z'));
            contents.hidden += usize::from(is_unwatched && differs_from_index(git, &record));
        }
        Ok(contents)
    }

    /// Why removing the worktree would lose something, if it would.
    pub(super) fn reason_to_keep(&self) -> Option<Keep> {
        if let Some(operation) = self.operation {
            return Some(Keep::new(
                Reason::MidOperation,
                format!("{operation} is under way; finish or abort it"),
            ));
        }
        let (changed, untracked) = (self.changed + self.hidden, self.untracked.len());
        let detail = format!("files not committed: {changed} changed, {untracked} untracked");
        (changed + untracked > 0).then(|| Keep::new(Reason::Dirty, detail))
    }
}

/// Reads `<tag> <mode> <blob> <stage>\t<path>`. A sparse checkout leaves its files absent.
fn differs_from_index(git: &Git, record: &[u8]) -> bool {
    let mut halves = record.splitn(2, |byte| *byte == b'\t');
    let blob = halves.next().and_then(|entry| entry.split(|byte| *byte == b' ').nth(2));
    let path = path_of(halves.next().unwrap_or_default());
    git.folder().join(&path).is_file()
        && git.call(&["hash-object", "--"]).args([&path]).bytes().ok().as_deref() != blob
}

/// A local branch.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Branch {
    pub(super) name: String,
    pub(super) tip: String,
    /// The remote and the full name of the ref there.
    pub(super) upstream: Option<(String, String)>,
}

impl Branch {
    /// The name of its upstream, if that is a branch.
    pub(super) fn upstream_name(&self) -> Option<&str> {
        self.upstream.as_ref()?.1.strip_prefix("refs/heads/")
    }
}

/// Every local branch that is not an alias of another.
pub(super) fn branches(git: &Git) -> Result<Vec<Branch>, GitError> {
    let settings = git.call(&["config", "--local", "--list", "-z"]).text()?;
    let settings: BTreeMap<_, _> =
        settings.split('\0').filter_map(|entry| entry.split_once('\n')).collect();
    let format = "--format=%(objectname) %(refname:lstrip=2) %(symref)";
    let list = git.call(&["for-each-ref", format, "refs/heads"]).text()?;
    let branches = list.lines().filter_map(|line| {
        let (tip, name) = line.strip_suffix(' ')?.split_once(' ')?;
        let setting = |key| settings.get(&*format!("branch.{name}.{key}")).map(|it| it.to_string());
        let upstream = setting("remote").zip(setting("merge"));
        Some(Branch { name: name.to_owned(), tip: tip.to_owned(), upstream })
    });
    Ok(branches.collect())
}

/// A remote as it is now.
#[derive(Debug, Clone, Default)]
pub(super) struct Remote {
    pub(super) default_branch: Option<String>,
    pub(super) tips: BTreeMap<String, String>,
}

pub(super) fn remote(git: &Git, name: &str) -> Result<Remote, GitError> {
    let list = git
        .with_tokens()
        .call(&["ls-remote", "--symref", "--", name, "HEAD", "refs/heads/*"])
        .text()?;
    let mut remote = Remote::default();
    for (value, name) in list.lines().filter_map(|line| line.split_once('\t')) {
        match (value.strip_prefix("ref: "), name.strip_prefix("refs/heads/")) {
            (Some(target), _) if name == "HEAD" => {
                remote.default_branch = Some(branch_name(target))
            }
            (None, Some(branch)) => _ = remote.tips.insert(branch.to_owned(), value.to_owned()),
            _ => {}
        }
    }
    Ok(remote)
}
