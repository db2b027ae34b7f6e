//! Answers from the `git` program, for repositories that libgit2 cannot open.

use std::path::{Path, PathBuf};

use drover_exec::{Git, GitError};

use crate::config::Config;
use crate::error::Error;
use crate::name::Name;
use crate::reader::{Drift, Layout, Reader};

pub(crate) struct Program(Git);

impl Reader for Program {
    fn layout(&self) -> Result<Option<Layout>, Error> {
        if self.line(&["rev-parse", "--is-inside-work-tree"])?.as_deref() != Some("true") {
            return Ok(None);
        }
        Ok(Some(Layout {
            root: self.path("--show-toplevel")?,
            git_dir: self.path("--git-dir")?,
            common_dir: self.path("--git-common-dir")?,
        }))
    }

    fn head_ref(&self) -> Result<Option<String>, Error> {
        self.line(&["symbolic-ref", "--quiet", "HEAD"])
    }

    fn config(&self) -> Result<Config, Error> {
        let listing = self.line(&["config", "--list", "--null"])?;
        let listing = listing.unwrap_or_default();
        let settings = listing
            .split('\0')
            .filter_map(|entry| entry.split_once('\n'))
            .map(|(key, value)| (key.to_owned(), value.to_owned()));
        Ok(Config(settings.collect()))
    }

    fn is_shallow(&self) -> Option<bool> {
        let answer = self.line(&["rev-parse", "--is-shallow-repository"]);
        answer.ok()??.parse().ok()
    }

    fn count(&self, base: Name<'_>, head: Name<'_>) -> Option<Drift> {
        let range = format!("{}...{}", self.commit(head)?, self.commit(base)?);
        let counts = self.line(&["rev-list", "--left-right", "--count", &range, "--"]);
        let counts = counts.ok()??;
        let (ahead, behind) = counts.split_once('\t')?;
        Some(Drift { ahead: ahead.parse().ok()?, behind: behind.parse().ok()? })
    }
}

impl Program {
    pub(crate) fn new(folder: &Path) -> Self {
        // Git before 2.45 ignores the first, but cannot fetch with no protocol allowed.
        let offline = [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")];
        Self(Git::new(folder).without_tokens().adjusted(move |git| _ = git.envs(offline)))
    }

    fn commit(&self, name: Name<'_>) -> Option<String> {
        match name {
            Name::Ref(name) => {
                // Given a missing ref, rev-parse would go on to try other spellings of it.
                self.line(&["show-ref", "--verify", "--quiet", name]).ok()??;
                self.0.commit(name)
            }
            // An id of the other hash's length would be taken for a prefix or a branch.
            Name::Id(id) => self.0.commit(id).filter(|commit| commit.len() == id.len()),
        }
    }

    fn path(&self, option: &str) -> Result<PathBuf, Error> {
        let printed = self.0.call(&["rev-parse", option]).path();
        Ok(self.0.folder().join(printed.map_err(|error| self.unreadable(&error))?))
    }

    /// What git printed; `None` for exit code 1, which is its "no".
    fn line(&self, arguments: &[&str]) -> Result<Option<String>, Error> {
        match self.0.call(arguments).text() {
            Err(GitError::Failed { code: Some(1), .. }) => Ok(None),
            printed => printed.map(Some).map_err(|error| self.unreadable(&error)),
        }
    }

    fn unreadable(&self, error: &GitError) -> Error {
        Error::unreadable(self.0.folder(), &error.to_string())
    }
}
