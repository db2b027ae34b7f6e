//! What a row must prove before anything is written for it.

use drover_facts::{PrFacts, Sha, Time, one_line};

use super::{Disposition, PlanError, Verdict};
use crate::findings::Part;

/// One commit of the pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    /// Its id.
    pub sha: Sha,
    /// When it was committed.
    pub committed_at: Option<Time>,
}

impl Commit {
    /// A commit and its committer's time.
    pub fn new(sha: impl Into<Sha>, committed_at: Option<Time>) -> Self {
        Self { sha: sha.into(), committed_at }
    }
}

/// The commits that the live head holds.
pub(super) fn up_to_head<'a>(
    facts: &PrFacts,
    commits: &'a [Commit],
) -> Result<&'a [Commit], PlanError> {
    match commits.iter().position(|commit| Some(&commit.sha) == facts.head_sha.as_ref()) {
        Some(head) => Ok(&commits[..=head]),
        None if commits.is_empty() => Ok(commits),
        None => Err(PlanError::HeadMoved),
    }
}

/// What the reviewer is told.
pub(super) fn answer(row: &Disposition, commits: &[Commit]) -> Result<String, String> {
    let draft = row.reply_draft.as_deref().map(str::trim).filter(|draft| !draft.is_empty());
    match (row.verdict, draft) {
        (Verdict::Fixed | Verdict::Upgraded, _) => {
            let commit = &commits[fix(row, commits)?].sha;
            let draft = draft.map(|draft| format!("\n\n{draft}")).unwrap_or_default();
            Ok(format!("Fixed in {commit}.{draft}"))
        }
        (Verdict::Deferred, Some(reason)) => {
            Ok(format!("Deferred, and listed under `Left undone`: {reason}"))
        }
        (Verdict::PushedBack | Verdict::Stale, Some(reason)) => Ok(reason.to_owned()),
        (Verdict::Stale, None) => {
            Ok("This no longer applies: the code has changed since.".to_owned())
        }
        (verdict, None) => Err(format!("a `{verdict}` row needs its reason in `reply_draft`")),
    }
}

/// Whether the row's verdict can be true of this place.
pub(super) fn check(
    row: &Disposition,
    part: &Part,
    facts: &PrFacts,
    commits: &[Commit],
) -> Result<(), String> {
    match row.verdict {
        Verdict::Fixed | Verdict::Upgraded => {
            let place = fix(row, commits)?;
            let reviewed =
                commits.iter().position(|commit| Some(&commit.sha) == part.commit.as_ref());
            // History is surer than clocks, which decide only when the reviewed commit is not in it.
            let is_newer = match reviewed {
                Some(reviewed) => place > reviewed,
                None => commits[place].committed_at >= part.at,
            };
            let fix = commits[place].sha.short();
            is_newer.then_some(()).ok_or_else(|| {
                format!("commit {fix} is not newer than the finding, so it cannot be the fix")
            })
        }
        Verdict::Stale
            if !part.answered
                && !part.is_outdated
                && part.commit.is_some()
                && part.commit == facts.head_sha =>
        {
            Err("the finding is about the current head, so it is not stale; fix it or push back"
                .to_owned())
        }
        _ => Ok(()),
    }
}

/// The place of the row's commit.
fn fix(row: &Disposition, commits: &[Commit]) -> Result<usize, String> {
    let Some(sha) = row.commit_sha.as_deref().map(str::to_ascii_lowercase) else {
        return Err(format!("a `{}` row needs `commit_sha`", row.verdict));
    };
    if sha.len() < 7 || !sha.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(format!(
            "`{}` is no commit id; give its first seven or more characters",
            one_line(&sha)
        ));
    }
    let mut places =
        (0..commits.len()).filter(|place| commits[*place].sha.as_str().starts_with(&sha));
    match (places.next(), places.next()) {
        (Some(place), None) => Ok(place),
        (Some(_), Some(_)) => Err(format!("{sha} names two commits; give more of it")),
        (None, _) => {
            Err(format!("commit {sha} is not among the pull request's commits; push the fix first"))
        }
    }
}
