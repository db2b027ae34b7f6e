//! Where state is kept: `.sdlc/` of the main checkout, with a folder for each other repository.

use std::path::{Path, PathBuf};
use std::time::Duration;

use drover_store::{Locked, Stored, Versioned, create_ignored_folder};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::error::Error;
use crate::locate::Repo;

const CLAIM_PATIENCE: Duration = Duration::from_secs(10);

/// The repository whose state lies at the top of `.sdlc/`.
#[derive(Serialize, Deserialize)]
struct Claim {
    repository: String,
}

impl Versioned for Claim {
    const VERSION: u64 = 1;
    const KEEPS_LATER_KEYS: bool = true;
}

impl Context {
    /// The folder for a repository's state. A mock run has no repository.
    pub(crate) fn state_folder(&self, repo: Option<&Repo>) -> Result<PathBuf, Error> {
        let root = self.environment.path("PR_CHECK_PROJECT_ROOT");
        let top = root.as_deref().unwrap_or(self.main_root()).join(".sdlc");
        create_ignored_folder(&top)?;
        let Some(repo) = repo else { return Ok(top) };
        let name = repo.to_string().to_lowercase();
        let is_own = match self.remotes().ok().and_then(<[_]>::first) {
            Some(remote) if self.hosts()?.kind(&remote.base.host).is_some() => remote.base == *repo,
            _ => claim(&top, &name)?,
        };
        Ok(if is_own { top } else { top.join("repos").join(name) })
    }

    /// The folder of pr-check's cursors: `--cursor-dir`, else `PR_CHECK_CURSOR_DIR`, else the usual.
    pub(crate) fn cursor_folder(
        &self,
        flag: Option<&Path>,
        repo: Option<&Repo>,
    ) -> Result<PathBuf, Error> {
        match flag.map(Path::to_owned).or_else(|| self.environment.path("PR_CHECK_CURSOR_DIR")) {
            Some(folder) => Ok(folder),
            None => Ok(self.state_folder(repo)?.join("pr-cursors")),
        }
    }
}

/// Where no remote says whose folder this is, it goes to the first repository that uses it.
fn claim(top: &Path, repository: &str) -> Result<bool, Error> {
    let file = Locked::acquire(top.join("repository.json"), CLAIM_PATIENCE)?;
    if let Stored::Found(claim) = file.read::<Claim>()? {
        return Ok(claim.repository == repository);
    }
    file.write(&Claim { repository: repository.to_owned() })?;
    Ok(true)
}
