//! Waiting on pull requests for almost no quota.
//!
//! | Need | Use |
//! |---|---|
//! | the facts of whichever pull requests changed | [`Poller`], paced by a [`Meter`] |
//! | a wait for checks, a merge or any change | [`Watch::run`], with [`WatchOptions`] |
//! | wakes that survive a restart | [`Watch::monitor`], or the bare reducer in [`monitor`] |
//! | the decisions alone, with no I/O | [`Until::judge`], [`Ending::of`], [`Snapshot`], [`Delta`] |

mod cancel;
mod delta;
mod error;
mod gaps;
pub mod monitor;
mod poller;
pub mod reviewers;
mod snapshot;
mod until;
mod watch;

pub use cancel::Cancellable;
pub use delta::{Change, Delta, fingerprint};
pub use error::WatchError;
pub use poller::{Meter, Poller, Update};
pub use snapshot::Snapshot;
pub use until::{Ending, Standing, Until};
pub use watch::{MonitorRun, Row, Watch, WatchOptions};
