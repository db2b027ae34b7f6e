//! What can go wrong with a forge.

use chrono::{SubsecRound, TimeDelta};
use drover_facts::{PrNumber, Time, format_time};

/// A request failed. Each message says what to do next.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ForgeError {
    /// The token is not valid on this host. The text names both.
    #[error("{0}; it may have expired or been revoked, so set a new one")]
    Unauthorized(String),
    /// The token lacks a permission.
    #[error("refused: {0}; give the token that access, or use another")]
    Forbidden(String),
    /// The repository does not exist, or the token cannot see it.
    #[error("repository {0} was not found; check the name, and that the token may read it")]
    NoRepository(String),
    /// The repository has no such pull request.
    #[error("{0} has no pull request {1}; check the number, and that it is not an issue's")]
    NoPullRequest(String, PrNumber),
    /// The quota is spent, or the forge asks for a pause, until then.
    #[error("rate limited; try again after {}", format_time(whole_second_after(*.0)))]
    RateLimited(Time),
    /// No connection was made, so nothing was sent.
    #[error("cannot connect: {0}; check the address and the network")]
    Unreachable(String),
    /// The request was sent and no usable reply came.
    #[error("no usable reply: {0}; try again")]
    Interrupted(String),
    /// The forge gave up on the request; a smaller one may succeed.
    #[error("the forge gave up on the request: {0}; try again")]
    Overloaded(String),
    /// The forge understood and declined.
    #[error("{0}")]
    Rejected(String),
    /// What the forge holds cannot be used until somebody changes it.
    #[error("{0}")]
    Unusable(String),
    /// The reply is not what this API sends.
    #[error("unexpected reply: {0}; check that the address is the forge's API")]
    Malformed(String),
    /// Every attempt to read a pull request saw its head change.
    #[error("the head kept moving while it was read; try again when the pushes stop")]
    HeadKeptMoving,
    /// This forge's API cannot do it.
    #[error("this forge's API cannot {0}")]
    Unsupported(&'static str),
}

impl ForgeError {
    /// Whether the same request may succeed later with nothing changed.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::RateLimited(_)
                | Self::Unreachable(_)
                | Self::Interrupted(_)
                | Self::Overloaded(_)
                | Self::HeadKeptMoving
        )
    }

    /// Whether a write that failed in this way may still have taken effect.
    pub fn may_have_landed(&self) -> bool {
        matches!(self, Self::Interrupted(_) | Self::Overloaded(_) | Self::Malformed(_))
    }

    /// Records this failure as the gap in a section of the facts.
    pub fn mark<T>(&self, section: &mut drover_facts::Section<T>) {
        match self {
            Self::Forbidden(_) | Self::Unusable(_) => section.mark_refused(self.to_string()),
            _ => section.mark_unknown(self.to_string()),
        }
    }
}

/// Rounds up, so that a caller who returns at the time shown is not early.
fn whole_second_after(time: Time) -> Time {
    let whole = time.trunc_subsecs(0);
    if whole < time { whole + TimeDelta::seconds(1) } else { whole }
}
