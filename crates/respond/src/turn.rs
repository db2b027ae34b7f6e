//! One writer's turn at a pull request: the cursor's lock, and the posts made under it.

use std::cell::{Ref, RefCell};
use std::time::Duration;

use drover_cursor::CursorFile;
use drover_facts::{Activity, ActivityKind, PrFacts, PrNumber, build};
use drover_forge::{ForgeError, Scope, WriteFailure, WritePolicy, Written, write_and_confirm};
use drover_review::{PlanError, is_signed};

use crate::conversation::{Place, gap, is_published, is_same_text, marker_lines};
use crate::error::RespondError;
use crate::responder::Responder;

const READINGS: u32 = 3;
/// The pause comes before the look, so that the look is the last thing before another attempt.
const POSTING: WritePolicy = WritePolicy { pause: Duration::ZERO, ..WritePolicy::IMMEDIATE };
/// A request that timed out may still be on its way through the forge.
const PAUSE: Duration = Duration::from_millis(500);

pub(crate) struct Turn<'a> {
    responder: &'a Responder<'a>,
    number: PrNumber,
    file: CursorFile,
    /// What any reading of this turn, even a partial one, has shown.
    heard: RefCell<Vec<Activity>>,
}

impl<'a> Turn<'a> {
    pub(crate) fn take(responder: &'a Responder, number: PrNumber) -> Result<Self, RespondError> {
        let file = CursorFile::open(&responder.cursors, number)?;
        file.damage().inspect(|damage| (responder.warn)(damage));
        Ok(Self { responder, number, file, heard: RefCell::default() })
    }

    pub(crate) fn read(&self) -> Result<PrFacts, ForgeError> {
        let facts = self.responder.forge.pull_request(self.number, Scope::Conversation)?;
        self.responder.recent.take_in(&facts, self.responder.clock.now());
        self.heard.borrow_mut().extend_from_slice(facts.activity.seen());
        Ok(facts)
    }

    pub(crate) fn heard(&self) -> Ref<'_, Vec<Activity>> {
        self.heard.borrow()
    }

    pub(crate) fn is_stale(&self, facts: &PrFacts) -> bool {
        let now = self.responder.clock.now();
        self.responder.recent.take_in(facts, now) || self.file.cursor.is_ahead_of(facts, now)
    }

    /// Refuses a reading from which it cannot be told that something has yet to be posted.
    pub(crate) fn expect_current(&self, live: &PrFacts) -> Result<(), RespondError> {
        self.doubt(live).map_or(Ok(()), |gap| Err(PlanError::Incomplete(gap.to_owned()).into()))
    }

    /// Why a post that `facts` lack may be there all the same.
    fn doubt<'f>(&self, facts: &'f PrFacts) -> Option<&'f str> {
        let lag = self.is_stale(facts).then_some("the forge does not yet show the latest comments");
        facts.activity.gap().or(lag)
    }

    /// Posts in the conversation and reads it back. The intent stands until then, so that a kill
    /// during that reading does not make a second call post again.
    pub(crate) fn post_and_confirm(
        &mut self,
        facts: &PrFacts,
        body: &str,
    ) -> Result<Activity, RespondError> {
        let posted = self.send(facts, Place::Conversation, body)?;
        self.file.cursor.record_post(&posted);
        self.file.save()?;
        let shown = self.expect_shown(&posted);
        self.record(&posted, body)?;
        shown.map(|()| posted)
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
        self.file.give_way()?;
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
        let mut entries = facts.activity.seen().iter();
        entries.rfind(|it| place.holds(it) && is_same_text(&it.body, body) && self.is_ours(it))
    }

    /// Makes a write that is harmless to repeat, and repeats it while its reply is lost.
    pub(crate) fn insist<T>(
        &self,
        write: impl Fn() -> Result<T, ForgeError>,
    ) -> Result<T, ForgeError> {
        let unread = |_: Result<&T, &ForgeError>| Ok(None);
        let (Written::Shown(reply) | Written::Accepted(reply)) =
            write_and_confirm(WritePolicy::HARMLESS, self.responder.clock, write, unread)?;
        Ok(reply)
    }

    /// The last of a few readings, if each was whole and none `shows` what was written.
    ///
    /// The forge's reply is already its own word, so only a whole reading refutes it.
    pub(crate) fn refutation(&self, mut shows: impl FnMut(&PrFacts) -> bool) -> Option<PrFacts> {
        let mut last = None;
        for attempt in 0..READINGS {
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
        self.responder.recent.take_in(facts, clock.now());
        let is_resumed = self.file.cursor.is_posting(body);
        if !is_resumed {
            self.file.cursor.begin_post(facts, body);
            self.file.save()?;
        } else if let Some(arrived) = self.find_arrival(facts, place, body)? {
            return Ok(arrived);
        }
        let mut may_arrive = is_resumed;
        let write = || match place {
            Place::Conversation => Ok(forge.post_comment(facts, body)?),
            Place::Thread(thread) => Ok(forge.reply(facts, thread, body)?),
            Place::File(path) => Ok(forge.open_thread(facts, path, body)?),
        };
        let look = |outcome: Result<&Activity, &RespondError>| {
            if !outcome.is_err_and(WriteFailure::may_have_landed) {
                return Ok(None);
            }
            may_arrive = true;
            clock.sleep(PAUSE);
            self.find_arrival(facts, place, body)
        };
        match write_and_confirm(POSTING, *clock, write, look) {
            Ok(Written::Shown(posted) | Written::Accepted(posted)) => Ok(posted),
            Err(RespondError::Forge(error)) if error.may_have_landed() => Err(in_doubt(error)),
            Err(error) => {
                // While an earlier attempt may yet arrive, the intent must stand.
                if !may_arrive {
                    self.file.cursor.end_post(body);
                    self.file.save()?;
                }
                Err(error)
            }
        }
    }

    fn find_arrival(
        &self,
        before: &PrFacts,
        place: Place,
        body: &str,
    ) -> Result<Option<Activity>, RespondError> {
        let facts = self.read().map_err(in_doubt)?;
        let arrived = match place {
            Place::Thread(_) | Place::File(_) => self.copy_in(&facts, place, body),
            Place::Conversation => {
                // Another machine may have edited a note since, which leaves only its marker.
                let has_marker = |it: &&Activity| {
                    it.by_viewer && is_signed(body) && marker_lines(&it.body).eq(marker_lines(body))
                };
                let entries = facts.activity.seen();
                let mut arrivals = self.file.cursor.arrivals(&facts, body).into_iter();
                arrivals.find(|it| self.is_ours(it)).or(entries.iter().rfind(has_marker))
            }
        };
        // While the first try was in doubt, another machine may have replied in other words.
        let is_rival = |it: &Activity| it.by_viewer && place.holds(it) && !is_published(before, it);
        let is_forestalled =
            matches!(place, Place::Thread(_)) && facts.activity.seen().iter().any(is_rival);
        match (arrived, self.doubt(&facts)) {
            (None, _) if is_forestalled => Err(RespondError::Forestalled),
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

fn in_doubt(cause: impl ToString) -> RespondError {
    RespondError::InDoubt(cause.to_string())
}
