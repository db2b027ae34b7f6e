//! Where state is kept: `.sdlc/` of the main checkout, with a folder for each other repository.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use drover_facts::SystemClock;
use drover_locate::{Repo, RepoClient};
use drover_respond::Responder;
use drover_store::{Locked, Stored, Versioned, create_ignored_folder};
use serde::{Deserialize, Serialize};

use crate::client::Client;
use crate::error::Error;
use crate::recorder::top_folder;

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

impl Client {
    /// The folder for a repository's state. A mock run has no repository.
    pub(crate) fn state_folder(&self, repo: Option<&Repo>) -> Result<PathBuf, Error> {
        let top = top_folder(&self.locator);
        create_ignored_folder(&top)?;
        let Some(repo) = repo else { return Ok(top) };
        let name = repo.to_string().to_lowercase();
        let is_own = match self.locator.remotes().ok().and_then(<[_]>::first) {
            Some(remote) if self.locator.hosts()?.kind(&remote.base.host).is_some() => {
                remote.base == *repo
            }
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
        match flag
            .map(Path::to_owned)
            .or_else(|| self.locator.environment.path("PR_CHECK_CURSOR_DIR"))
        {
            Some(folder) => Ok(folder),
            None => Ok(self.state_folder(repo)?.join("pr-cursors")),
        }
    }

    /// A responder that records its posts in `cursor_dir`, or else where `pr-classify` looks.
    pub(crate) fn responder<'a>(
        &'a self,
        origin: &'a RepoClient,
        cursor_dir: Option<&Path>,
    ) -> Result<Responder<'a>, Error> {
        let cursors = self.cursor_folder(cursor_dir, Some(&origin.repo))?;
        Ok(Responder::new(&*origin.forge, &SystemClock, cursors).on_warning(&*self.warn))
    }

    /// Shared with this checkout's worktrees, and with the user's other clones on this machine.
    pub(crate) fn lock_folders(&self, repo: &Repo, kind: &str) -> Result<Vec<PathBuf>, Error> {
        let in_checkout = self.state_folder(Some(repo))?;
        let on_machine =
            self.private_temp_folder().map(|it| it.join(repo.to_string().to_lowercase()));
        Ok(on_machine.into_iter().chain([in_checkout]).map(|folder| folder.join(kind)).collect())
    }

    /// `None` if somebody else has taken the name.
    fn private_temp_folder(&self) -> Option<PathBuf> {
        let user = rustix::process::getuid().as_raw();
        let folder =
            Path::new(self.variable("TMPDIR").unwrap_or("/tmp")).join(format!("drover-{user}"));
        let _ = DirBuilder::new().mode(0o700).create(&folder);
        let found = folder.symlink_metadata().ok()?;
        (found.is_dir() && found.uid() == user).then_some(folder)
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
