//! Drover's front door: name a pull request, then ask or act exactly as the commands do.
//!
//! Each command is one method of [`Client`], and prints what that method returns. Start with
//! [`Client::new`] and [`Client::pull`], then ask [`Client::ready`] or call [`Client::merge`].

mod client;
mod comment;
mod doctor;
mod error;
mod feedback;
mod follow;
mod health;
mod herald;
pub mod input;
mod journal;
mod looping;
mod merge;
mod news;
mod preflight;
mod ready;
mod recorder;
mod recording;
mod resolve;
mod restack;
mod reviewers;
mod ship;
mod state;
mod status;
mod teardown;
mod train;
mod verdict;
mod watch;

pub use client::{Client, Overrides};
pub use comment::CommentAnswer;
pub use doctor::{DoctorAnswer, DoctorRequest};
pub use drover_classify::{FinalState, Needs, Readiness, StateGroup};
pub use drover_facts as facts;
pub use drover_locate::{Environment, Pull, Selection};
pub use drover_shepherd::{Landing, MergeOptions, Status};
pub use error::Error;
pub use feedback::{FeedbackAnswer, FeedbackOptions};
pub use follow::{FleetNews, Inspection};
pub use health::HealthOptions;
pub use journal::JournalAnswer;
pub use looping::{LoopAnswer, LoopRequest};
pub use merge::{MergeAnswer, MergeReport, MergeRequest};
pub use news::News;
pub use preflight::{Acknowledgement, PreflightAnswer, RiskOptions};
pub use ready::ReadyOptions;
pub use resolve::ResolveOptions;
pub use reviewers::ReviewersAnswer;
pub use ship::{ShipAnswer, ShipOptions};
pub use status::StatusAnswer;
pub use train::TrainAnswer;
pub use verdict::{VerdictAnswer, VerdictRequest};
pub use watch::{MonitorOptions, WatchAnswer, WatchReport, WatchRequest};

/// Compiles the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingPage;
