//! Why a name led nowhere.

use drover_forge::{ForgeError, InvalidToken, RepoName};

/// Why a name led nowhere, with the next step.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum LocateError {
    #[error("`{0}` is not a repository; write it as [HOST/]OWNER/REPO")]
    NotARepository(String),
    #[error("`{0}` is not an owner; write it as [HOST/]OWNER")]
    NotAnOwner(String),
    #[error("the repositories of {0} cannot be listed: {1}; check the name given to --owner")]
    NoOwner(String, String),
    #[error("`{0}` is not a pull request; give a number, a URL, owner/repo#12 or a branch")]
    NotAPull(String),
    #[error("with several --repo a number is ambiguous; write each pull request as owner/repo#12")]
    AmbiguousNumber,
    #[error("GH_REPO: {0}")]
    GhRepo(Box<Self>),
    #[error("{0} is not a plain web address; set it to one such as https://example.org")]
    NotAnAddress(String),
    #[error(
        "{0} is not a forge that you have named; set GH_HOST={0} for GitHub Enterprise, or \
         GITEA_URL for Gitea"
    )]
    UnknownHost(String),
    #[error("no token for {host}; {cure}")]
    NoToken { host: String, cure: String },
    #[error("{0}: {1}; set it again")]
    BadToken(String, InvalidToken),
    #[error(
        "no repository is named; run this in a clone of it, pass --repo OWNER/REPO, or set GH_REPO"
    )]
    NoRepository,
    #[error("no branch is checked out here; name the pull request")]
    NoBranch,
    #[error(
        "{0} has no pull request from the branch {1}; open one, or give its number (for a fork, \
         OWNER:BRANCH)"
    )]
    NoPull(RepoName, String),
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Git(#[from] drover_gitdrift::Error),
}

impl LocateError {
    /// Whether the caller's own words make no sense.
    pub fn is_usage(&self) -> bool {
        matches!(
            self,
            Self::NotAnOwner(_)
                | Self::NotARepository(_)
                | Self::NotAPull(_)
                | Self::AmbiguousNumber
        )
    }

    /// Whether asking again later may succeed.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Forge(error) if error.is_transient())
    }
}
