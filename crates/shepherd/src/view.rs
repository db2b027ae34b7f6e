//! One judgement of a pull request, and the step that follows from it.

use drover_forge::QueueRemoval;
use drover_gate::Judgement;

use crate::landing::Landing;
use crate::plan::Standing;
use crate::status::Status;
use crate::step::MergeStep;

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

    /// The landing if nothing is written.
    pub(crate) fn unwritten(&self) -> Landing {
        let (status, detail) = match &self.step {
            MergeStep::Stop(status, detail) => (*status, detail.clone()),
            MergeStep::Merge(_, method) => (Status::Ready, format!("would {}", method.as_str())),
            MergeStep::Enqueue(_) => (Status::Ready, "would enter the merge queue".to_owned()),
            MergeStep::UpdateBranch(_) => {
                (Status::Waiting, "is behind, and would be updated".to_owned())
            }
            MergeStep::Retarget(base) => {
                (Status::Waiting, format!("would be retargeted to {base}"))
            }
        };
        self.landing(status, detail)
    }

    /// Its standing in the lane. The step knows of obstacles that readiness does not.
    pub(crate) fn standing(&self) -> Standing {
        match (&self.step, Standing::of(&self.judgement.readiness)) {
            (MergeStep::Stop(status, _), Standing::Front) if status.may_move() => Standing::Front,
            (MergeStep::Stop(..), _) => Standing::Aside,
            (_, standing) => standing,
        }
    }
}
