//! One writer's turn at a pull request: the cursor's lock, and the posts made under it.

use std::time::Duration;

use drover_cursor::CursorFile;
use drover_facts::{Activity, ActivityKind, PrFacts, PrNumber, Thread, build};
use drover_forge::{ForgeError, Scope};

use crate::{RespondError, Responder};

const ATTEMPTS: u32 = 3;
/// A request that timed out may still be on its way through the forge.
const PAUSE: Duration = Duration::from_millis(500);

/// Where a post goes.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Conversation,
    Thread(&'a Thread),
}

pub(crate) struct Turn<'a> {
    responder: &'a Responder<'a>,
    number: PrNumber,
    file: CursorFile,
}

impl<'a> Turn<'a> {
    pub(crate) fn take(responder: &'a Responder, number: PrNumber) -> Result<Self, RespondError> {
        let file = CursorFile::open(&responder.cursors, number)?;
        file.damage().inspect(|damage| (responder.warn)(damage));
        Ok(Self { responder, number, file })
    }

    pub(crate) fn read(&self) -> Result<PrFacts, ForgeError> {
        self.responder.forge.pull_request(self.number, Scope::Conversation)
    }

    /// Posts and records `body`. The intent is saved before the request, so that whoever comes
    /// after a kill or a lost reply looks for the post before making it again.
    pub(crate) fn post(
        &mut self,
        facts: &PrFacts,
        place: Place,
        body: &str,
    ) -> Result<Activity, RespondError> {
        let posted = self.send(facts, place, body)?;
        self.record(&posted, body)?;
        Ok(posted)
    }

    /// The same for a body that its marker makes unique, unless `facts` already hold it.
    pub(crate) fn post_unless_there(
        &mut self,
        facts: &PrFacts,
        place: Place,
        body: &str,
    ) -> Result<Activity, RespondError> {
        match self.copy_in(facts, place, body) {
            Some(copy) => self.record(copy, body).map(|()| copy.clone()),
            None => self.post(facts, place, body),
        }
    }

    /// Our own post of `body` in that place.
    pub(crate) fn copy_in<'f>(
        &self,
        facts: &'f PrFacts,
        place: Place,
        body: &str,
    ) -> Option<&'f Activity> {
        facts.activity.seen().iter().rfind(|entry| {
            let is_there = match place {
                Place::Conversation => entry.kind == ActivityKind::Comment,
                Place::Thread(thread) => entry.thread_id.as_ref() == Some(&thread.id),
            };
            is_there && is_same_text(&entry.body, body) && self.is_ours(entry)
        })
    }

    /// Makes a write that is harmless to repeat, and repeats it while its reply is lost.
    pub(crate) fn insist<T>(
        &self,
        write: impl Fn() -> Result<T, ForgeError>,
    ) -> Result<T, ForgeError> {
        for _ in 1..ATTEMPTS {
            match write() {
                Err(error) if error.may_have_landed() => self.responder.clock.sleep(PAUSE),
                outcome => return outcome,
            }
        }
        write()
    }

    /// The last of a few readings, if each was whole and none `shows` what was written.
    ///
    /// The forge's reply is already its own word, so only a whole reading refutes it.
    pub(crate) fn refutation(&self, mut shows: impl FnMut(&PrFacts) -> bool) -> Option<PrFacts> {
        let mut last = None;
        for attempt in 0..ATTEMPTS {
            self.responder.clock.sleep(PAUSE * attempt);
            let whole = self.read().ok().filter(|facts| gap(facts).is_none());
            last = Some(whole.filter(|facts| !shows(facts))?);
        }
        last
    }

    pub(crate) fn expect_shown(&self, posted: &Activity) -> Result<(), RespondError> {
        match self.refutation(|facts| is_published(facts, posted)) {
            Some(_) => Err(RespondError::NotShown("comment")),
            None => Ok(()),
        }
    }

    fn send(
        &mut self,
        facts: &PrFacts,
        place: Place,
        body: &str,
    ) -> Result<Activity, RespondError> {
        let Responder { forge, clock, .. } = self.responder;
        let mut attempts = 0;
        loop {
            if !self.file.cursor.is_posting(body) {
                self.file.cursor.begin_post(facts, body);
                self.file.save()?;
            } else if let Some(arrived) = self.find_arrival(place, body)? {
                return Ok(arrived);
            }
            attempts += 1;
            let outcome = match place {
                Place::Conversation => forge.post_comment(facts, body),
                Place::Thread(thread) => forge.reply(facts, thread, body),
            };
            match outcome {
                Ok(posted) => return Ok(posted),
                Err(error) if !error.may_have_landed() => {
                    // An earlier attempt may yet arrive, and then the intent must still stand.
                    if attempts == 1 {
                        self.file.cursor.end_post(body);
                        self.file.save()?;
                    }
                    return Err(error.into());
                }
                Err(error) if attempts == ATTEMPTS => return Err(in_doubt(error)),
                Err(_) => clock.sleep(PAUSE),
            }
        }
    }

    fn find_arrival(&self, place: Place, body: &str) -> Result<Option<Activity>, RespondError> {
        let facts = self.read().map_err(in_doubt)?;
        let arrived = match place {
            Place::Thread(_) => self.copy_in(&facts, place, body),
            Place::Conversation => {
                self.file.cursor.arrivals(&facts, body).into_iter().find(|it| self.is_ours(it))
            }
        };
        match (arrived, facts.activity.gap()) {
            (None, Some(gap)) => Err(in_doubt(gap)),
            (arrived, _) => Ok(arrived.cloned()),
        }
    }

    fn record(&mut self, posted: &Activity, body: &str) -> Result<(), RespondError> {
        self.file.cursor.end_post(body);
        self.file.cursor.record_post(posted);
        // A forge wraps a reply in an empty review, which is no more news than the reply.
        if let Some(id) = posted.review_id.clone() {
            let wrapper = build!(Activity { id, kind: ActivityKind::Review, at: posted.at });
            self.file.cursor.record_post(&wrapper);
        }
        Ok(self.file.save()?)
    }

    /// A token that may not ask whose it is cannot tell its own comments, so the body must do.
    fn is_ours(&self, entry: &Activity) -> bool {
        entry.by_viewer || self.responder.forge.viewer().is_err()
    }
}

/// Why the conversation is not whole, if it is not.
pub(crate) fn gap(facts: &PrFacts) -> Option<&str> {
    facts.activity.gap().or(facts.threads.gap())
}

pub(crate) fn is_published(facts: &PrFacts, posted: &Activity) -> bool {
    let mut entries = facts.activity.seen().iter();
    entries.any(|entry| entry.kind == posted.kind && entry.id == posted.id && !entry.is_draft())
}

/// Forges trim a text and may change its line ends.
pub(crate) fn is_same_text(left: &str, right: &str) -> bool {
    left.trim().lines().eq(right.trim().lines())
}

fn in_doubt(cause: impl ToString) -> RespondError {
    RespondError::InDoubt(cause.to_string())
}
