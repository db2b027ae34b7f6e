//! A real Gitea on loopback.

mod api;
mod lifeline;
mod pull;
mod repo;
mod server;
mod web;

pub use self::api::{Gitea, Reply, User, http_client};
pub use self::pull::{GiteaPr, Inline};
pub use self::repo::GiteaRepo;
