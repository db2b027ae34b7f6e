//! One judgement of a pull request, and the step that follows from it.

use drover_forge::QueueRemoval;
use drover_gate::Judgement;

use crate::landing::Landing;
use crate::plan::Standing;
use crate::status::Status;
use crate::step::{MergeStep, reasons};

#[derive(Clone)]
pub(crate) struct View {
    pub(crate) judgement: Judgement,
    pub(crate) removals: Vec<QueueRemoval>,
    pub(crate) step: MergeStep,
}

/// A view, or why the pull request has none.
pub(crate) type Viewed = Result<View, Box<Landing>>;

impl View {
    pub(crate) fn landing(&self, status: Status, detail: impl Into<String>) -> Landing {
        let Judgement { facts, readiness, .. } = &self.judgement;
        Landing {
            blockers: readiness.blockers.clone(),
            ..Landing::of(facts.clone(), status, detail)
        }
    }

    /// The landing of a dry run, or of a step that writes nothing.
    pub(crate) fn unwritten(&self) -> Landing {
        let base = &self.judgement.facts.base_ref;
        let waiting = |detail| (Status::Waiting, detail);
        let (status, detail) = match &self.step {
            MergeStep::Stop(status, detail) => (*status, detail.clone()),
            MergeStep::Merge(_, method) => {
                (Status::Ready, format!("would {} into {base}", method.as_str()))
            }
            MergeStep::Enqueue(_) => {
                (Status::Ready, format!("would enter the merge queue of {base}"))
            }
            MergeStep::Dequeue => {
                let reasons = reasons(Status::Blocked, &self.judgement.readiness);
                (Status::Blocked, format!("would be taken out of the merge queue; {reasons}"))
            }
            MergeStep::UpdateBranch(_) => waiting("is behind, and would be updated".to_owned()),
            MergeStep::TakeIn(_, parent) => waiting(format!(
                "would be updated, since #{} landed without its commits",
                parent.number
            )),
            MergeStep::AskBot(bot) => {
                waiting(format!("is behind, and {} would be asked to rebase it", bot.name()))
            }
            MergeStep::Retarget(base) => waiting(format!("would be retargeted to {base}")),
        };
        self.landing(status, detail)
    }

    /// The landing of one whose turn has not come.
    pub(crate) fn resting(&self) -> Landing {
        match self.step {
            MergeStep::Stop(..) => self.unwritten(),
            _ => self.landing(Status::Waiting, reasons(Status::Waiting, &self.judgement.readiness)),
        }
    }

    /// Its standing in the lane. The step knows of things that readiness does not.
    pub(crate) fn standing(&self) -> Standing {
        match (&self.step, Standing::of(&self.judgement.readiness)) {
            (MergeStep::Dequeue | MergeStep::Retarget(_), _) => Standing::Ready,
            (MergeStep::Stop(..), Standing::BaseRed { .. }) => {
                Standing::BaseRed { is_behind: false }
            }
            (MergeStep::Stop(status, _), Standing::Front) if status.may_move() => Standing::Front,
            (MergeStep::Stop(..), _) => Standing::Aside,
            (MergeStep::TakeIn(..), Standing::Front | Standing::Aside) => Standing::Behind,
            (_, standing) => standing,
        }
    }
}
