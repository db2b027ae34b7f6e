//! A comment of ours that is made once and then kept up to date.

use drover_facts::{Activity, PrFacts};
use drover_review::{find_note, note_on};

use crate::conversation::{Place, expect_no_draft, is_same_text};
use crate::error::RespondError;
use crate::responder::Responder;
use crate::turn::Turn;

/// What [`Responder::upsert_note`] did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Noted {
    /// The comment as it now stands.
    pub comment: Activity,
    /// Whether it had to be posted or edited.
    pub was_written: bool,
}

impl Responder<'_> {
    /// Makes our one [note](note_on) on `topic` say `text`.
    ///
    /// If `facts` show that it already does, no request is made.
    pub fn upsert_note(
        &self,
        facts: &PrFacts,
        topic: &str,
        text: &str,
    ) -> Result<Noted, RespondError> {
        let body = note_on(facts.number, topic, text);
        let current = |facts: &PrFacts| {
            let comment = find_note(facts, topic).filter(|it| is_same_text(&it.body, &body));
            comment.map(|comment| Noted { comment: comment.clone(), was_written: false })
        };
        if let Some(noted) = current(facts) {
            return Ok(noted);
        }
        // The caller's facts may be older than our own last note.
        let mut turn = Turn::take(self, facts.number)?;
        let live = turn.read()?;
        if let Some(noted) = current(&live) {
            return Ok(noted);
        }
        let comment = match find_note(&live, topic) {
            Some(earlier) => {
                turn.insist(|| self.forge.edit_comment(earlier, &body))?;
                if turn.refutation(|facts| current(facts).is_some()).is_some() {
                    return Err(RespondError::NotShown("edit"));
                }
                let mut edited = earlier.clone();
                edited.body = body;
                edited
            }
            None => {
                turn.expect_current(&live)?;
                let posted = turn.post(&live, Place::Conversation, &body)?;
                turn.expect_shown(&posted)?;
                posted
            }
        };
        Ok(Noted { comment, was_written: true })
    }

    /// Opens a thread on `path` with a [note](note_on), unless we have one on `topic` already.
    pub fn open_note_thread(
        &self,
        facts: &PrFacts,
        topic: &str,
        path: &str,
        text: &str,
    ) -> Result<Noted, RespondError> {
        let earlier = |facts: &PrFacts| {
            find_note(facts, topic).map(|it| Noted { comment: it.clone(), was_written: false })
        };
        if let Some(noted) = earlier(facts) {
            return Ok(noted);
        }
        let mut turn = Turn::take(self, facts.number)?;
        let live = turn.read()?;
        if let Some(noted) = earlier(&live) {
            return Ok(noted);
        }
        expect_no_draft(&live)?;
        turn.expect_current(&live)?;
        let comment = turn.post(&live, Place::File(path), &note_on(facts.number, topic, text))?;
        turn.expect_shown(&comment)?;
        Ok(Noted { comment, was_written: true })
    }
}
