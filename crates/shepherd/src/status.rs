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
    /// It is merged. Exit 0.
    Merged,
    /// It would have been merged or enqueued, but this is a dry run. Exit 0.
    Ready,
    /// It has just entered the merge queue. Exit 10; `--watch` goes on.
    Enqueued,
    /// It was already in the merge queue. Exit 11; `--watch` goes on.
    Queued,
    /// Its branch has just been updated, and its checks must run again. Exit 11; `--watch` goes on.
    Updated,
    /// Time may cure what holds it. Exit 11; `--watch` goes on.
    Waiting,
    /// The forge refused to update its branch, which somebody must do by hand. Exit 11.
    NotUpdated,
    /// It has no checks, and should have. Exit 21; `--watch` goes on.
    NoChecks,
    /// A lower layer of its stack is open. Exit 23; `--watch` goes on unless that layer is named and has
    /// stopped.
    LowerOpen,
    /// Checks failed or are blocked, on its head or in the queue. Exit 20.
    Red,
    /// It conflicts with its base. Exit 22.
    Conflict,
    /// Its stack needs a person. Exit 24.
    StackStuck,
    /// Its head is not the one expected. Exit 25.
    UnexpectedHead,
    /// Something else that waiting will not cure blocks it, such as a person's hold. Exit 26.
    #[serde(rename = "held")]
    #[strum(serialize = "held")]
    Blocked,
    /// It could not be read or judged. Exit 1.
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
