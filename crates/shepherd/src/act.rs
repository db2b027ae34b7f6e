//! Carries out one pull request's step: lock, judge again, write, read back.

use std::cell::RefCell;
use std::mem::discriminant;

use drover_facts::PrFacts;
use drover_forge::{Scope, WriteError, WriteFailure, WritePolicy, Written, write_and_confirm};
use drover_gate::Judgement;
use drover_respond::RespondError;
use drover_store::StoreError;

use crate::difference::Difference;
use crate::landing::Landing;
use crate::shepherd::Shepherd;
use crate::status::Status;
use crate::step::MergeStep;
use crate::view::View;
use crate::write::{Failure, effect};

const CHANGED: &str = "it changed while it waited for its turn";

/// What a write may be made on.
#[derive(Clone, Copy)]
pub(crate) enum Warrant<'a> {
    /// Any fresh judgement that calls for this kind of step, into the same base.
    Step(&'a View),
    /// Only one that agrees with this.
    Approved(&'a Judgement),
}

impl Shepherd<'_> {
    /// Takes one step with a pull request, if a fresh judgement inside its lane agrees with the one
    /// that the caller has approved. If not, the landing says [what changed](Landing::changed).
    pub fn land(&self, approved: &Judgement) -> Landing {
        self.act(Warrant::Approved(approved))
    }

    pub(crate) fn act(&self, warrant: Warrant<'_>) -> Landing {
        let seen = match warrant {
            Warrant::Step(view) if self.options.dry_run => {
                return self.prepare(view.clone()).map_or_else(|it| *it, |view| self.settle(&view));
            }
            Warrant::Step(View { judgement, .. }) | Warrant::Approved(judgement) => {
                &judgement.facts
            }
        };
        let _lane = match (!self.options.dry_run).then(|| self.lanes.enter(&seen.base_ref)) {
            Some(Err(StoreError::Busy(_))) => {
                let detail = format!("another process is merging into {}", seen.base_ref);
                return Landing::of(seen.clone(), Status::Waiting, detail);
            }
            Some(Err(error)) => return Landing::of(seen.clone(), Status::Error, error.to_string()),
            lane => lane,
        };

        let tried = RefCell::new(None);
        let write = || {
            let view = self.read_view(seen.number).map_err(Failure::Ended)?;
            if let Some(landing) = overtaken(&view, warrant) {
                return Err(Failure::Ended(landing.into()));
            }
            let view = self.prepare(view).map_err(Failure::Ended)?;
            if self.options.dry_run || matches!(view.step, MergeStep::Stop(..)) {
                return Err(Failure::Ended(self.settle(&view).into()));
            }
            self.write(tried.borrow_mut().insert(view))
        };
        let read_back = |outcome: Result<&(), &Failure>| {
            Ok(match (outcome, &*tried.borrow()) {
                (Err(Failure::Ended(_)), _) | (_, None) => None,
                (_, Some(view)) => {
                    self.read_back(view, outcome.err().is_none_or(Failure::may_have_landed))
                }
            })
        };
        let outcome =
            write_and_confirm(WritePolicy::BACKGROUND, self.gate.clock(), write, read_back);
        match (outcome, tried.into_inner()) {
            (Ok(Written::Shown(landing)), _) => landing,
            (Err(Failure::Ended(landing)), _) => *landing,
            (Err(Failure::Write(error)), Some(view)) => self.refused(&view, &error),
            (_, view) => {
                let facts = view.map_or_else(|| seen.clone(), |view| view.judgement.facts);
                let detail = "the forge accepted the request and does not yet show its effect";
                Landing::of(facts, Status::Waiting, detail)
            }
        }
    }

    /// The landing of one whose step is not taken. If it has merged, its branch is cleared away.
    pub(crate) fn settle(&self, view: &View) -> Landing {
        self.cleared(view, view.unwritten())
    }

    /// The landing, once the forge shows the step done.
    fn read_back(&self, view: &View, is_ours: bool) -> Option<Landing> {
        let number = view.judgement.facts.number;
        let mut after = self.forge.pull_request(number, Scope::Conversation).ok()?;
        let (status, mut detail) = effect(view, &after, is_ours)?;
        // Gitea records a push that comes during the merge as the head that it merged. Only the
        // pinned head has landed, and the clean-up must not take the later one for it.
        if let MergeStep::Merge(ready, _) = &view.step
            && is_ours
            && let Some(shown) = after.head_sha.replace(ready.head().clone())
            && shown != *ready.head()
        {
            detail += &format!(", but without {}, which was pushed meanwhile", shown.short());
        }
        let mut landing = Landing::of(after, status, detail);
        if status == Status::Updated && view.judgement.settings.readiness.authority_label.is_some()
        {
            let failure = landing.facts.as_ref().and_then(|after| self.own_update(after).err());
            landing.notes.extend(failure.map(|error| {
                format!("it must be labelled again, since the update could not be noted: {error}")
            }));
        }
        if status == Status::Blocked {
            landing.blockers.clone_from(&view.judgement.readiness.blockers);
        }
        Some(self.cleared(view, landing))
    }

    /// Says that the new head is our update, so that a label's authority outlasts it.
    fn own_update(&self, after: &PrFacts) -> Result<(), RespondError> {
        let Some((responder, head)) = self.responder.zip(after.head_sha.as_ref()) else {
            return Ok(());
        };
        let text = format!(
            "Drover merged the base in, as {}. The label's authority still stands.",
            head.short()
        );
        responder.upsert_note(after, &drover_gate::update_topic(head), &text).map(drop)
    }

    fn refused(&self, view: &View, error: &WriteError) -> Landing {
        let is_update = view.step.is_update();
        let not_updated = || {
            let cure = "update it by hand, or pass --allow-behind";
            (Status::NotUpdated, format!("the forge refused: {error}; next: {cure}"))
        };
        let (status, detail) = match error {
            WriteError::Conflict => (
                Status::Conflict,
                format!("{error}; next: merge the base in and resolve the conflicts"),
            ),
            WriteError::Forge(cause) if is_update && Status::after(cause) != Status::Waiting => {
                not_updated()
            }
            WriteError::Forge(cause) if !cause.may_have_landed() => {
                (Status::after(cause), error.to_string())
            }
            WriteError::HeadMoved | WriteError::NotNow(_) | WriteError::Forge(_) => {
                (Status::Waiting, error.to_string())
            }
            WriteError::Refused(_) | WriteError::OutOfDate => {
                // A check that restarts or a base that moves is refused in a lasting rule's words.
                match self.read_view(view.judgement.facts.number).and_then(|it| self.prepare(it)) {
                    Err(landing) => return *landing,
                    Ok(fresh) if fresh.step == view.step => {}
                    Ok(fresh) if matches!(fresh.step, MergeStep::Stop(..)) => {
                        return self.settle(&fresh);
                    }
                    Ok(fresh) => return fresh.landing(Status::Waiting, CHANGED),
                }
                let blocked =
                    |cure| (Status::Blocked, format!("the forge refused: {error}; next: {cure}"));
                match view.step {
                    _ if is_update => not_updated(),
                    MergeStep::Retarget(_) => {
                        blocked("change its base by hand, or close it if nothing is left of it")
                    }
                    MergeStep::Dequeue => {
                        blocked("it is held, so take it out of the merge queue by hand")
                    }
                    _ => blocked("clear that on the forge, and run this again"),
                }
            }
        };
        let changed = (*error == WriteError::OutOfDate).then_some(Difference::Behind);
        Landing { changed, ..view.landing(status, detail) }
    }
}

/// The landing, if the warrant does not cover this fresh view's write. Obeying a hold needs none.
fn overtaken(view: &View, warrant: Warrant<'_>) -> Option<Landing> {
    match warrant {
        _ if matches!(view.step, MergeStep::Stop(..) | MergeStep::Dequeue) => None,
        Warrant::Step(seen) => {
            let is_same = discriminant(&view.step) == discriminant(&seen.step)
                && view.judgement.facts.base_ref == seen.judgement.facts.base_ref;
            (!is_same).then(|| view.landing(Status::Waiting, CHANGED))
        }
        Warrant::Approved(approved) => Difference::between(approved, &view.judgement).map(|it| {
            Landing { changed: Some(it), ..view.landing(Status::Waiting, it.to_string()) }
        }),
    }
}
