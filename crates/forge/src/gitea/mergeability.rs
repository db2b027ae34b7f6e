//! Telling a conflict from a check that is still running.
//!
//! Gitea says `mergeable: false` for a conflict, for a draft and while it is checking, and keeps
//! its old answer for a moment after a push. So a conflict is a `false` that holds for several
//! seconds between the same two commits, where both sides changed a common path.

use std::collections::BTreeSet;
use std::thread;
use std::time::{Duration, Instant};

use drover_facts::{Mergeable, PrState};

use super::{Gitea, wire};
use crate::{ForgeError, Scope};

/// After a push that cures a conflict, `false` can last a little over three seconds.
const STEADY_FOR: Duration = Duration::from_secs(5);
/// The limit when the base keeps moving.
const GIVE_UP_AFTER: Duration = Duration::from_secs(10);
const INTERVAL: Duration = Duration::from_millis(500);
/// Past this, listing the commits' paths costs too much, and a steady `false` is believed.
const MOST_COMMITS_TO_LIST: u32 = 200;

/// The last reading of a pull request, and what follows from its two commits.
pub(super) struct Settled {
    pub(super) pull: wire::Pull,
    pub(super) mergeable: Mergeable,
    pub(super) behind: Option<u32>,
}

impl Gitea {
    /// Reads the pull request again until its mergeability is clear.
    /// `None` means that it no longer has the head and base branch of `first`.
    pub(super) fn settle(
        &self,
        first: &wire::Pull,
        scope: Scope,
    ) -> Result<Option<Settled>, ForgeError> {
        let started = Instant::now();
        let mut steady_since = started;
        let mut counted_base = None;
        let mut behind = None;
        loop {
            let pull = self.pull(first.number)?;
            if pull.head.sha != first.head.sha || pull.base.branch != first.base.branch {
                return Ok(None);
            }
            let is_open = pull.state() == PrState::Open;
            let needs_count = is_open && (scope == Scope::Full || !pull.mergeable);
            if needs_count && counted_base.as_ref() != Some(&pull.base.sha) {
                counted_base = Some(pull.base.sha.clone());
                behind = self.count_commits(&pull.base.sha, &pull.head.sha)?;
                steady_since = Instant::now();
            }
            let mergeable = if !is_open {
                Mergeable::Unknown
            } else if pull.mergeable || behind == Some(0) {
                // A head that contains its base cannot conflict with it.
                Mergeable::Mergeable
            } else if pull.draft
                || scope == Scope::Conversation
                || started.elapsed() > GIVE_UP_AFTER
            {
                Mergeable::Unknown
            } else if steady_since.elapsed() < STEADY_FOR {
                thread::sleep(INTERVAL);
                continue;
            } else if self.could_conflict(&pull, behind) == Ok(true) {
                Mergeable::Conflicting
            } else {
                Mergeable::Unknown
            };
            let behind = behind.filter(|_| needs_count);
            return Ok(Some(Settled { pull, mergeable, behind }));
        }
    }

    /// A busy server can take longer to check than we wait, so the paths get the last word.
    fn could_conflict(&self, pull: &wire::Pull, behind: Option<u32>) -> Result<bool, ForgeError> {
        if behind > Some(MOST_COMMITS_TO_LIST) {
            return Ok(true);
        }
        let theirs = self.touched_paths(&pull.base.sha, &pull.head.sha)?;
        Ok(overlap(&self.paths_of(pull.number)?, &theirs))
    }
}

/// A file also clashes with a folder of the same name.
fn overlap(ours: &BTreeSet<String>, theirs: &BTreeSet<String>) -> bool {
    let is_under = |paths: &BTreeSet<String>, others: &BTreeSet<String>| {
        paths.iter().any(|path| path.match_indices('/').any(|(at, _)| others.contains(&path[..at])))
    };
    !ours.is_disjoint(theirs) || is_under(ours, theirs) || is_under(theirs, ours)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_overlap_when_equal_or_when_one_is_a_folder_of_the_other() {
        let cases = [
            ("src/a", "src/a", true),
            ("src", "src/deep/a", true),
            ("src/a", "src/b", false),
            ("src/a", "src/ab/c", false),
        ];
        for (left, right, expected) in cases {
            let [left, right] = [left, right].map(|path| BTreeSet::from([path.to_owned()]));
            assert_eq!(overlap(&left, &right), expected, "{left:?} {right:?}");
            assert_eq!(overlap(&right, &left), expected, "{right:?} {left:?}");
        }
    }
}
