//! What a forge says about a pull request, in one forge-neutral shape.
//!
//! [`PrFacts`] is the root. Adapters fill it in and the pure crates judge it; this crate does
//! neither. Whatever may fail to be read is a [`Section`], so that "could not be read" is never
//! mistaken for "there is none". [`PrFacts::from_json`] loads saved facts and hand-written fixtures.
//!
//! The structs grow from release to release, so other crates make them with [`build!`]:
//!
//! ```
//! use drover_facts::{PrFacts, build};
//!
//! let facts = build!(PrFacts { head_ref: "fix-login".into(), behind: Some(3) });
//! assert_eq!(facts.behind, Some(3));
//! ```

mod activity;
mod check;
mod checks;
mod clock;
mod decode;
mod fixture;
mod ids;
mod landing;
mod platform;
mod pull_request;
mod section;
mod text;
mod time;
mod timeline;
mod words;

pub use activity::{
    Activity, ActivityKind, Actor, Association, Location, Reaction, ReviewDecision, ReviewRequest,
    ReviewState, Thread,
};
pub use check::{Annotation, AnnotationLevel, App, Check, CheckKind, CheckState, WorkflowRun};
pub use checks::{CheckSource, Checks, CiSigns, CommitChecks};
pub use clock::{Clock, SystemClock};
pub use decode::{NotText, decode_text};
pub use fixture::FixtureError;
pub use ids::{InvalidPrNumber, PrNumber, PrState, Sha};
pub use landing::{
    BranchRules, Layer, MergeMethod, MergeState, Mergeable, NativeStack, PolicyFile, QueueEntry,
    RemovalReason, Repository, RequiredCheck, SquashedParent, Stack,
};
pub use platform::{BranchRun, BranchRuns, Component, Incident, StatusPage};
pub use pull_request::{BATCH_BRANCHES, Dependency, PrFacts};
pub use section::Section;
pub use text::{counted, listed, one_line};
pub use time::{Time, format_time, parse_time};
pub use timeline::{AutoMerge, Change, Event, Push};

/// Builds a `#[non_exhaustive]` struct from the fields named; the rest take their defaults.
#[macro_export]
macro_rules! build {
    ($type:ty { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let mut built = <$type>::default();
        $(built.$field = $crate::build!(@value $field $($value)?);)*
        built
    }};
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
}
