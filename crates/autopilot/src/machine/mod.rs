//! One pull request's way through a run, as a pure state machine.
//!
//! [`PrMachine::on`] takes an [`Event`], moves to another [`Place`] and gives the [`Effect`]s to
//! carry out. What came of each is the next event.

mod fixers;
mod landing;
mod leaving;
mod messages;
mod rounds;
mod state;
mod transitions;

pub use self::fixers::{Fixers, Slot};
pub use self::messages::{Effect, Event, Job, Look};
pub use self::state::{Place, PrMachine};
