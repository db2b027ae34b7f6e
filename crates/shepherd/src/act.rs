//! Carries out one pull request's step: lock, read again, write, read back.

use std::time::Duration;

use drover_classify::{ReadinessOptions, assess};
use drover_facts::{PrFacts, PrNumber, PrState};
use drover_forge::{Forge, ForgeError, QueueRemoval, Scope, WriteError};
use drover_store::StoreError;

use crate::{Judgement, Landing, Shepherd, Status, Step, next_step};

/// How many times a write is tried, each after a fresh judgement.
const ATTEMPTS: u32 = 4;
/// The pauses before each look for a write's effect. The forge does some writes in the background.
const READ_BACK_MILLIS: [u64; 4] = [0, 500, 1500, 3000];
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// One reading of a pull request, and the step that follows from it.
pub(crate) struct View {
    pub(crate) facts: PrFacts,
    pub(crate) judgement: Judgement,
    pub(crate) removals: Vec<QueueRemoval>,
    pub(crate) step: Step,
}

/// A pull request that has no view, with the reason.
pub(crate) type Unviewed = Box<Landing>;

/// How one attempt at a write ended.
enum Attempt {
    Ended(Landing),
    /// Judge it afresh and try again; this stands if the attempts run out.
    Again(Landing),
    /// This stands if a fresh judgement still calls for the very step that was refused.
    Refused(Step, Landing),
}

impl View {
    pub(crate) fn landing(self, status: Status, detail: impl Into<String>) -> Landing {
        Landing {
            blockers: self.judgement.readiness.blockers,
            ..Landing::of(self.facts, status, detail)
        }
    }

    /// The landing if nothing is written.
    pub(crate) fn unwritten(self) -> Landing {
        let (status, detail) = match &self.step {
            Step::Stop(status, detail) => (*status, detail.clone()),
            Step::Merge(_, method) => (Status::Ready, format!("would {}", method.as_str())),
            Step::Enqueue(_) => (Status::Ready, "would enter the merge queue".to_owned()),
            Step::UpdateBranch(_) => {
                (Status::Waiting, "is behind, and would be updated".to_owned())
            }
            Step::Retarget(base) => (Status::Waiting, format!("would be retargeted to {base}")),
        };
        self.landing(status, detail)
    }
}

