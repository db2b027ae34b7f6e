//! A fleet of pull requests on one interactive screen.
//!
//! [`Board`] is pure: an [`Event`] changes it and may call for an [`Action`], and it draws itself on any
//! frame. [`run`] feeds it from a client and a keyboard, on a terminal that the caller has set up.

mod browser;
mod draw;
mod driver;
mod keys;
mod messages;
mod model;

pub use driver::{BoardOptions, run};
pub use messages::{Action, Event, Key};
pub use model::Board;
