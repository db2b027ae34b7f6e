//! GitHub and Gitea behind one trait to read and one to write.
//!
//! An adapter is bound to one repository and made from a [`Connection`]: `GitHub::new(connection,
//! repo)` or `Gitea::new(connection, repo)`, each behind the feature of its name. It reads
//! [`drover_facts`] through [`ReadForge`] and acts through [`WriteForge`], so a function's
//! bounds show whether it can change anything. Wire types never leave an adapter.
//!
//! Reads are retried. A write is sent again only when it cannot have arrived; after an error for
//! which [`ForgeError::may_have_landed`] holds, read before you repeat it.

#[cfg(any(feature = "github", feature = "gitea"))]
mod actions;
#[cfg(any(feature = "github", feature = "gitea"))]
mod adapter;
#[cfg(any(feature = "github", feature = "gitea"))]
mod changes;
mod confirm;
#[cfg_attr(not(any(feature = "github", feature = "gitea")), allow(dead_code))]
mod connection;
mod error;
#[cfg(any(feature = "github", feature = "gitea"))]
mod feed;
#[cfg(feature = "gitea")]
mod gitea;
#[cfg(feature = "github")]
mod github;
#[cfg(any(feature = "github", feature = "gitea"))]
mod http;
#[cfg(any(feature = "github", feature = "gitea"))]
mod length;
pub mod parallel;
mod repo;
#[cfg(any(feature = "github", feature = "gitea"))]
mod reviews;
#[cfg(any(feature = "github", feature = "gitea"))]
mod stack;
#[cfg(any(feature = "github", feature = "gitea"))]
mod status_site;
mod traits;
mod types;

pub use confirm::{WriteFailure, WritePolicy, Written, open_pull_once, write_and_confirm};
pub use connection::{
    Connection, Exchange, InvalidToken, Observer, Quota, Token, Write, WriteObserver,
};
pub use error::ForgeError;
#[cfg(feature = "gitea")]
pub use gitea::Gitea;
#[cfg(feature = "github")]
pub use github::GitHub;
pub use repo::{InvalidRepo, RepoName};
#[cfg(any(feature = "github", feature = "gitea"))]
pub use status_site::read_status_page;
pub use traits::{Forge, ReadForge, WriteForge};
pub use types::*;
