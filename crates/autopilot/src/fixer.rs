//! Runs the user's fixer in a repository of its own, and lets only honest work be pushed.
//!
//! [`GitFixer`] is the [`Fixer`](crate::Fixer) that real runs use. The guards that need no git are
//! [`judge_changes`], [`judge_ledger`] and [`risky_paths`].

mod child;
mod environment;
mod furnish;
mod git_fixer;
mod guards;
mod inspect;
mod ledger;
mod model;
mod presets;
mod remote;
mod repository;
mod round;
mod screening;
mod script;
mod setup;
mod split;

pub use self::git_fixer::GitFixer;
pub use self::guards::{Change, Conflict, judge_changes};
pub use self::ledger::judge_ledger;
pub use self::screening::risky_paths;
pub use self::script::{anchored, missing_program};
pub use self::setup::Setup;
