//! The writes that GraphQL and REST share, with every reason for which GitHub refuses them.

mod branches;
mod conversation;
mod merging;

pub(crate) use merging::BASE_MODIFIED;

use crate::model::{Repo, Token};

/// A caller's access to one repository.
pub(crate) struct Writer<'a> {
    pub(crate) repo: &'a mut Repo,
    pub(crate) caller: &'a Token,
}

/// A refused write, with the status that REST gives it.
pub(crate) struct Refusal {
    pub(crate) status: u16,
    pub(crate) message: String,
}

pub(crate) type Written<T = ()> = Result<T, Refusal>;

pub(crate) fn refuse<T>(status: u16, message: impl Into<String>) -> Written<T> {
    Err(Refusal { status, message: message.into() })
}

/// Refuses if `condition` holds.
pub(crate) fn refuse_if(condition: bool, status: u16, message: &str) -> Written {
    if condition { refuse(status, message) } else { Ok(()) }
}

impl Writer<'_> {
    pub(crate) fn require_write_access(&self) -> Written {
        self.require_unarchived()?;
        refuse_if(!self.repo.can_write() || self.caller.is_read_only, 403, self.caller.refusal())
    }

    /// Authors may change what is theirs without write access.
    fn require_author_or_writer(&self, author: &str) -> Written {
        if author == self.caller.login {
            self.require_unarchived()
        } else {
            self.require_write_access()
        }
    }

    fn require_unarchived(&self) -> Written {
        refuse_if(self.repo.archived, 403, "Repository was archived so is read-only.")
    }
}
