//! What every conversion from the wire needs.

use drover_facts::{PrState, Section};

use crate::ForgeError;
use crate::github::wire;

pub(super) fn state(state: &wire::PullRequestState) -> Result<PrState, ForgeError> {
    match state {
        wire::PullRequestState::OPEN => Ok(PrState::Open),
        wire::PullRequestState::CLOSED => Ok(PrState::Closed),
        wire::PullRequestState::MERGED => Ok(PrState::Merged),
        wire::PullRequestState::Other(word) => Err(ForgeError::Rejected(format!(
            "the pull request's state is `{word}`, which this version does not know; upgrade Drover"
        ))),
    }
}

/// The nodes of a list. A null one was not read, which leaves a gap in `section`.
pub(super) fn nodes<N, T>(nodes: Option<Vec<Option<N>>>, section: &mut Section<T>) -> Vec<N> {
    if nodes.as_ref().is_none_or(|nodes| nodes.iter().any(Option::is_none)) {
        section.mark_unknown("GitHub left out part of the list");
    }
    nodes.into_iter().flatten().flatten().collect()
}

pub(super) fn count(number: i64) -> u32 {
    u32::try_from(number).unwrap_or_default()
}
