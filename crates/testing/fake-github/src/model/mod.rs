//! The plain, mutable model of GitHub. It knows nothing of HTTP or GraphQL.

mod background;
mod checks;
mod clock;
mod git;
mod history;
mod landing;
mod mergeability;
mod pull;
mod queue;
mod queueing;
mod repo;
mod review;
mod rules;
mod script;
mod task;
mod words;
mod world;

pub use checks::{Annotation, App, CheckRun, Log, Status, Step, Suite, WorkflowRun};
pub(crate) use clock::{Clock, stamp};
pub use clock::{Time, ago, time};
pub use git::{Branch, Commit, Push};
pub(crate) use mergeability::{Row, combined_state};
pub use pull::{ChangedFile, Event, EventKind, PullRequest};
pub use queue::{Queue, QueueEntry, QueueEvent};
pub use repo::{Repo, Stack};
pub use review::{Comment, Review, Thread};
pub(crate) use review::{GHOST, bot_name};
pub use rules::{RequiredCheck, Rules};
pub use script::Script;
pub use task::Ci;
pub(crate) use task::{AsyncMerge, MergeAction, Progress, Task};
pub use words::{
    Association, CheckStatus, Conclusion, MergeMethod, MergeState, Mergeable, Permission, PrState,
    QueueState, ReviewDecision, ReviewState, StatusState,
};
pub use world::{Budget, Token, TokenKind, World};
