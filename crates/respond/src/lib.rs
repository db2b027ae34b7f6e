//! Comments, replies and requests for review, each written once.
//!
//! `drover-review` decides what to say, and a [`Responder`] says it. Every post is recorded in the
//! pull request's cursor as our own, is read back before it is reported, and is not doubled by a
//! kill, a lost reply or a second process that shares the cursor folder.

mod answer;
mod ask;
mod error;
mod note;
mod readings;
mod receipt;
mod recent;
mod turn;

use std::path::PathBuf;

use drover_facts::{Activity, Clock, PrFacts};
use drover_forge::Forge;

pub use error::RespondError;
pub use note::Noted;
pub use readings::Readings;
pub use receipt::{Failure, Posted, Receipt, Replied};
use recent::Recent;
use turn::Turn;

/// Writes in the conversations of one repository's pull requests.
pub struct Responder<'a> {
    forge: &'a dyn Forge,
    clock: &'a dyn Clock,
    cursors: PathBuf,
    recent: Recent,
    warn: &'a (dyn Fn(&str) + Sync),
}

impl<'a> Responder<'a> {
    /// A responder that records its posts in the cursors of `cursor_folder`.
    pub fn new(
        forge: &'a dyn Forge,
        clock: &'a dyn Clock,
        cursor_folder: impl Into<PathBuf>,
    ) -> Self {
        let (cursors, recent) = (cursor_folder.into(), Recent::default());
        Self { forge, clock, cursors, recent, warn: &|_| {} }
    }

    /// Tells `warn` of what is wrong but stops nothing, such as a malformed cursor.
    #[must_use]
    pub fn on_warning(self, warn: &'a (dyn Fn(&str) + Sync)) -> Self {
        Self { warn, ..self }
    }

    /// Posts `body` in the conversation, and gives the comment as the forge shows it.
    ///
    /// A call that returns the comment is over, and the same call again posts another.
    pub fn post(&self, facts: &PrFacts, body: &str) -> Result<Activity, RespondError> {
        let mut turn = Turn::take(self, facts.number)?;
        turn.post_and_confirm(facts, body)
    }

    /// Takes in a reading for [`is_stale`](Self::is_stale) to go by. It touches no file.
    pub fn remember(&self, facts: &PrFacts) {
        self.recent.take_in(facts, self.clock.now());
    }

    /// Whether `facts` lack a comment or an edit of the last minute that we have posted, or that
    /// an earlier reading showed. If so, read again before acting on them.
    pub fn is_stale(&self, facts: &PrFacts) -> Result<bool, RespondError> {
        Ok(Turn::take(self, facts.number)?.is_stale(facts))
    }
}
