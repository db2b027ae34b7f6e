//! Reading, fetching, merging and committing with no working tree.

use drover_exec::{Git, GitError};

use crate::seal::guarded;

/// Git's own merge of two commits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MergedTree {
    /// The tree, with markers where there are conflicts.
    pub tree: String,
    /// Whether nothing conflicts. Some conflicts are about folders, and name no path.
    pub is_clean: bool,
    /// The paths that conflict.
    pub conflicts: Vec<String>,
}

impl MergedTree {
    /// Merges `theirs` into `ours`.
    pub fn of(git: &Git, ours: &str, theirs: &str) -> Result<Self, GitError> {
        let merge = ["merge-tree", "--write-tree", "--name-only", "-z", ours, theirs];
        let printed = git.call(&merge).also_passing(1).text()?;
        // Only a merge that is not clean goes on, after an empty record, to its messages.
        let mut records = printed.split('\0').take_while(|it| !it.is_empty()).map(str::to_owned);
        let no_tree = || GitError::Failed { code: Some(1), said: format!("cannot merge {theirs}") };
        let tree = records.next().ok_or_else(no_tree)?;
        Ok(Self { tree, is_clean: !printed.contains("\0\0"), conflicts: records.collect() })
    }
}

/// The file at `path` in a commit, if there is one. Symbolic links within the commit are followed.
pub fn file_at(git: &Git, commit: &str, path: &str) -> Result<Option<Vec<u8>>, GitError> {
    let read = git.call(&["cat-file", "--batch=%(objecttype)", "--follow-symlinks"]);
    let printed = read.input(format!("{commit}:{path}\n")).bytes()?;
    Ok(printed.strip_prefix(b"blob\n").map(<[u8]>::to_vec))
}

/// Brings in these commits with all of their history, since a shallow one misleads a merge.
pub fn fetch_history(git: &Git, remote: &str, commits: &[&str]) -> Result<(), GitError> {
    let is_shallow = git.call(&["rev-parse", "--is-shallow-repository"]).text()? == "true";
    // Only the second version of the protocol lets any commit be asked for.
    let fetch = ["-c", "protocol.version=2", "fetch", "--no-tags", "--no-write-fetch-head"];
    let fetch =
        git.with_tokens().call(&fetch).args(["--no-recurse-submodules", "--no-prune", "--refmap="]);
    fetch.args(is_shallow.then_some("--unshallow")).args(["--", remote]).args(commits).text()?;
    Ok(())
}

/// Git that gives a token only to its exchanges with a remote, so that no hook, filter or driver of
/// local work gets one. In a partial clone, or with LFS, any work may need the remote.
pub fn sparing(git: &Git) -> Git {
    let (git, partial) = (guarded(git), r"^(remote\..*\.promisor|extensions\.partialclone)$");
    let local = git.without_tokens();
    let is_partial = local.call(&["config", "--get-regexp", partial]).text().is_ok();
    let has_lfs = local.common_folder().is_ok_and(|common| common.join("lfs/objects").exists());
    if is_partial || has_lfs { git } else { local }
}

/// Git for commits that are nobody's work, which must be made also where it knows no name.
pub fn as_drover(git: &Git) -> Git {
    git.adjusted(|git| {
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Drover");
            git.env(format!("GIT_{role}_EMAIL"), "drover@localhost");
        }
    })
}

/// Whether git has a name and an address. Otherwise it would make one up from the machine's name.
pub(crate) fn knows_the_user(git: &Git) -> bool {
    let identity = git.call(&["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).text();
    identity.is_ok_and(|identity| !identity.contains("<>"))
}

/// Makes a commit in the user's name, and signs it if they sign.
pub fn commit<const N: usize>(
    git: &Git,
    tree: &str,
    parents: [&str; N],
    message: &str,
) -> Result<String, GitError> {
    let git = if knows_the_user(git) { git.clone() } else { as_drover(git) };
    let signs = git.call(&["config", "--type=bool", "commit.gpgSign"]).text();
    let commit =
        git.call(&["commit-tree", "-m", message]).args(parents.iter().flat_map(|it| ["-p", it]));
    commit.args(signs.is_ok_and(|it| it == "true").then_some("--gpg-sign")).args([tree]).text()
}

/// Moves a remote's ref from `old` to `new`, where `None` is no ref. No hook runs, since it would
/// test the user's working tree, which is no part of this push.
pub fn swap_ref(
    git: &Git,
    remote: &str,
    name: &str,
    old: Option<&str>,
    new: Option<&str>,
) -> Result<(), GitError> {
    let expected = format!("--force-with-lease={name}:{}", old.unwrap_or_default());
    let push = ["push", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", &expected];
    let change = format!("{}:{name}", new.unwrap_or_default());
    git.with_tokens().call(&push).args(["--", remote, &change]).text().map(drop)
}
