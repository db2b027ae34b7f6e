//! Answers from the `git` program, for repositories that libgit2 cannot open.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use drover_exec::Exec;

use crate::config::Config;
use crate::name::Name;
use crate::reader::{Layout, Reader};
use crate::{Drift, Error};

const TIMEOUT: Duration = Duration::from_secs(20);

/// Git sets these for hooks and aliases, and they would outrank the folder that we were given.
const LOCATION_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY"];

pub(crate) struct Program(pub(crate) PathBuf);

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
        Ok(self.0.join(OsString::from_vec(printed)))
    }

    fn line(&self, arguments: &[&str]) -> Result<Option<String>, Error> {
        let printed = self.run(arguments)?;
        Ok(printed.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// What git printed, less the final newline; `None` for exit code 1, which is its "no".
    fn run(&self, arguments: &[&str]) -> Result<Option<Vec<u8>>, Error> {
        let output = Exec::new(git(&self.0).args(arguments), TIMEOUT).run();
        let output = output.map_err(|error| Error::unreadable(&self.0, &error.to_string()))?;
        match output.status.code() {
            Some(0) if !output.stdout.truncated => {
                let mut printed = output.stdout.bytes;
                printed.pop_if(|last| *last == b'\n');
                Ok(Some(printed))
            }
            Some(1) => Ok(None),
            _ => Err(Error::unreadable(&self.0, &output.stderr.text())),
        }
    }
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder)
        // libgit2 does not apply replacements, and neither does a forge.
        .env("GIT_NO_REPLACE_OBJECTS", "1")
        .env("GIT_NO_LAZY_FETCH", "1")
        // Git before 2.45 ignores the line above, but cannot fetch with no protocol allowed.
        .env("GIT_ALLOW_PROTOCOL", "");
    for variable in LOCATION_VARIABLES {
        git.env_remove(variable);
    }
    git
}