impl<F: Forge + ?Sized> Shepherd<'_, F> {
    pub(crate) fn view(
        &self,
        number: PrNumber,
        read: Result<PrFacts, ForgeError>,
    ) -> Result<View, Unviewed> {
        let facts = read.map_err(|error| Landing::failed(number, &error))?;
        let judgement = match (self.judge)(&facts) {
            Ok(judgement) => judgement,
            // A broken policy, perhaps this very change, must not hide a merge.
            Err(_) if facts.state == PrState::Merged => {
                assess(&facts, &ReadinessOptions::default(), self.clock.now()).into()
            }
            Err(why) => return Err(Landing::of(facts, Status::Error, why).into()),
        };
        let removals = match facts.has_merge_queue && facts.state == PrState::Open {
            true => self.forge.queue_removals(&facts).map_err(|it| Landing::failed(number, &it))?,
            false => Vec::new(),
        };
        let step = next_step(&facts, &judgement, &self.wishes, &removals);
        let objection = match step {
            Step::Enqueue(_) => self.coupled_in_queue(&facts, &judgement.coupled),
            Step::Retarget(_) => self.base_has_moved_on(&facts),
            _ => Ok(None),
        };
        let step = objection.map_err(|error| Landing::failed(number, &error))?.unwrap_or(step);
        Ok(View { facts, judgement, removals, step })
    }

    /// Takes the step that `seen` calls for, if a fresh reading inside the lane still calls for it.
    pub(crate) fn act(&self, seen: View) -> Landing {
        let (number, base) = (seen.facts.number, seen.facts.base_ref.clone());
        let _lane = match self.lanes.enter(&base) {
            Ok(lane) => lane,
            Err(StoreError::Busy(_)) => {
                return seen
                    .landing(Status::Waiting, format!("another process is merging into {base}"));
            }
            Err(error) => return seen.landing(Status::Error, error.to_string()),
        };
        let (mut attempts, mut refused) = (0, None::<(Step, Landing)>);
        loop {
            let view = self.view(number, self.forge.pull_request(number, Scope::Full));
            let view = match (view, refused.take()) {
                (Ok(view), Some((step, landing))) if view.step == step => return landing,
                (Ok(view), _) => view,
                (Err(landing), _) => return *landing,
            };
            let is_same_step =
                std::mem::discriminant(&view.step) == std::mem::discriminant(&seen.step);
            if !is_same_step || view.facts.base_ref != base {
                return match view.step {
                    Step::Stop(..) => view.unwritten(),
                    _ => view.landing(Status::Waiting, "it changed while it waited for its turn"),
                };
            }
            attempts += 1;
            match self.attempt(view) {
                Attempt::Again(_) if attempts < ATTEMPTS => {
                    self.clock.sleep(FIRST_PAUSE * attempts)
                }
                // A check that restarts or a base that moves is refused in a lasting rule's words.
                Attempt::Refused(step, landing) if attempts < ATTEMPTS => {
                    refused = Some((step, landing))
                }
                Attempt::Again(landing)
                | Attempt::Ended(landing)
                | Attempt::Refused(_, landing) => {
                    return landing;
                }
            }
        }
    }

    fn attempt(&self, view: View) -> Attempt {
        let (forge, facts) = (self.forge, &view.facts);
        let written = match &view.step {
            Step::Merge(ready, method) => forge.merge(facts, ready.head(), *method),
            Step::Enqueue(ready) => forge.enqueue(facts, ready.head()),
            Step::UpdateBranch(head) => forge.update_branch(facts, head),
            Step::Retarget(base) => forge.retarget(facts.number, base),
            Step::Stop(..) => return Attempt::Ended(view.unwritten()),
        };

        let may_have_landed = match &written {
            Err(WriteError::Forge(error)) => error.may_have_landed(),
            written => written.is_ok(),
        };
        // A refusal is looked at once too, since it may mean that someone else got there first.
        let looks = if may_have_landed { READ_BACK_MILLIS.len() } else { 1 };
        if let Some(landing) = self.read_back(&view, looks, may_have_landed) {
            return Attempt::Ended(landing);
        }
        let Err(error) = written else {
            let detail = "the forge accepted the request and does not yet show its effect";
            return Attempt::Ended(view.landing(Status::Waiting, detail));
        };
        match &error {
            WriteError::Conflict => {
                let detail = format!("{error}; next: merge the base in and resolve the conflicts");
                Attempt::Ended(view.landing(Status::Conflict, detail))
            }
            WriteError::Forge(error) if !may_have_landed => {
                Attempt::Ended(view.landing(Status::after(error), error.to_string()))
            }
            WriteError::HeadMoved | WriteError::NotNow(_) | WriteError::Forge(_) => {
                Attempt::Again(view.landing(Status::Waiting, error.to_string()))
            }
            _ => {
                let cure = match view.step {
                    Step::UpdateBranch(_) => "update the branch by hand, or pass --allow-behind",
                    Step::Retarget(_) => "change its base by hand",
                    _ => "clear that on the forge, and run this again",
                };
                let detail = format!("the forge refused: {error}; next: {cure}");
                Attempt::Refused(view.step.clone(), view.landing(Status::Held, detail))
            }
        }
    }

    /// The landing, once the forge shows the step done.
    fn read_back(&self, view: &View, looks: usize, is_ours: bool) -> Option<Landing> {
        READ_BACK_MILLIS.into_iter().take(looks).find_map(|pause| {
            self.clock.sleep(Duration::from_millis(pause));
            let mut after = self.forge.pull_request(view.facts.number, Scope::Conversation).ok()?;
            let (status, mut detail) = effect(view, &after, is_ours)?;
            // Gitea records a push that comes during the merge as the head that it merged. Only the
            // pinned head has landed, and the clean-up must not take the later one for it.
            if let Step::Merge(ready, _) = &view.step
                && is_ours
                && let Some(shown) = after.head_sha.replace(ready.head().clone())
                && shown != *ready.head()
            {
                detail += &format!(", but without {}, which was pushed meanwhile", shown.short());
            }
            Some(Landing::of(after, status, detail))
        })
    }
}

fn effect(before: &View, after: &PrFacts, is_ours: bool) -> Option<(Status, String)> {
    let base = &after.base_ref;
    match &before.step {
        Step::Merge(_, method) if after.state == PrState::Merged && is_ours => {
            Some((Status::Merged, format!("into {base} by {}", method.as_str())))
        }
        _ if after.state == PrState::Merged => Some((Status::Merged, format!("into {base}"))),
        Step::Enqueue(_) => after.queue_entry.as_ref().map(|entry| {
            let again = before.removals.last().map(|it| crate::queue::departure(it).1);
            let again = again.map(|why| format!(", for a last try after it was {why}"));
            (
                Status::Enqueued,
                format!("at position {}{}", entry.position, again.unwrap_or_default()),
            )
        }),
        Step::UpdateBranch(head) if is_ours && after.head_sha.as_ref() != Some(head) => {
            Some((Status::Updated, format!("{base} was merged in, and the checks must run again")))
        }
        Step::Retarget(target) if base == target => {
            Some((Status::Waiting, format!("retargeted to {base}")))
        }
        _ => None,
    }
}
