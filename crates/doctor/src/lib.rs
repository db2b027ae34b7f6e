//! Whether a token, a repository and its settings are fit for Drover.
//!
//! The caller reads a [`Survey`], and this crate gives a [`Diagnosis`] for each topic. It does no I/O.

mod diagnosis;
mod first_file;
mod mistakes;
mod permissions;
mod settings;
mod survey;

pub use diagnosis::{Diagnosis, Fitness, Topic};
pub use first_file::first_file;
pub use mistakes::check_file;
pub use survey::Survey;
