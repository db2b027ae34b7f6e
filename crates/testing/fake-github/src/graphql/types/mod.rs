//! The schema's object types, each as a table of fields over the model.

mod actor;
mod checks;
mod conversation;
mod git;
mod node;
mod pull;
mod query;
mod queue;
mod repository;
mod rules;
mod scope;

pub(super) use node::node;
pub(super) use query::query;
