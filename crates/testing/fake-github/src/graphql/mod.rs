//! The GraphQL API: apollo-compiler validates and executes, and the model answers.

#[macro_use]
mod value;

mod connection;
mod document;
mod execute;
mod mutation;
mod price;
mod resolver;
mod schema;
mod types;
mod undefined;

pub(crate) use document::{Documents, Prepared};
pub(crate) use execute::execute;
pub(crate) use schema::load_schema;
