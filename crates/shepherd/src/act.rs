//! Carries out one pull request's step: lock, judge again, write, read back.

use std::cell::RefCell;
use std::mem::discriminant;

use drover_facts::{PrFacts, PrState};
use drover_forge::{Scope, WriteError, WriteFailure, WritePolicy, Written, write_and_confirm};
use drover_gate::Judgement;
use drover_store::StoreError;

use crate::difference::Difference;
use crate::landing::Landing;
use crate::queue;
use crate::shepherd::Shepherd;
use crate::status::Status;
use crate::step::MergeStep;
use crate::view::View;

const CHANGED: &str = "it changed while it waited for its turn";

/// What a write may be made on.
#[derive(Clone, Copy)]
pub(crate) enum Warrant<'a> {
    /// Any fresh judgement that calls for this kind of step, into the same base.
    Step(&'a View),
    /// Only one that agrees with this.
    Approved(&'a Judgement),
}

/// Why an attempt did not succeed.
enum Failure {
    /// Nothing was sent, since the fresh judgement ends the matter.
    Overtaken(Box<Landing>),
    Write(WriteError),
}

impl WriteFailure for Failure {
    fn may_have_landed(&self) -> bool {
        matches!(self, Self::Write(error) if error.may_have_landed())
    }

    fn is_worth_repeating(&self) -> bool {
        matches!(self, Self::Write(error) if error.is_worth_repeating())
    }
}

impl Shepherd<'_> {
    /// Takes one step with a pull request, if a fresh judgement inside its lane agrees with the one
    /// that the caller has approved. If not, the landing says [what changed](Landing::changed).
    pub fn land(&self, approved: &Judgement) -> Landing {
        self.act(Warrant::Approved(approved))
    }

    pub(crate) fn act(&self, warrant: Warrant<'_>) -> Landing {
        let seen = match warrant {
            Warrant::Step(view) if self.options.dry_run => return self.settle(view),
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
            let view = self.read_view(seen.number).map_err(Failure::Overtaken)?;
            if let Some(landing) = self.overtaken(&view, warrant) {
                return Err(Failure::Overtaken(landing.into()));
            }
            self.write(tried.borrow_mut().insert(view)).map_err(Failure::Write)
        };
        let read_back = |outcome: Result<&(), &Failure>| {
            Ok(match (outcome, &*tried.borrow()) {
                (Err(Failure::Overtaken(_)), _) | (_, None) => None,
                (_, Some(view)) => {
                    self.read_back(view, outcome.err().is_none_or(Failure::may_have_landed))
                }
            })
        };
        let outcome =
            write_and_confirm(WritePolicy::BACKGROUND, self.gate.clock(), write, read_back);
        match (outcome, tried.into_inner()) {
            (Ok(Written::Shown(landing)), _) => landing,
            (Err(Failure::Overtaken(landing)), _) => *landing,
            (Err(Failure::Write(error)), Some(view)) => self.refused(&view, &error),
            (_, view) => {
                let facts = view.map_or_else(|| seen.clone(), |view| view.judgement.facts);
                let detail = "the forge accepted the request and does not yet show its effect";
                Landing::of(facts, Status::Waiting, detail)
            }
        }
    }

    /// The landing, if this fresh view allows no write.
    fn overtaken(&self, view: &View, warrant: Warrant<'_>) -> Option<Landing> {
        if self.options.dry_run || matches!(view.step, MergeStep::Stop(..)) {
            return Some(self.settle(view));
        }
        match warrant {
            Warrant::Step(seen) => {
                let is_same = discriminant(&view.step) == discriminant(&seen.step)
                    && view.judgement.facts.base_ref == seen.judgement.facts.base_ref;
                (!is_same).then(|| view.landing(Status::Waiting, CHANGED))
            }
            Warrant::Approved(approved) => {
                Difference::between(approved, &view.judgement).map(|change| Landing {
                    changed: Some(change),
                    ..view.landing(Status::Waiting, change.to_string())
                })
            }
        }
    }

    /// The landing of one whose step is not taken. If it has merged, its branch is cleared away.
    pub(crate) fn settle(&self, view: &View) -> Landing {
        self.cleared(view, view.unwritten())
    }

    fn write(&self, view: &View) -> Result<(), WriteError> {
        let (forge, facts) = (self.forge, &view.judgement.facts);
        match &view.step {
            MergeStep::Merge(ready, method) => forge.merge(facts, ready.head(), *method),
            MergeStep::Enqueue(ready) => forge.enqueue(facts, ready.head()),
            MergeStep::UpdateBranch(head) => forge.update_branch(facts, head),
            MergeStep::Retarget(base) => forge.retarget(facts.number, base),
            MergeStep::Stop(..) => Ok(()),
        }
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
        Some(self.cleared(view, Landing::of(after, status, detail)))
    }

    fn refused(&self, view: &View, error: &WriteError) -> Landing {
        let (status, detail) = match error {
            WriteError::Conflict => (
                Status::Conflict,
                format!("{error}; next: merge the base in and resolve the conflicts"),
            ),
            WriteError::Forge(cause) if !cause.may_have_landed() => {
                (Status::after(cause), error.to_string())
            }
            WriteError::HeadMoved | WriteError::NotNow(_) | WriteError::Forge(_) => {
                (Status::Waiting, error.to_string())
            }
            WriteError::Refused(_) | WriteError::OutOfDate => {
                // A check that restarts or a base that moves is refused in a lasting rule's words.
                match self.read_view(view.judgement.facts.number) {
                    Err(landing) => return *landing,
                    Ok(fresh) if fresh.step == view.step => {}
                    Ok(fresh) if matches!(fresh.step, MergeStep::Stop(..)) => {
                        return self.settle(&fresh);
                    }
                    Ok(fresh) => return fresh.landing(Status::Waiting, CHANGED),
                }
                let cure = match view.step {
                    MergeStep::UpdateBranch(_) => {
                        "update the branch by hand, or pass --allow-behind"
                    }
                    MergeStep::Retarget(_) => "change its base by hand",
                    _ => "clear that on the forge, and run this again",
                };
                (Status::Blocked, format!("the forge refused: {error}; next: {cure}"))
            }
        };
        view.landing(status, detail)
    }
}

fn effect(before: &View, after: &PrFacts, is_ours: bool) -> Option<(Status, String)> {
    let base = &after.base_ref;
    match &before.step {
        MergeStep::Merge(_, method) if after.state == PrState::Merged && is_ours => {
            Some((Status::Merged, format!("into {base} by {}", method.as_str())))
        }
        _ if after.state == PrState::Merged => Some((Status::Merged, format!("into {base}"))),
        MergeStep::Enqueue(_) => after.queue_entry.as_ref().map(|entry| {
            let again = before.removals.last().map(|it| queue::departure(it).1);
            let again = again.map(|why| format!(", for a last try after it was {why}"));
            (
                Status::Enqueued,
                format!("at position {}{}", entry.position, again.unwrap_or_default()),
            )
        }),
        MergeStep::UpdateBranch(head) if is_ours && after.head_sha.as_ref() != Some(head) => {
            Some((Status::Updated, format!("{base} was merged in, and the checks must run again")))
        }
        MergeStep::Retarget(target) if base == target => {
            Some((Status::Waiting, format!("retargeted to {base}")))
        }
        _ => None,
    }
}
