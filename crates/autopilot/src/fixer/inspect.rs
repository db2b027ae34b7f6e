//! Asks git what a fixer did, for the guards to judge.

use drover_facts::Sha;
use drover_worktree::{Git, GitError};

use super::guards::{Change, Conflict};
use crate::stop::{Guard, Stop};

/// The commits that the fixer made, apart from those that a merge of `base` brought in.
pub(super) fn commits(git: &Git, head: &str, base: &str, tip: &str) -> Result<Vec<Sha>, Stop> {
    if !git.is_in(head, tip) {
        let detail = "the fixer amended, rebased or reset commits that are already pushed; \
            it may only add commits";
        return Err(Stop::new(Guard::HistoryRewritten, detail));
    }
    let listed = git.call(&["rev-list", "--parents", tip, "--not", head, base, "--"]).text()?;
    let is_same = |one: &str, other: &str| paths(git, one, other).map(|paths| paths.is_empty());
    let empty = |what: String| Stop::new(Guard::EmptyCommit, format!("{what}; it fixes nothing"));
    let (mut commits, mut merges) = (Vec::new(), false);
    for line in listed.lines() {
        let Some((commit, parents)) = line.split_once(' ') else {
            let detail = "the fixer merged an unrelated history; it may only add commits";
            return Err(Stop::new(Guard::HistoryRewritten, detail));
        };
        let is_merge = parents.contains(' ');
        if !is_merge && is_same(parents, commit)? {
            return Err(empty(format!("the fixer's commit {commit} is empty")));
        }
        merges |= is_merge;
        commits.push(commit.into());
    }
    if commits.len() > 1 && !merges && is_same(head, tip)? {
        return Err(empty("the fixer's last commit undoes its others".to_owned()));
    }
    Ok(commits)
}

/// How `tip` differs from `head`, or from git's own merge where it takes in more of `base`.
pub(super) fn changes(git: &Git, head: &str, base: &str, tip: &str) -> Result<Vec<Change>, Stop> {
    let taken = merge_base(git, tip, base).filter(|taken| !git.is_in(taken, head));
    let (start, conflicts) = match &taken {
        Some(taken) => {
            let merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"];
            let mut lines = git.call(&merge).args([head, taken]).also_passing(1).names()?;
            let conflicts = lines.split_off(lines.len().min(1));
            (lines.concat(), conflicts)
        }
        None => (head.to_owned(), Vec::new()),
    };
    let mut changes = Vec::new();
    for path in paths(git, &start, tip)?.into_iter().filter(|path| !conflicts.contains(path)) {
        let (before, after) = (text(git, &start, &path)?, text(git, tip, &path)?);
        changes.push(Change { path, before, after, conflict: None });
    }
    let Some(taken) = taken else { return Ok(changes) };
    let ancestor = merge_base(git, head, &taken).unwrap_or_else(|| head.to_owned());
    for path in conflicts {
        let read = |commit| text(git, commit, &path);
        let conflict = Some(Conflict { ancestor: read(&ancestor)?, base: read(&taken)? });
        changes.push(Change { before: read(head)?, after: read(tip)?, conflict, path });
    }
    Ok(changes)
}

pub(super) fn merge_base(git: &Git, one: &str, other: &str) -> Option<String> {
    git.call(&["merge-base", one, other]).text().ok()
}

/// The paths that differ, with both names of a file that was renamed.
pub(super) fn paths(git: &Git, from: &str, to: &str) -> Result<Vec<String>, GitError> {
    git.call(&["diff-tree", "-r", "--name-only", "--no-renames", "-z", from, to, "--"]).names()
}

fn text(git: &Git, tree: &str, path: &str) -> Result<String, GitError> {
    let listing = ["--literal-pathspecs", "ls-tree", "--full-tree", tree, "--", path];
    match git.call(&listing).text()?.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "blob", id, ..] => git.call(&["cat-file", "blob", id]).text(),
        _ => Ok(String::new()),
    }
}
