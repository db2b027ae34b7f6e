//! Chained stacks. Gitea has no native ones.

use drover_facts::{Layer, PrState, Stack, build};

use super::{Gitea, wire};
use crate::ForgeError;

impl Gitea {
    pub(super) fn stack(&self, pull: &wire::Pull) -> Result<Stack, ForgeError> {
        let mut below: Vec<Layer> = Vec::new();
        let mut base = pull.base.branch.clone();
        while base != pull.base.repo.default_branch
            && !self.find_branch(&base)?.is_some_and(|branch| branch.protected)
            && let Some(parent) = self.pull_from(None, &base)?
        {
            let is_a_cycle = parent.number == pull.number
                || below.iter().any(|layer| layer.number == parent.number);
            if is_a_cycle {
                break;
            }
            let state = parent.state();
            base.clone_from(&parent.base.branch);
            below.push(build!(Layer {
                number: parent.number,
                state,
                head_ref: parent.head.branch,
                base_ref: parent.base.branch,
            }));
            if state != PrState::Open {
                break;
            }
        }
        below.reverse();
        Ok(build!(Stack { below }))
    }
}
