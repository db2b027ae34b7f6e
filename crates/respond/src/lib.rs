//! Comments, replies and requests for review, each written once.
//!
//! `drover-review` decides what to say, and a [`Responder`] says it. Every post is recorded in the
//! pull request's cursor as our own, is read back before it is reported, and is not doubled by a
//! kill, a lost reply or a second process that shares the cursor folder.

mod answer;
mod ask;
mod comment;
mod conversation;
mod delivery;
mod error;
mod note;
mod races;
mod readings;
mod receipt;
mod recent;
mod responder;
mod turn;

pub use error::RespondError;
pub use note::Noted;
pub use readings::Readings;
pub use receipt::{Failure, Posted, Receipt, Replied};
pub use responder::Responder;
