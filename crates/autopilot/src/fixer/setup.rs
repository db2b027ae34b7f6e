//! What a fixer's rounds need.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use drover_config::CommandLine;
use drover_facts::Sha;
use drover_forge::ReadForge;

/// What a [`GitFixer`](super::GitFixer) works with.
#[derive(Clone)]
pub struct Setup {
    /// A clone of the repository. Its files, index and branches are left alone.
    pub checkout: PathBuf,
    /// The name of its remote for that repository; `origin` by default.
    pub remote: String,
    /// Where the fixers' repositories go, one for each pull request. A relative path starts at the checkout.
    pub folder: PathBuf,
    /// The fixer. Without one, only a merge of the base that has no conflicts can be made.
    pub fixer: Option<CommandLine>,
    /// The command that must pass in the worktree before a push.
    pub verify: Option<CommandLine>,
    /// How long the fixer may take; half an hour by default.
    pub fixer_deadline: Duration,
    /// How long verifying may take; half an hour by default.
    pub verify_deadline: Duration,
    /// Every variable for children, tokens included. Only `git` gets them all.
    pub environment: Vec<(OsString, OsString)>,
    /// What is struck from the output of the fixer and the verify command.
    pub secrets: Vec<String>,
    /// Untrusted heads that a person has read, whole or abbreviated.
    pub trusted_heads: Vec<Sha>,
    /// Says who we are, and where a fork is. Without it, nothing is pushed to one.
    pub forge: Option<Arc<dyn ReadForge>>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            checkout: ".".into(),
            remote: "origin".into(),
            folder: ".sdlc/worktrees".into(),
            fixer: None,
            verify: None,
            fixer_deadline: Duration::from_mins(30),
            verify_deadline: Duration::from_mins(30),
            environment: Vec::new(),
            secrets: Vec::new(),
            trusted_heads: Vec::new(),
            forge: None,
        }
    }
}

impl Setup {
    /// With absolute paths, and no command that is empty.
    pub(super) fn tidied(self) -> Self {
        let checkout = self.checkout.canonicalize().unwrap_or(self.checkout);
        Self {
            folder: checkout.join(self.folder),
            checkout,
            fixer: self.fixer.and_then(CommandLine::or_none),
            verify: self.verify.and_then(CommandLine::or_none),
            ..self
        }
    }
}
