//! How far a pull request has come, in one word.

use drover_forge::ForgeError;
use schemars::JsonSchema;
use serde::Serialize;

/// How far a pull request has come. Later ones are graver.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    /// It is merged.
    Merged,
    /// It would have been merged or enqueued, but this is a dry run.
    Ready,
    /// It has just entered the merge queue.
    Enqueued,
    /// It was already in the merge queue.
    Queued,
    /// Its branch has just been updated, and its checks must run again.
    Updated,
    /// Time may cure what holds it.
    Waiting,
    /// The forge refused to update its branch, which somebody must do by hand.
    NotUpdated,
    /// It has no checks, and should have.
    NoChecks,
    /// A lower layer of its stack is open.
    LowerOpen,
    /// Checks failed or are blocked, on its head or in the queue.
    Red,
    /// It conflicts with its base.
    Conflict,
    /// Its stack needs a person.
    StackStuck,
    /// Its head is not the one expected.
    UnexpectedHead,
    /// Something else blocks it that waiting will not cure. A person's hold is one such thing.
    #[serde(rename = "held")]
    #[strum(serialize = "held")]
    Blocked,
    /// It could not be read or judged.
    Error,
}

impl Status {
    /// Whether another step could change it with nobody doing anything.
    pub fn may_move(self) -> bool {
        (Self::Enqueued..=Self::LowerOpen).contains(&self) && self != Self::NotUpdated
    }

    /// The status for a failed request.
    pub fn after(error: &ForgeError) -> Self {
        match error {
            _ if error.is_transient() => Self::Waiting,
            ForgeError::Forbidden(_) | ForgeError::Unsupported(_) => Self::Blocked,
            _ => Self::Error,
        }
    }
}
