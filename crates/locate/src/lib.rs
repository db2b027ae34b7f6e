//! Works out which pull request, repository, host and token the user means.
//!
//! A [`Locator`] is given the [`Environment`] and a folder. It turns names into a [`RepoClient`] or a
//! [`Pull`], each with its forge's adapter. A token goes to its own host only.

mod credentials;
mod environment;
mod error;
mod hosts;
mod locator;
mod pulls;
mod reference;
mod remotes;
mod repo;
mod selection;

pub use environment::Environment;
pub use error::LocateError;
pub use hosts::{ForgeKind, Hosts};
pub use locator::Locator;
pub use reference::{PrReference, RepoReference};
pub use remotes::ForgeRemote;
pub use repo::{Pull, Repo, RepoClient};
pub use selection::{Group, Selection, Source};
