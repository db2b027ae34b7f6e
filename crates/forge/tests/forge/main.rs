//! The adapters, against the fake GitHub and a real Gitea.
#![cfg(test)]

#[cfg(feature = "gitea")]
mod gitea;
#[cfg(feature = "github")]
mod github;

mod confirm;
