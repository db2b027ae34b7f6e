//! A branch whose last pull request has been merged.

use drover_facts::{PrFacts, Sha};
use drover_worktree::Git;
use drover_worktree::ship::{ShipPlan, ShipRequest};

use crate::error::Error;

/// Whether `merged` holds all of the work. It is an error if it holds a part that the branch would
/// propose again, perhaps as it was before the review's fixes.
pub(super) fn has_landed(
    git: &Git,
    ShipRequest { base_remote, .. }: &ShipRequest,
    plan: &ShipPlan,
    merged: &PrFacts,
) -> Result<bool, Error> {
    let Some(head) = merged.head_sha.as_ref().map(Sha::as_str) else { return Ok(false) };
    let (number, base) = (merged.number, &plan.base);
    // A fixer or an update may have added commits elsewhere, and the branch may be gone.
    if git.commit(head).is_none() {
        git.fetch_objects(base_remote, &format!("refs/pull/{number}/head"))
            .map_err(|error| Error::MergeUnknown(number, error))?;
    }
    if plan.files.is_empty() && git.is_in(&plan.head, head) {
        return Ok(true);
    }
    let Ok(shared) = git.call(&["merge-base", "--end-of-options", head, &plan.head]).text() else {
        return Ok(false);
    };
    let tips = git.remote_tips(base_remote, [&format!("refs/heads/{base}")]);
    let [base_tip] = tips?;
    let has_merge = |merge: &Sha| git.is_in(merge.as_str(), &plan.head);
    if base_tip.is_some_and(|tip| git.is_in(&shared, &tip))
        || merged.merge_commit_sha.as_ref().is_some_and(has_merge)
    {
        return Ok(false);
    }
    Err(Error::AlreadyMerged { number, remote: base_remote.clone(), base: base.clone() })
}
