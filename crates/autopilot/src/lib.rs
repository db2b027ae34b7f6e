//! Drives pull requests to a final state, and calls the user's fixer only when there is work.
//!
//! [`next_step`] is the state machine, and is pure: it takes a [`Reading`] of the pull request and
//! the [`Record`] kept in the loop's one comment there. [`Autopilot`] carries the steps out and ends
//! with a [`Report`]. It keeps nothing else, so it can be killed and run again, on any machine.
//!
//! [`fixer`] makes and guards the commits, [`authority`] decides who may merge, and [`coordinate`]
//! keeps loops on different machines apart.

pub mod authority;
mod brief;
pub mod coordinate;
mod drive;
mod fix;
pub mod fixer;
mod progress;
mod reading;
mod record;
mod report;
mod round;
mod step;
mod stop;
mod terms;
mod wave;
mod wording;

pub use brief::{Brief, BriefKind, CheckFailure};
pub use drive::{Autopilot, Host, LoopOptions, PrLocks};
pub use fix::{Attempt, Fix, FixError, Fixer, ModelFault, ModelFaultKind, Push};
pub use reading::Reading;
pub use record::{Record, UnreadableRecord};
pub use report::{LoopSummary, Merge, Report, Threads};
pub use round::{Round, Row, Stage};
pub use step::{Permissions, Step, Task, next_step};
pub use stop::{Guard, Stop};
pub use terms::LoopPolicy;
