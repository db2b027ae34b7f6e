//! The short verbs with which tests change the model. They obey no protection rule, and panic on
//! a name that does not exist.

mod checks;
mod conversation;
mod pull;
mod repo;

pub use pull::Pr;
