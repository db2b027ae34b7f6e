//! Drives pull requests to a final state, and calls the user's fixer only when there is work.
//!
//! [`next_step`] is the order of priorities: it takes a [`Reading`] of the pull request and the
//! [`Record`] kept in the loop's one comment there. A [`machine`] for each pull request turns steps
//! into effects. Both are pure. [`Autopilot`] carries the effects out and ends with a
//! [`LoopReport`]. It keeps nothing else, so it can be killed and run again, on any machine.
//!
//! [`fixer`] makes and guards the commits, [`authority`] decides who may merge, and [`coordinate`]
//! keeps loops on different machines apart.

pub mod authority;
mod brief;
mod command;
pub mod coordinate;
mod drive;
mod fix;
pub mod fixer;
pub mod machine;
mod options;
mod progress;
mod reading;
mod record;
mod record_line;
mod report;
mod round;
mod step;
mod stop;
mod wording;

pub use brief::{Brief, BriefKind, CheckFailure};
pub use command::{CommandError, UserCommand};
pub use drive::{Autopilot, PrLocks, Train};
pub use fix::{Attempt, Fix, FixError, Fixer, ModelFault, ModelFaultKind, Push};
pub use options::LoopOptions;
pub use reading::{Permissions, Reading};
pub use record::Record;
pub use record_line::UnreadableRecord;
pub use report::{Ending, LoopReport, LoopSummary, Merge, Spending, Threads};
pub use round::{Round, Row, Stage};
pub use step::{LoopStep, Task, next_step};
pub use stop::{Guard, Stop};
