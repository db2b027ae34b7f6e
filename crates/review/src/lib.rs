//! Pure reading of review bots, findings, trust and dispositions.

mod authorship;
mod markdown;
mod marker;
mod policy;
mod registry;
mod threads;
mod verdicts;

pub use marker::{find_note, note};
pub use policy::{Policy, PolicyError, Trust};
pub use registry::{Definition, ReviewerEntry};
pub use threads::{OpenThread, Standing, open_threads};
pub use verdicts::standing_verdicts;
