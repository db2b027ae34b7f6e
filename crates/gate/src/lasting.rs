//! Whether a branch outlives the pull requests that come from it.

use drover_forge::{Branch, ForgeError};

use crate::gate::Gate;

/// Why a branch lasts. Such a branch is never deleted, and is no layer of a stack.
#[derive(Debug, Clone, PartialEq, Eq, strum::Display)]
pub enum Lasting {
    /// It is the repository's default branch.
    #[strum(to_string = "it is the default branch")]
    Default,
    /// A rule guards it.
    #[strum(to_string = "it is protected")]
    Protected,
    /// Something that could show it to be lasting was not read.
    #[strum(to_string = "it may be a lasting branch: {0}")]
    Unread(ForgeError),
}

impl Lasting {
    /// Why a branch lasts, if it does, by what the forge says of it. Whatever is unread counts for
    /// it, and one that is gone does not last.
    pub fn of(branch: Result<Option<&Branch>, &ForgeError>) -> Option<Self> {
        match branch {
            Err(error) => Some(Self::Unread(error.clone())),
            Ok(Some(Branch { is_default: true, .. })) => Some(Self::Default),
            Ok(Some(Branch { protected: true, .. })) => Some(Self::Protected),
            Ok(_) => None,
        }
    }

    /// For a caller to whom "it lasts" is not the safe guess.
    pub fn if_known(self) -> Result<Self, ForgeError> {
        match self {
            Self::Unread(error) => Err(error),
            known => Ok(known),
        }
    }
}

impl Gate<'_> {
    /// Why the branch called `name` lasts, if it does. The forge is asked afresh.
    pub fn lasts(&self, name: &str) -> Option<Lasting> {
        match self.forge().default_branch() {
            Ok(default) if default == name => Some(Lasting::Default),
            Ok(_) => Lasting::of(self.forge().branch(name).as_ref().map(Option::as_ref)),
            Err(error) => Some(Lasting::Unread(error)),
        }
    }
}
