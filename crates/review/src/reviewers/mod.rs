//! Where each reviewer stands at the head.

mod head;
mod judge;
mod records;
mod retrigger;
mod signs;
mod states;
mod status;
mod wait;
mod wanted;
mod words;

pub use retrigger::{Occasion, Retrigger, retrigger};
pub use states::{requested_people, reviewer_states};
pub use status::{ReviewerState, ReviewerStatus};
pub use wait::{Deadlines, ReviewWait, ReviewerClass, WaitOutcome, WaitVerdict};
pub use wanted::Wanted;
pub(crate) use words::{description_by, reads_as_notice};
