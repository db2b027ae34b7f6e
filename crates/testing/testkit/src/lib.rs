//! Sandboxes, git repositories and a real Gitea for tests.
//!
//! A [`Sandbox`] is a scratch folder whose commands see nothing of the developer's machine, and a
//! [`Run`] is how one of them ended. [`GitRepo`] and [`Gitea`] give tests their verbs. [`Tool`]
//! finds or installs outside programs. Every verb panics when it fails. No product crate depends
//! on this one.
//!
//! ```no_run
//! use drover_testkit::{Gitea, Run, Sandbox};
//!
//! let Some(gitea) = Gitea::shared() else { return };
//! let repo = gitea.repo();
//! let pr = repo.pr("feature");
//! pr.status("ci", "failure");
//!
//! let clone = repo.clone_in(&Sandbox::new());
//! let run = Run::of(
//!     clone
//!         .command("pr-classify")
//!         .arg(pr.number.to_string())
//!         .env("GITEA_URL", gitea.url())
//!         .env("GITEA_TOKEN", &gitea.owner.token),
//! );
//! assert!(run.success().contains("CI-FAILED"));
//! ```

#![allow(clippy::expect_used, clippy::panic)]

mod git;
mod gitea;
mod hosted;
mod pty;
mod run;
mod sandbox;
pub mod story;
mod tool;

pub use git::GitRepo;
pub use gitea::{Gitea, GiteaPr, GiteaRepo, Inline, Reply, User, http_client};
pub use hosted::Hosted;
pub use pty::Pty;
pub use run::{Run, eventually};
pub use sandbox::Sandbox;
pub use tool::{MissingTool, SKIP_LOG_VARIABLE, Tool, in_ci};
