//! Checks a fixer's account of its round.

use drover_facts::{Sha, decode_text, one_line};
use drover_review::{Disposition, FindingVerdict};

use super::guards::list;
use crate::stop::{Guard, Stop};

const SHORTEST_ID: usize = 7;

/// Reads a ledger that must answer each of `keys` and nothing else, and may cite only `commits`.
/// Only the `aged` keys, whose code has since changed, may be called stale. The rows come back
/// with whole commit ids.
pub fn judge_ledger(
    ledger: &[u8],
    keys: &[&str],
    aged: &[&str],
    commits: &[Sha],
) -> Result<Vec<Disposition>, Stop> {
    let text = decode_text(ledger).map_err(bad)?;
    let rows = Disposition::parse_all(&text).map_err(bad)?;
    let written: Vec<_> = rows.iter().map(|row| row.dedup_key.as_str()).collect();
    if let Some(keys) = list(written.iter().filter(|key| !keys.contains(key))) {
        return Err(bad(format!("the brief has no finding {keys}; copy each dedup_key from it")));
    }
    if let Some(keys) = list(keys.iter().filter(|key| !written.contains(key))) {
        return Err(bad(format!("it has no row for {keys}; every finding needs one")));
    }
    let judge = |row: Disposition| {
        let is_aged = aged.contains(&row.dedup_key.as_str());
        judge_row(row, is_aged, commits)
    };
    rows.into_iter().map(judge).collect()
}

fn judge_row(mut row: Disposition, is_aged: bool, commits: &[Sha]) -> Result<Disposition, Stop> {
    let fault = |what: &str| bad(format!("{} is {}{what}", one_line(&row.dedup_key), row.verdict));
    row.commit_sha = match row.verdict {
        FindingVerdict::Fixed | FindingVerdict::Upgraded => {
            let id = row.commit_sha.as_deref().filter(|id| id.len() >= SHORTEST_ID);
            let id = id.ok_or_else(|| fault(", and needs a commit_sha of 7 or more digits"))?;
            let commit = commits.iter().find(|commit| commit.as_str().starts_with(id));
            let foreign = || fault(&format!(" by {}, not a commit of this round", one_line(id)));
            Some(commit.ok_or_else(foreign)?.to_string())
        }
        FindingVerdict::PushedBack | FindingVerdict::Deferred if row.reply_draft.is_some() => None,
        FindingVerdict::PushedBack | FindingVerdict::Deferred => {
            return Err(fault(", and needs its reason in reply_draft"));
        }
        _ if is_aged => None,
        _ => return Err(fault(", but it is about this head; fix it or push back")),
    };
    Ok(row)
}

pub(super) fn bad(problem: impl std::fmt::Display) -> Stop {
    Stop::new(Guard::BadLedger, format!("the fixer's ledger cannot be used: {problem}"))
}
