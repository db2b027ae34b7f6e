//! Answering findings.

mod disposition;
mod draft;
mod gate;
mod left_undone;
mod plan;

pub use disposition::{Disposition, DispositionError, FindingVerdict, RowProblem};
pub use gate::Commit;
pub use plan::{AnswerPlan, GateFailure, KeptOpen, PlanError, Resolving, ThreadReply};
