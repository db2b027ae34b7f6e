//! Lands many pull requests on one CI run, with no server.
//!
//! The decisions are pure: [`Search`] says which batches to test next and whom a failure convicts,
//! and [`settle`] reads the results of batches that ran side by side. [`Train`] carries that out.
//! Its state is the batches' branches on the forge, so it can be killed and run again, anywhere.

mod batch;
mod board;
mod ejection;
mod error;
mod git;
mod landing;
mod membership;
mod record;
mod remote;
mod report;
mod run;
mod search;
mod step;
mod train;
mod verdict;

pub use error::TrainError;
pub use git::{BatchGit, Branch, Built, Commit, Merged};
pub use remote::RemoteGit;
pub use report::{BatchReport, BatchResult, TrainReport};
pub use search::{Blame, Member, Search};
pub use train::{Train, TrainOptions};
pub use verdict::{Settled, Tested, settle};
