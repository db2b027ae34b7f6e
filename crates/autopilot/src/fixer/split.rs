//! One commit for each finding, so that a reviewer can check, and revert, each fix alone.
//!
//! Findings that share a fix share a commit, whose subject names that fix. A subject that names
//! nothing marks a heap of unrelated ones.

use std::collections::BTreeMap;

use drover_facts::one_line;
use drover_review::Disposition;
use drover_worktree::GitError;

use super::inspect;
use super::repository::FixerRepo;
use crate::brief::Brief;

const EMPTY_WORDS: &str = "address addressed all and apply changes chore code comment comments \
    feedback finding findings fix fixed fixes from issues nits pr review reviewer reviewers round \
    suggestions the";

/// Splits such a heap by file, where it is the round's one commit and each of its files has a
/// finding. Gives the new tip, whose tree is the same, and mends the ledger.
pub(super) fn by_finding(
    repo: &FixerRepo,
    brief: &Brief,
    ledger: &mut [Disposition],
    tip: String,
) -> Result<String, GitError> {
    let (git, head) = (&repo.clone, brief.head_sha.as_str());
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for row in ledger.iter_mut().filter(|row| row.commit_sha.is_some()) {
        let finding = brief.findings.iter().find(|it| it.dedup_key == row.dedup_key);
        by_file
            .entry(finding.and_then(|it| it.path.clone()).unwrap_or_default())
            .or_default()
            .push(row);
    }
    let show = |format| git.call(&["rev-list", "-1", "--no-commit-header", format, &tip]).text();
    if by_file.len() < 2 || show("--format=%P")? != head || !names_nothing(&show("--format=%s")?) {
        return Ok(tip);
    }
    let mut changed = inspect::paths(git, head, &tip)?;
    changed.sort();
    if !changed.iter().eq(by_file.keys()) {
        return Ok(tip);
    }
    let body = show("--format=%b")?;
    repo.git.call(&["reset", "--soft", head]).text()?;
    for (path, rows) in &mut by_file {
        let subject = format!("Address the review of {}", one_line(path));
        let commit = ["--literal-pathspecs", "commit", "-m", &subject, "-m", &body, "--", path];
        repo.git.call(&commit).text()?;
        let commit = repo.tip()?;
        rows.iter_mut().for_each(|row| row.commit_sha = Some(commit.clone()));
    }
    let split = repo.tip()?;
    // The guards have passed that tree and no other.
    match inspect::paths(git, &tip, &split)?.is_empty() {
        true => Ok(split),
        false => {
            Err(GitError::Failed { code: None, said: "a filter changed the fixer's files".into() })
        }
    }
}

fn names_nothing(subject: &str) -> bool {
    let subject = subject.to_lowercase();
    let mut words = subject.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty());
    words.all(|word| EMPTY_WORDS.split(' ').any(|empty| empty == word))
}
