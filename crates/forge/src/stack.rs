//! The walk down a chain of pull requests, each based on the branch of the next.

use drover_facts::{Layer, PrNumber, PrState, Stack, build};

use crate::ForgeError;

/// Follows `owner_of`, which names the pull request that a branch is the head of, from `base`.
pub(crate) fn walk(
    number: PrNumber,
    base: &str,
    mut owner_of: impl FnMut(&str) -> Result<Option<Layer>, ForgeError>,
) -> Result<Stack, ForgeError> {
    let mut below = Vec::<Layer>::new();
    let mut next = owner_of(base)?;
    while let Some(layer) = next.take() {
        if layer.number == number || below.iter().any(|seen| seen.number == layer.number) {
            let cause = "it has no bottom layer; give one of its pull requests another base";
            return Err(ForgeError::Unusable(cause.to_owned()));
        }
        if layer.state == PrState::Open {
            next = owner_of(&layer.base_ref)?;
        }
        below.push(layer);
    }
    below.reverse();
    Ok(build!(Stack { below }))
}

/// Of the pull requests from one branch, the open one, else the latest.
pub(crate) fn owner(pulls: Vec<Layer>) -> Option<Layer> {
    let merged = pulls.iter().filter(|pull| pull.state == PrState::Merged).count();
    let mut owner = pulls.into_iter().max_by_key(|it| (it.state == PrState::Open, it.number))?;
    owner.merged_pulls = merged.try_into().unwrap_or(u32::MAX);
    Some(owner)
}
