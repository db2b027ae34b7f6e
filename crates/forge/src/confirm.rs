//! Write, read back, retry: how every write is made.

use std::time::Duration;

use drover_facts::{Clock, PrNumber, PrState};

use crate::{Forge, ForgeError, NewPull, WriteError};

/// How often a write is tried, and how long its effect is looked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WritePolicy {
    /// How many times it may be sent.
    pub attempts: u32,
    /// The pause before the second attempt; the third waits twice as long, and so on.
    pub pause: Duration,
    /// The pause before each look for its effect.
    pub looks: &'static [Duration],
}

impl WritePolicy {
    /// For a write that the forge may carry out in the background.
    pub const BACKGROUND: Self = Self {
        attempts: 4,
        pause: Duration::from_millis(500),
        looks: &[
            Duration::ZERO,
            Duration::from_millis(500),
            Duration::from_millis(1500),
            Duration::from_secs(3),
        ],
    };
    /// For a write whose effect shows at once.
    pub const IMMEDIATE: Self = Self { attempts: 3, looks: &[Duration::ZERO], ..Self::BACKGROUND };
    /// For a write that is harmless to repeat, so that nothing need be looked for.
    pub const HARMLESS: Self = Self { looks: &[], ..Self::IMMEDIATE };
}

/// What the failure of a write says about it.
pub trait WriteFailure {
    /// Whether the write may have taken effect all the same.
    fn may_have_landed(&self) -> bool;

    /// Whether another attempt may succeed.
    fn is_worth_repeating(&self) -> bool;
}

impl WriteFailure for ForgeError {
    fn may_have_landed(&self) -> bool {
        Self::may_have_landed(self)
    }

    /// The transport has already repeated whatever cannot have arrived.
    fn is_worth_repeating(&self) -> bool {
        self.may_have_landed()
    }
}

impl WriteFailure for WriteError {
    fn may_have_landed(&self) -> bool {
        matches!(self, Self::Forge(error) if error.may_have_landed())
    }

    fn is_worth_repeating(&self) -> bool {
        matches!(self, Self::HeadMoved | Self::NotNow(_)) || self.may_have_landed()
    }
}

/// How a write that did not fail ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Written<Effect, Reply> {
    /// A reading showed its effect.
    Shown(Effect),
    /// The forge accepted it with this reply, and no reading has shown its effect.
    Accepted(Reply),
}

/// Calls `write`, looks for its effect with `read_back`, and repeats a failure that is worth it.
///
/// `read_back` is told how the write ended. A refusal gets one look too, since it may mean that
/// somebody else got there first. An error from `read_back` ends the matter, so give one where a
/// write that cannot be looked for must not be repeated. An accepted write is never repeated.
pub fn write_and_confirm<Effect, Reply, E: WriteFailure>(
    policy: WritePolicy,
    clock: &dyn Clock,
    mut write: impl FnMut() -> Result<Reply, E>,
    mut read_back: impl FnMut(Result<&Reply, &E>) -> Result<Option<Effect>, E>,
) -> Result<Written<Effect, Reply>, E> {
    let mut attempt = 1;
    loop {
        let outcome = write();
        let is_refused = outcome.as_ref().is_err_and(|error| !error.may_have_landed());
        for pause in policy.looks.iter().take(if is_refused { 1 } else { usize::MAX }) {
            clock.sleep(*pause);
            if let Some(effect) = read_back(outcome.as_ref())? {
                return Ok(Written::Shown(effect));
            }
        }
        match outcome {
            Err(error) if error.is_worth_repeating() && attempt < policy.attempts => {
                clock.sleep(policy.pause * attempt);
                attempt += 1;
            }
            outcome => return outcome.map(Written::Accepted),
        }
    }
}

/// Opens a pull request, or gives the one that is open from that branch. A forge rejects a second,
/// so a repeat cannot make two.
pub fn open_pull_once(
    forge: &dyn Forge,
    clock: &dyn Clock,
    pull: &NewPull,
) -> Result<PrNumber, ForgeError> {
    let read_back = |outcome: Result<&PrNumber, &ForgeError>| {
        let latest =
            outcome.err().map(|_| forge.find_by_branch(pull.fork_owner.as_deref(), &pull.branch));
        let facts = latest
            .transpose()?
            .flatten()
            .map(|it| forge.pull_request(it, crate::Scope::Conversation));
        Ok(facts
            .transpose()?
            .filter(|facts| facts.state == PrState::Open)
            .map(|facts| facts.number))
    };
    let written =
        write_and_confirm(WritePolicy::IMMEDIATE, clock, || forge.open_pull(pull), read_back);
    written.map(|(Written::Shown(number) | Written::Accepted(number))| number)
}
