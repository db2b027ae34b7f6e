//! Chained stacks. Gitea has no native ones.

use drover_facts::{Layer, Stack, build};

use super::{Gitea, wire};
use crate::{ForgeError, stack};

impl Gitea {
    pub(super) fn stack(&self, pull: &wire::Pull) -> Result<Stack, ForgeError> {
        stack::walk(pull.number, &pull.base.branch, |branch| {
            let is_guarded = branch == pull.base.repo.default_branch
                || self.find_branch(branch)?.is_some_and(|branch| branch.protected);
            if is_guarded { Ok(None) } else { self.owner_of(branch) }
        })
    }

    /// The pull request that has the branch as its head.
    pub(super) fn owner_of(&self, branch: &str) -> Result<Option<Layer>, ForgeError> {
        let pulls = self.pulls_from(branch)?;
        let layer = |pull: &wire::Pull| {
            build!(Layer {
                number: pull.number,
                state: pull.state(),
                head_ref: pull.head.branch.clone(),
                base_ref: pull.base.branch.clone(),
                merge_commit_sha: pull.merge_commit_sha.as_ref().and_then(wire::known),
            })
        };
        let Some(mut owner) = stack::owner(pulls.iter().map(layer).collect()) else {
            return Ok(None);
        };
        if let Some(pull) = pulls.iter().find(|pull| pull.number == owner.number) {
            owner.head_sha = wire::known(&self.proposed_head(pull)?);
        }
        Ok(Some(owner))
    }
}
