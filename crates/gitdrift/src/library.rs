//! Answers from libgit2, which costs no process.

use git2::{Oid, Repository};

use crate::config::Config;
use crate::error::Error;
use crate::name::Name;
use crate::reader::{Drift, Layout, Reader};

pub(crate) struct Library(pub(crate) Repository);

impl Reader for Library {
    fn layout(&self) -> Result<Option<Layout>, Error> {
        Ok(self.0.workdir().map(|root| Layout {
            root: root.to_owned(),
            git_dir: self.0.path().to_owned(),
            common_dir: self.0.commondir().to_owned(),
        }))
    }

    fn head_ref(&self) -> Result<Option<String>, Error> {
        let head = self.0.find_reference("HEAD");
        let head = head.map_err(|error| self.unreadable(&error))?;
        Ok(head.symbolic_target_bytes().map(lossy))
    }

    fn config(&self) -> Result<Config, Error> {
        let read = || {
            let mut settings = Vec::new();
            self.0.config()?.entries(None)?.for_each(|entry| {
                if entry.has_value() {
                    settings.push((lossy(entry.name_bytes()), lossy(entry.value_bytes())));
                }
            })?;
            Ok(Config(settings))
        };
        read().map_err(|error| self.unreadable(&error))
    }

    fn is_shallow(&self) -> Option<bool> {
        // libgit2 looks for the list in a worktree's own git directory, where it never is.
        let boundary = self.0.commondir().join("shallow").metadata();
        Some(boundary.is_ok_and(|file| file.len() > 0))
    }

    fn count(&self, base: Name<'_>, head: Name<'_>) -> Option<Drift> {
        let (base, head) = (self.commit(base)?, self.commit(head)?);
        let (ahead, behind) = self.0.graph_ahead_behind(head, base).ok()?;
        Some(Drift { ahead: ahead.try_into().ok()?, behind: behind.try_into().ok()? })
    }
}

impl Library {
    fn commit(&self, name: Name<'_>) -> Option<Oid> {
        let id = match name {
            Name::Ref(name) => self.0.refname_to_id(name),
            Name::Id(id) => Oid::from_str(id),
        };
        let object = self.0.find_object(id.ok()?, None).ok()?;
        Some(object.peel_to_commit().ok()?.id())
    }

    fn unreadable(&self, error: &git2::Error) -> Error {
        Error::unreadable(self.0.path(), error.message())
    }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
