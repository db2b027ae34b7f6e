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
