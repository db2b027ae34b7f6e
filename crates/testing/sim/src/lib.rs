//! Runs Drover's real drivers against a forge in memory, a virtual clock and seeded faults.
//!
//! A [`History`] is data, made by hand or [from a seed](History::from_seed). While it is
//! [played](History::play), an oracle checks each [`Promise`] against a model of its own.
//!
//! ```
//! let outcome = drover_sim::History::from_seed(7).play()?;
//! assert_eq!(outcome.violations, []);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! A history has:
//!
//! - **Pull requests.** One to three, with or without a stack, a queue, a required approval and leases.
//!   Every fifth is a train of two to six, in batches of four, with culprits, pairs that break only
//!   together, and flaky runs. One in a hundred tears down a real clone.
//! - **Events.** Pushes; CI that passes, fails, skips or never starts; threads, edits, verdicts, drafts and
//!   holds; a base that moves, conflicts or turns red; ejections, dequeues and closes.
//! - **Faults.** Timeouts, outages, rate limits, lost replies, partial readings, readings up to 30 seconds
//!   stale, and a kill before any request or after any write.
//! - **Rivals.** A second command, on this machine or another, which runs whole inside one step of the
//!   first.
//!
//! Drover is restarted whenever it ends, and between runs a person does what only a person may. An oracle,
//! which calls none of Drover's decisions, checks each write and follows each reviewer's point to its
//! answer. It fails on:
//!
//! - a merge whose last reading was old or partial, or showed another head, an obstacle, a hold or no
//!   passed job, or that is no step of a train towards a tested tree; and a hold that was read and left in
//!   the queue;
//! - a lost finding or comment, anything doubled, a write without its lease, or deleted work;
//! - a red base that is spread or given to the fixer, a fixer called for nothing, or a wrong ejection;
//! - a pull request or batch left over once the faults stop, a merge reported falsely, or a panic;
//! - a [`Race`] that passes its budget by three standard deviations.
//!
//! Its own tests break each rule by making the forge or the host lie. These are not modelled:
//!
//! - the adapters, HTTP, git's merges, the guards, CI's logs and re-runs;
//! - awaited reviewers, findings in a bot's summary, native stacks, lasting branches, parallel fixers, and
//!   members of a train that are stacked or conflict only with each other;
//! - a write that lands after it has failed and been read back, clocks that differ, and a kill between two
//!   local writes.

mod checkout;
mod dice;
mod event;
mod history;
mod oracle;
mod play;
mod process;
mod sabotage;
mod seed;
mod shrink;
mod stage;
mod survey;
mod tally;
mod world;

pub use event::{Conclusion, Event, Hold, LocalWork, Reviewer};
pub use history::{Act, Fault, Gap, History, Moment, Move, Program, Setting};
pub use oracle::{Promise, Race, Violation};
pub use play::Outcome;
pub use sabotage::Sabotage;
pub use survey::Survey;
pub use tally::Tally;
