//! A plain comment, and whether a reading shows our latest ones.

use drover_facts::{Activity, PrFacts};
use drover_review::unprivileged;

use crate::error::RespondError;
use crate::responder::Responder;
use crate::turn::Turn;

impl Responder<'_> {
    /// Posts `body` in the conversation, and gives the comment as the forge shows it.
    ///
    /// A call that returns the comment is over, and the same call again posts another.
    pub fn post(&self, facts: &PrFacts, body: &str) -> Result<Activity, RespondError> {
        let plain = unprivileged(body);
        if plain != body {
            (self.warn)(
                "a marker of Drover's, or a command that lifts a hold, is posted as mere text; \
                 give such a command on the pull request itself",
            );
        }
        Turn::take(self, facts.number)?.post_and_confirm(facts, &plain)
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
