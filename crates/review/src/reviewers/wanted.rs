//! Which of the facts that cost a further request could change a reviewer's state.

use drover_facts::{PrFacts, PrState, Time};

use super::head::Arrival;
use super::states::reviewer_states;
use super::status::{ReviewerState, ReviewerStatus};
use crate::policy::Policy;

/// The look-ups that one reading of a pull request calls for. Most call for none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Wanted {
    /// Its reactions, and when its head was committed.
    pub signs: bool,
    /// The repository's cap on rounds of review.
    pub round_cap: bool,
    /// The members of the [trusted teams](Policy::teams).
    pub teams: bool,
}

impl Wanted {
    /// What to look up before these facts are judged.
    pub fn of(facts: &PrFacts, policy: &Policy, now: Time) -> Self {
        let is_stranger = |entry| !policy.is_by_bot(entry) && !policy.trusts(entry);
        let teams = !policy.teams().is_empty()
            && (facts.activity.seen().iter().any(is_stranger) || !policy.trusts_author(facts));
        let mut wanted = Self { teams, ..Self::default() };
        if facts.state != PrState::Open {
            return wanted;
        }
        let is_undated = Arrival::of(facts).latest.is_none();
        let is_unsettled = |status: &ReviewerStatus| {
            !status.has_reviewed && status.state != ReviewerState::Dropped
        };
        for status in reviewer_states(facts, policy, now).into_iter().filter(is_unsettled) {
            let agent = policy.agents().find(|agent| agent.name == status.name);
            let reacts = agent.is_some_and(|agent| !agent.reactions.is_empty());
            wanted.signs |= (reacts && !facts.has_read_reactions)
                || ((status.awaited || status.follows_pushes) && is_undated);
            wanted.round_cap |= status.awaited && agent.is_some_and(|agent| agent.rounds.is_some());
        }
        wanted
    }
}
