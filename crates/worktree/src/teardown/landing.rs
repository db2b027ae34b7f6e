//! Proves that a commit has landed.

use super::pulls::{Merged, Pulls};
use super::report::{Keep, Reason};
use super::trunk::Trunk;
use drover_exec::Git;

/// How many pull requests, each merged into the next one's branch, are followed.
const MAX_DEPTH: usize = 8;

/// How a commit is known to have landed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Proof {
    /// It is in the default branch, as is the tip of a branch that has only just been made.
    InTrunk,
    /// It is in the head of this merged pull request.
    InPull(u32),
}

pub(super) type Landing = Result<Proof, Keep>;

pub(super) struct Prover<'a> {
    pub(super) git: &'a Git,
    pub(super) trunk: &'a Trunk,
    pub(super) pulls: &'a dyn Pulls,
    /// A merge that the caller has seen, and that the forge's search may not show yet.
    pub(super) known: Option<&'a Merged>,
}

impl Prover<'_> {
    /// Whether `tip` has landed. `branch` is the name under which it would have been pushed.
    pub(super) fn landing(&self, branch: Option<&str>, tip: &str) -> Landing {
        if self.is_in_trunk(tip) {
            return Ok(Proof::InTrunk);
        }
        let known = self.known.filter(|pull| self.lasts(pull) && self.holds(pull, tip));
        known.map_or_else(|| self.search(branch, tip, 0), |pull| Ok(Proof::InPull(pull.number)))
    }

    /// The pull request that merged `branch` at exactly `tip`, if the forge knows one.
    pub(super) fn merged_at(&self, branch: Option<&str>, tip: &str) -> Option<Proof> {
        let merged = self.pulls.merged(branch, tip).ok()?;
        merged.iter().find(|pull| pull.head == tip).map(|pull| Proof::InPull(pull.number))
    }

    pub(super) fn is_in_trunk(&self, commit: &str) -> bool {
        self.trunk.tip.as_ref().is_some_and(|tip| self.git.is_in(commit, tip))
    }

    /// A head that the forge updated is not here yet, and its branch may be gone.
    pub(super) fn holds(&self, pull: &Merged, commit: &str) -> bool {
        if self.git.commit(&pull.head).is_none() {
            let name = format!("refs/pull/{}/head", pull.number);
            // Without the head nothing is proved, and the work is held.
            _ = self.git.fetch_objects(&self.trunk.remote, &name);
        }
        self.git.is_in(commit, &pull.head)
    }

    fn lasts(&self, pull: &Merged) -> bool {
        pull.base_lasts || pull.base == self.trunk.branch
    }

    fn search(&self, branch: Option<&str>, tip: &str, depth: usize) -> Landing {
        let mut merged = self
            .pulls
            .merged(branch, tip)
            .map_err(|error| Keep::unknown(format!("cannot ask whether it was merged: {error}")))?;
        // Gitea can record a push that came during the merge as the head that it merged.
        for pull in &mut merged {
            if let Some(known) = self.known.filter(|known| known.number == pull.number) {
                pull.head.clone_from(&known.head);
            }
        }
        let mut why = None;
        for pull in &merged {
            let Merged { number, base, .. } = pull;
            if !self.holds(pull, tip) {
                why.get_or_insert(format!("it has commits that #{number} did not merge"));
            } else if self.lasts(pull) || self.landed_in_turn(pull, depth) {
                return Ok(Proof::InPull(*number));
            } else {
                why = Some(format!("#{number} was merged into {base}, which has not landed it"));
            }
        }
        let nowhere = || format!("it is in neither {} nor a merged PR", self.trunk.branch);
        Err(Keep::new(Reason::NotLanded, why.unwrap_or_else(nowhere)))
    }

    fn landed_in_turn(&self, pull: &Merged, depth: usize) -> bool {
        pull.merge_commit.as_ref().is_some_and(|commit| {
            self.is_in_trunk(commit)
                || depth < MAX_DEPTH && self.search(Some(&pull.base), commit, depth + 1).is_ok()
        })
    }
}
