//! Where leases are kept: in refs of the forge's git.

use drover_facts::{PrNumber, Time, format_time, one_line};
use drover_worktree::{Git, GitError, objects};

/// What a lease is for.
#[derive(Debug, Clone, PartialEq, Eq, strum::Display)]
pub enum LeaseName {
    /// Working on a pull request.
    #[strum(to_string = "{0}")]
    Pull(PrNumber),
    /// Running the train of a base.
    #[strum(to_string = "bases/{0}")]
    Base(String),
}

impl From<PrNumber> for LeaseName {
    fn from(number: PrNumber) -> Self {
        Self::Pull(number)
    }
}

/// A lease is not held.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LeaseError {
    /// Somebody else has it.
    #[error("{holder} holds the lease until {}; let it finish, or try again then", format_time(*until))]
    Held {
        /// Their name for themselves, which is untrusted.
        holder: String,
        /// When it expires, unless they renew it.
        until: Time,
    },
    /// It was ours and is no longer.
    #[error("the lease was taken over or removed; run again to ask for it anew")]
    Lost,
    /// The ref holds something else.
    #[error("{0} is no lease that this Drover can read; upgrade, or delete that ref on the forge")]
    Unreadable(String),
    /// It could not be read or written.
    #[error("git could not reach the lease: {0}; check that this checkout may push")]
    Git(String),
}

impl From<GitError> for LeaseError {
    fn from(error: GitError) -> Self {
        Self::Git(one_line(&error.to_string()))
    }
}

/// Short texts that every machine can read and swap, and this machine's note of its own.
pub trait LeaseStore: Send + Sync {
    /// The version and the text of a lease.
    fn read(&self, name: &LeaseName) -> Result<Option<(String, String)>, LeaseError>;

    /// Replaces a lease if it is still at `version`. `None` is no lease.
    fn swap(
        &self,
        name: &LeaseName,
        version: Option<&str>,
        text: Option<&str>,
    ) -> Result<(), LeaseError>;

    /// What this machine last [remembered](Self::remember).
    fn recall(&self, name: &LeaseName) -> Option<String>;

    /// Keeps a text on this machine alone, or forgets it.
    fn remember(&self, name: &LeaseName, text: Option<&str>) -> Result<(), LeaseError>;
}

/// Each text is the message of a commit, which is also its version.
pub(crate) struct Refs {
    pub(crate) git: Git,
    pub(crate) remote: String,
}

impl LeaseStore for Refs {
    fn read(&self, name: &LeaseName) -> Result<Option<(String, String)>, LeaseError> {
        let reference = reference(name);
        let [Some(tip)] = self.git.remote_tips(&self.remote, [reference.as_str()])? else {
            return Ok(None);
        };
        let text = self.text(&tip).or_else(|_| {
            self.git.fetch_objects(&self.remote, &reference)?;
            self.text(&tip)
        })?;
        Ok(Some((tip, text)))
    }

    fn swap(
        &self,
        name: &LeaseName,
        version: Option<&str>,
        text: Option<&str>,
    ) -> Result<(), LeaseError> {
        let commit = text.map(|text| self.commit(text)).transpose()?;
        Ok(objects::swap_ref(
            &self.git,
            &self.remote,
            &reference(name),
            version,
            commit.as_deref(),
        )?)
    }

    fn recall(&self, name: &LeaseName) -> Option<String> {
        self.text(&memory(name)).ok()
    }

    fn remember(&self, name: &LeaseName, text: Option<&str>) -> Result<(), LeaseError> {
        let update = match text {
            Some(text) => self.git.call(&["update-ref", &memory(name), &self.commit(text)?]),
            None => self.git.call(&["update-ref", "-d", &memory(name)]),
        };
        Ok(update.text().map(drop)?)
    }
}

impl Refs {
    /// The message of a commit that is here.
    fn text(&self, commit: &str) -> Result<String, GitError> {
        let object = self.git.call(&["cat-file", "commit", commit]).text()?;
        Ok(object.split_once("\n\n").unwrap_or_default().1.to_owned())
    }

    /// Makes a commit with no files and no parent.
    fn commit(&self, text: &str) -> Result<String, GitError> {
        let nothing = self.git.call(&["mktree"]).text()?;
        objects::as_drover(&self.git)
            .call(&["commit-tree", "--no-gpg-sign", "-m", text, &nothing])
            .text()
    }
}

pub(crate) fn reference(name: &LeaseName) -> String {
    format!("refs/drover/leases/{name}")
}

/// The local ref by which a clone knows its own lease.
fn memory(name: &LeaseName) -> String {
    format!("refs/drover/claims/{name}")
}
