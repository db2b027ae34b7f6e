//! Taking in the base after a parent was squashed or rebased.
//!
//! The forge's own merge would take the parent's change for the child's, and so bring back what the
//! child deleted. It is used only where it is known to give the right tree.

use std::collections::BTreeSet;

use drover_facts::{PrFacts, PrNumber, Sha, SquashedParent, build};
use drover_forge::{Forge, ForgeError, PullCommit, Scope};

/// Past so many files, comparing them one by one is too dear.
const MOST_FILES: usize = 100;
const MOST_ANCESTORS: usize = 20;

/// Git, which can merge with a merge base of our choosing. The forges' APIs cannot.
pub trait StackGit: Sync {
    /// Merges the base into the child's head as if the base held the parent's last head. It pushes
    /// that, pinned to the head, only if a plain merge would give something else.
    fn take_in(&self, child: &PrFacts, parent: &SquashedParent) -> TakenIn;
}

/// How [`StackGit::take_in`] ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TakenIn {
    /// The merge commit is on the branch.
    Pushed,
    /// The forge's own update gives the same tree, so nothing was pushed.
    PlainMergeWillDo,
    /// The branch has left the head that was judged.
    HeadMoved,
    /// The child's own change conflicts with other work, in these paths.
    Conflict(Vec<String>),
    /// A plain merge would be wrong, and the right one cannot be pushed, for this reason.
    Unpushed(String),
    /// Git could not tell, for this reason.
    NoAccess(String),
}

/// The squashed pull request whose commits it holds, though that one's branch was never its base:
/// it was opened after the merge, or straight into the trunk.
pub(crate) fn unnamed_parent(
    forge: &dyn Forge,
    child: &PrFacts,
) -> Result<Option<SquashedParent>, ForgeError> {
    let (Some(head), Some(base)) = (&child.head_sha, &child.base_sha) else { return Ok(None) };
    let merged = match forge.merged_beneath(child) {
        Err(ForgeError::Unsupported(_)) => Vec::new(),
        merged => merged?,
    };
    let Some(pull) = merged.into_iter().max_by_key(|it| it.number) else { return Ok(None) };
    let Some(merge) = forge.pull_request(pull.number, Scope::Conversation)?.merge_commit_sha else {
        return Ok(None);
    };
    let is_parent = forge.contains(base, &merge)?
        && !forge.contains(head, &merge)?
        && !forge.contains(base, &pull.head)?
        && !is_undone(forge, child, pull.number, head, base)?;
    Ok(is_parent.then(|| build!(SquashedParent { number: pull.number, head: pull.head })))
}

/// Whether the base has put a file of the parent's back as it was. The child then proposes that
/// change again, and must keep it.
fn is_undone(
    forge: &dyn Forge,
    child: &PrFacts,
    parent: PrNumber,
    head: &Sha,
    base: &Sha,
) -> Result<bool, ForgeError> {
    let commits = forge.pull_commits(child)?;
    let Some(before) = commits.first().and_then(|it| it.parents.first()) else { return Ok(false) };
    for path in paths(forge, parent)?.iter().take(MOST_FILES) {
        let now = forge.file_at(base, path)?;
        if forge.file_at(before, path)? == now && forge.file_at(head, path)? != now {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the forge's API alone shows that a plain merge gives the right tree: the child and the
/// base agree on each file that the child has from its ancestors.
pub(crate) fn is_plain_merge_right(
    forge: &dyn Forge,
    child: &PrFacts,
    parent: &SquashedParent,
) -> Result<bool, ForgeError> {
    let (Some(head), Some(base)) = (&child.head_sha, &child.base_sha) else { return Ok(false) };
    let Some(inherited) = ancestors_paths(forge, child)? else { return Ok(false) };
    let own = &paths(forge, child.number)? - &inherited;
    if inherited.len() + own.len() > MOST_FILES {
        return Ok(false);
    }
    let agrees = |commit: &Sha, path: &str| {
        Ok::<_, ForgeError>(forge.file_at(commit, path)? == forge.file_at(base, path)?)
    };
    for path in &inherited {
        if !agrees(head, path)? {
            return Ok(false);
        }
    }
    if forge.contains(head, &parent.head)? {
        return Ok(true);
    }
    // It left its parent early, and may hold something that the parent later took back.
    let theirs = forge.pull_commits(&forge.pull_request(parent.number, Scope::Conversation)?)?;
    let held = |it: PullCommit| {
        forge.contains(head, &it.sha).map(|is_held| is_held.then_some(it)).transpose()
    };
    let Some(fork) = theirs.into_iter().rev().take(MOST_ANCESTORS).find_map(held).transpose()?
    else {
        return Ok(false);
    };
    for path in &own {
        if !agrees(&fork.sha, path)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What its squashed parents changed, and the pull requests that those stood on. `None` if there
/// are too many.
fn ancestors_paths(
    forge: &dyn Forge,
    child: &PrFacts,
) -> Result<Option<BTreeSet<String>>, ForgeError> {
    let mut ancestors: Vec<_> = child.stack.seen().squashed.iter().map(|it| it.number).collect();
    let mut changed = BTreeSet::new();
    for place in 0..MOST_ANCESTORS {
        let Some(&number) = ancestors.get(place) else { return Ok(Some(changed)) };
        changed.extend(paths(forge, number)?);
        for (branch, _) in forge.pull_request(number, Scope::Full)?.former_bases() {
            ancestors
                .extend(forge.find_by_branch(None, branch)?.filter(|it| !ancestors.contains(it)));
        }
    }
    Ok(None)
}

/// Every path that a pull request touches, with the old names of renamed files.
pub(crate) fn paths(forge: &dyn Forge, number: PrNumber) -> Result<BTreeSet<String>, ForgeError> {
    Ok(forge
        .file_changes(number)?
        .iter()
        .flat_map(|file| file.names().map(str::to_owned))
        .collect())
}
