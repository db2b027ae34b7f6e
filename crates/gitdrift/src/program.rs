//! Answers from the `git` program, for repositories that libgit2 cannot open.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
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
        let peel = |name| {
            let commit = format!("{name}^{{commit}}");
            self.line(&["rev-parse", "--verify", "--quiet", &commit]).ok()?
        };
        match name {
            Name::Ref(name) => {
                // Given a missing ref, rev-parse would go on to try other spellings of it.
                self.line(&["show-ref", "--verify", "--quiet", name]).ok()??;
                peel(name)
            }
            // An id of the other hash's length would be taken for a prefix or a branch.
            Name::Id(id) => peel(id).filter(|commit| commit.len() == id.len()),
        }
    }

    fn path(&self, option: &str) -> Result<PathBuf, Error> {
        let printed = self.run(&["rev-parse", option])?.unwrap_or_default();
        Ok(self.0.folder().join(OsString::from_vec(printed)))
    }

    fn line(&self, arguments: &[&str]) -> Result<Option<String>, Error> {
        let printed = self.run(arguments)?;
        Ok(printed.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// What git printed, less the final newline; `None` for exit code 1, which is its "no".
    fn run(&self, arguments: &[&str]) -> Result<Option<Vec<u8>>, Error> {
        match self.0.call(arguments).bytes() {
            Ok(printed) => Ok(Some(printed)),
            Err(GitError::Failed { code: Some(1), .. }) => Ok(None),
            Err(error) => Err(Error::unreadable(self.0.folder(), &error.to_string())),
        }
    }
}
