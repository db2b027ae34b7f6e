//! What a row must prove before anything is written for it.

use drover_facts::{PrFacts, Sha, Time, one_line};

use super::disposition::{Disposition, FindingVerdict};
use super::plan::PlanError;
use crate::findings::Part;

/// Why nothing is written for a row.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("an earlier row has this key; keep one")]
    Repeated,
    #[error("no finding has this key; an edit can change it, so read the findings again")]
    UnknownKey,
    #[error(
        "it has a reply or an edit that you have not been shown; run pr-feedback again, then answer"
    )]
    Unseen,
    #[error(
        "the reviewer has written since this very answer was posted; read that and answer anew"
    )]
    Rebutted,
    #[error("a `{0}` row needs its reason in `reply_draft`")]
    NoReason(FindingVerdict),
    #[error("a `{0}` row needs `commit_sha`")]
    NoCommit(FindingVerdict),
    #[error("`{}` is no commit id; give its first seven or more characters", one_line(.0))]
    NotACommit(String),
    #[error("{0} names two commits; give more of it")]
    TwoCommits(String),
    #[error("commit {0} is not among the pull request's commits; push the fix first")]
    Unpushed(String),
    #[error("commit {0} is not newer than the finding, so it cannot be the fix")]
    OlderFix(String),
    #[error("the finding is about the current head, so it is not stale; fix it or push back")]
    NotStale,
}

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
pub(super) fn answer(row: &Disposition, commits: &[Commit]) -> Result<String, Refusal> {
    let draft = row.reply_draft.as_deref().map(str::trim).filter(|draft| !draft.is_empty());
    match (row.verdict, draft) {
        (FindingVerdict::Fixed | FindingVerdict::Upgraded, _) => {
            let commit = &commits[fix(row, commits)?].sha;
            let draft = draft.map(|draft| format!("\n\n{draft}")).unwrap_or_default();
            Ok(format!("Fixed in {commit}.{draft}"))
        }
        (FindingVerdict::Deferred, Some(reason)) => {
            Ok(format!("Deferred, and listed under `Left undone`: {reason}"))
        }
        (FindingVerdict::PushedBack | FindingVerdict::Stale, Some(reason)) => Ok(reason.to_owned()),
        (FindingVerdict::Stale, None) => {
            Ok("This no longer applies: the code has changed since.".to_owned())
        }
        (verdict, None) => Err(Refusal::NoReason(verdict)),
    }
}

/// Whether the row's verdict can be true of this place.
pub(super) fn check(
    row: &Disposition,
    part: &Part,
    facts: &PrFacts,
    commits: &[Commit],
) -> Result<(), Refusal> {
    match row.verdict {
        FindingVerdict::Fixed | FindingVerdict::Upgraded => {
            let place = fix(row, commits)?;
            let reviewed =
                commits.iter().position(|commit| Some(&commit.sha) == part.commit.as_ref());
            // History is surer than clocks, which decide only when the reviewed commit is not in it.
            let is_newer = match reviewed {
                Some(reviewed) => place > reviewed,
                None => commits[place].committed_at >= part.at,
            };
            let fix = commits[place].sha.short();
            is_newer.then_some(()).ok_or_else(|| Refusal::OlderFix(fix.to_owned()))
        }
        FindingVerdict::Stale
            if !part.answered
                && !part.is_outdated
                && part.commit.is_some()
                && part.commit == facts.head_sha =>
        {
            Err(Refusal::NotStale)
        }
        _ => Ok(()),
    }
}

/// The place of the row's commit.
fn fix(row: &Disposition, commits: &[Commit]) -> Result<usize, Refusal> {
    let Some(sha) = row.commit_sha.as_deref().map(str::to_ascii_lowercase) else {
        return Err(Refusal::NoCommit(row.verdict));
    };
    if sha.len() < 7 || !sha.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Refusal::NotACommit(sha));
    }
    let mut places = (0..commits.len()).filter(|place| commits[*place].sha.starts_with(&sha));
    match (places.next(), places.next()) {
        (Some(place), None) => Ok(place),
        (Some(_), Some(_)) => Err(Refusal::TwoCommits(sha)),
        (None, _) => Err(Refusal::Unpushed(sha)),
    }
}
