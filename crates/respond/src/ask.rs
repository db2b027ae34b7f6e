//! Asking a reviewer again, or going on without it.

use drover_facts::{PrFacts, Time};
use drover_review::{Occasion, Policy, Retrigger, ReviewerStatus, retrigger};

use crate::conversation::Place;
use crate::error::RespondError;
use crate::responder::Responder;
use crate::turn::Turn;

impl Responder<'_> {
    /// Does what [`drover_review::retrigger`] decides about one reviewer, and returns that.
    ///
    /// `quota_until` is a limit that the reviewer has announced on another pull request.
    pub fn retrigger(
        &self,
        facts: &PrFacts,
        policy: &Policy,
        status: &ReviewerStatus,
        occasion: Occasion,
        quota_until: Option<Time>,
        dry_run: bool,
    ) -> Result<Retrigger, RespondError> {
        let mut decision =
            retrigger(facts, policy, status, occasion, quota_until, self.clock.now());
        if decision.is_command() && self.forge.viewer().is_ok_and(|viewer| viewer.is_ci_job()) {
            let name = &status.name;
            (self.warn)(&format!(
                "{name} is not asked, since review bots ignore a CI job's token; use a person's token"
            ));
            decision = decision.unsendable(name);
        }
        let (comments, request) = match &decision {
            Retrigger::Ask { comments, request } => (comments.as_slice(), request.as_deref()),
            Retrigger::Drop { comment } => (std::slice::from_ref(comment), None),
            Retrigger::Leave { .. } => (&[][..], None),
        };
        let Some(record) = comments.first().filter(|_| !dry_run) else { return Ok(decision) };

        let mut turn = Turn::take(self, facts.number)?;
        let live = turn.read()?;
        let leave = |reason| Ok(Retrigger::Leave { reason, until: None });
        if live.head_sha != facts.head_sha {
            return leave("the head has moved");
        }
        if turn.copy_in(&live, Place::Conversation, record).is_some() {
            return leave("that has just been done");
        }
        // The request goes first, or one that failed would spend the head's only chance to ask.
        let refusal = request.and_then(|login| {
            let cause = turn.insist(|| self.forge.request_review(&live, login)).err()?;
            Some(RespondError::NotAsked { login: login.to_owned(), cause })
        });
        // A bot that cannot be asked is recorded all the same, so that it can be dropped.
        if refusal.as_ref().is_none_or(|error| !error.is_transient() && !status.is_human()) {
            turn.expect_current(&live)?;
            for body in comments {
                let posted = turn.post(&live, Place::Conversation, body)?;
                turn.expect_shown(&posted)?;
            }
        }
        refusal.map_or(Ok(decision), Err)
    }
}
