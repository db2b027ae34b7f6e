//! What a worktree holds that its own repository cannot restore: ignored files, submodules and
//! other repositories.

use std::fs;
use std::path::{Path, PathBuf};

use super::ignored::irreplaceable;
use super::inspect::{self, Contents, Worktree, path_of};
use super::report::{Keep, Reason};
use drover_exec::Git;

const IGNORED_TO_NAME: usize = 5;

/// What would go with a worktree, once that is known to be no work.
#[derive(Debug, Clone, Default)]
pub(super) struct Extras {
    /// The ignored files that no build made.
    pub(super) irreplaceable: Vec<PathBuf>,
    /// Git removes a worktree with submodules only by force.
    pub(super) has_submodules: bool,
}

impl Extras {
    /// `git` runs in any folder of the repository. The `listed` worktrees are judged on their own.
    pub(super) fn read(git: &Git, worktree: &Worktree, listed: &[Worktree]) -> Result<Self, Keep> {
        let mut extras = Self::default();
        // These outlive both `submodule deinit` and the worktree's folder.
        let modules = private_folder(git, worktree)?.join("modules");
        for store in stores_under(&modules) {
            require_pushed(&git.at(&store), &["--git-dir=.", "--work-tree=."])?;
        }
        if !worktree.path.exists() {
            return Ok(extras);
        }
        let inside = git.at(&worktree.path);
        extras.has_submodules = require_saved_within(&inside, listed, &mut extras.irreplaceable)?;
        extras.has_submodules |= modules.exists();
        extras.irreplaceable.sort();
        extras.irreplaceable.dedup();
        Ok(extras)
    }

    /// Why `worktree` stays, if it holds ignored files that would be lost.
    pub(super) fn reason_to_keep(&self, worktree: &Path) -> Option<Keep> {
        let paths = self.irreplaceable.iter().map(|it| it.strip_prefix(worktree).unwrap_or(it));
        let names = drover_facts::listed(paths.map(Path::display), IGNORED_TO_NAME);
        let detail = format!("ignored files that no build made: {names}; move or delete them");
        (!names.is_empty()).then(|| Keep::new(Reason::IgnoredFiles, detail))
    }
}

/// Checks every repository beneath this one, and says whether one was a submodule. Their ignored
/// files that would be lost, and its own, are added to `lost`.
fn require_saved_within(
    git: &Git,
    listed: &[Worktree],
    lost: &mut Vec<PathBuf>,
) -> Result<bool, Keep> {
    let ignored = ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"];
    let paths = |listing: &[&str]| git.call(listing).paths();
    lost.extend(irreplaceable(git.folder(), &paths(&ignored)?, &paths(&["ls-files", "-z"])?));
    let records = |kind| git.call(&["ls-files", kind, "-z"]).records();
    let (tracked, others) = (records("--stage")?, records("--others")?);
    let links = tracked.iter().filter(|record| record.starts_with(b"160000 "));
    let links = links.filter_map(|record| record.splitn(2, |byte| *byte == b'\t').nth(1));
    let folder = |path: &[u8]| git.folder().join(path_of(path));
    let submodules: Vec<_> = links.map(folder).filter(|it| it.join(".git").exists()).collect();
    // Git lists files one by one, and stops only at a repository.
    let clones = others.iter().filter_map(|record| record.strip_suffix(b"/")).map(folder);
    for path in submodules.iter().cloned().chain(clones) {
        if listed.iter().all(|worktree| worktree.path != path) {
            let inner = git.at(&path);
            if Contents::read(&inner)?.reason_to_keep().is_some() {
                return Err(holds(&inner, "uncommitted files"));
            }
            require_pushed(&inner, &[])?;
            require_saved_within(&inner, listed, lost)?;
        }
    }
    Ok(!submodules.is_empty())
}

fn require_pushed(git: &Git, location: &[&str]) -> Result<(), Keep> {
    // Package managers detach their clones at a tag, which may be on no branch.
    let searches: [&[&str]; 2] = [
        &["--branches", "refs/stash", "--not", "--remotes"],
        &["HEAD", "--not", "--remotes", "--tags"],
    ];
    for search in searches {
        let first = git.call(location).args(["rev-list", "-1", "--ignore-missing"]).args(search);
        if !first.args(["--"]).text()?.is_empty() {
            return Err(holds(git, "commits or stashes that no remote has"));
        }
    }
    Ok(())
}

/// The folder in which the repository keeps what belongs to this worktree alone.
fn private_folder(git: &Git, worktree: &Worktree) -> Result<PathBuf, Keep> {
    if worktree.path.exists() {
        return Ok(git.at(&worktree.path).git_folder()?);
    }
    let link = worktree.path.join(".git");
    let leads_back = |folder: &PathBuf| {
        let written = fs::read_to_string(folder.join("gitdir")).unwrap_or_default();
        inspect::resolved(&folder.join(written.trim_end_matches('\n'))) == link
    };
    let found = folders_in(&git.common_folder()?.join("worktrees")).find(leads_back);
    found.ok_or_else(|| Keep::unknown("git's record of it cannot be found"))
}

/// A submodule's name may hold slashes, and it may have submodules of its own.
fn stores_under(folder: &Path) -> Vec<PathBuf> {
    let within = |folder: PathBuf| match folder.join("HEAD").is_file() {
        true => [stores_under(&folder.join("modules")), vec![folder]].concat(),
        false => stores_under(&folder),
    };
    folders_in(folder).flat_map(within).collect()
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path())
}

fn holds(git: &Git, what: &str) -> Keep {
    let folder = git.folder().display();
    let detail = format!("the repository in {folder} has {what}; push that work, or delete it");
    Keep::new(Reason::NestedWork, detail)
}
