//! Keeps what other people's code does to a clone's hooks and settings from running with a token.
//!
//! A [`Seal`] is set before such code runs, and lifted afterwards, which undoes any change. While
//! it stands, and after a kill has left it standing, a [`guarded`] git refuses to run with a token
//! in a clone that has changed.

mod surface;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use drover_exec::{Git, GitError};
use drover_store::{Locked, StoreError, Versioned};
use serde::{Deserialize, Serialize};
use surface::{Content, Place, Surface, digest, entries};

const SEALS: &str = "drover-seals";
const UNDONE: &str = "drover-undone";

/// A clone's hooks and settings, as they were at one moment.
pub struct Seal {
    git: Git,
    common: PathBuf,
    settings: Surface,
    hooks: Surface,
    /// Held for as long as this process lives, which tells a seal that stands from one left behind.
    file: Locked,
    earlier_undoings: BTreeSet<PathBuf>,
}

/// The clone changed under a seal, or could not be sealed.
#[derive(Debug, thiserror::Error)]
pub enum SealError {
    /// It has been put back as it was.
    #[error("the clone's git hooks or settings were changed during the round, and have been put back; see what was undone in {}", .0.display())]
    Undone(PathBuf),
    /// It is still changed.
    #[error("{} changed while a fixer was at work, so git is not run with a token; undo what you did not change yourself, then delete {}", .changed.join(", "), .seal.display())]
    Broken {
        /// The first few of the hooks and settings.
        changed: Vec<String>,
        /// The seal's file.
        seal: PathBuf,
    },
    /// A hook or setting could not be put back.
    #[error(
        "the clone's git hooks or settings were changed during the round, and cannot be put back: {0}"
    )]
    Stuck(#[from] io::Error),
    /// The clone could not be read.
    #[error(transparent)]
    Git(#[from] GitError),
    /// The seal could not be written or read.
    #[error(transparent)]
    Store(#[from] StoreError),
}

#[derive(Serialize, Deserialize)]
struct Digests {
    digests: BTreeSet<String>,
}

impl Versioned for Digests {
    const VERSION: u64 = 1;
}

/// The same git, which first checks every seal of its clone whenever it is to run with a token.
pub fn guarded(git: &Git) -> Git {
    let plain = git.without_tokens();
    let Ok(common) = plain.common_folder() else { return git.clone() };
    git.checked_by(move || {
        check(&plain, &common).map_err(|error| GitError::NotRun { reason: error.to_string() })
    })
}

fn check(git: &Git, common: &Path) -> Result<(), SealError> {
    for seal in entries(&common.join(SEALS)).filter(|it| it.extension() == Some("json".as_ref())) {
        // Its owner may have lifted it by now.
        let Ok(bytes) = fs::read(&seal) else { continue };
        let known =
            serde_json::from_slice(&bytes).map_or(BTreeSet::new(), |it: Digests| it.digests);
        let git = &at_the_top(git)?;
        let now = [surface::settings(git, common)?, surface::hooks(git)?];
        let changed = now.iter().flatten().filter(|entry| !known.contains(&digest(*entry)));
        let changed = changed.filter(|(place, _)| !place.is_committed(git, common));
        let changed: Vec<_> = changed.take(5).map(|(place, _)| place.to_string()).collect();
        if !changed.is_empty() {
            return Err(SealError::Broken { changed, seal });
        }
        if let Ok(left_behind) = Locked::acquire(seal, Duration::ZERO) {
            _ = fs::remove_file(left_behind.path());
        }
    }
    Ok(())
}

/// Git in the main checkout, so that every caller reads the same paths.
fn at_the_top(git: &Git) -> Result<Git, GitError> {
    let listed = git.call(&["worktree", "list", "--porcelain", "-z"]).names()?;
    let top = listed.first().and_then(|line| line.strip_prefix("worktree "));
    Ok(top.map_or_else(|| git.clone(), |top| git.at(top.as_ref())))
}

impl Seal {
    /// Seals the clone. Seals of different names may stand at once.
    pub fn set(git: &Git, name: &str) -> Result<Self, SealError> {
        let git = at_the_top(&git.without_tokens())?;
        let common = git.common_folder()?;
        let (settings, hooks) = (surface::settings(&git, &common)?, surface::hooks(&git)?);
        // Checked after the reading, so that another round's change is not taken for the user's.
        check(&git, &common)?;
        let file = common.join(SEALS).join(format!("{name}.json"));
        let file = Locked::acquire(file, Duration::from_secs(5))?;
        file.write(&Digests { digests: settings.iter().chain(&hooks).map(digest).collect() })?;
        let earlier_undoings = entries(&common.join(UNDONE)).collect();
        Ok(Self { git, common, settings, hooks, file, earlier_undoings })
    }

    /// Puts back whatever has changed, and keeps a copy of the change. Nobody can tell whose it
    /// was, so it is an error for every seal that stood at the time.
    pub fn lift(self) -> Result<(), SealError> {
        let undone = self.common.join(UNDONE);
        let _turn = Locked::acquire(&undone, Duration::from_secs(60))?;
        // The settings say where the hooks are.
        self.restore(&self.settings, &surface::settings(&self.git, &self.common)?)?;
        self.restore(&self.hooks, &surface::hooks(&self.git)?)?;
        _ = fs::remove_file(self.file.path());
        match entries(&undone).all(|copy| self.earlier_undoings.contains(&copy)) {
            true => Ok(()),
            false => Err(SealError::Undone(undone)),
        }
    }

    fn restore(&self, before: &Surface, now: &Surface) -> io::Result<()> {
        let places: BTreeSet<_> = before.keys().chain(now.keys()).collect();
        for place in places.into_iter().filter(|place| before.get(place) != now.get(place)) {
            if !place.is_committed(&self.git, &self.common) {
                self.keep_copy(place, now.get(place))?;
                place.put(&self.git, before.get(place))?;
            }
        }
        Ok(())
    }

    fn keep_copy(&self, place: &Place, content: Option<&Content>) -> io::Result<()> {
        let bytes = match content {
            Some(Content::File { bytes, .. }) => bytes.clone(),
            Some(Content::Values(values)) => values.join("\n").into_bytes(),
            None => b"(removed)".to_vec(),
        };
        let folder = self.common.join(UNDONE);
        fs::create_dir_all(&folder)?;
        let (_, copy) =
            tempfile::Builder::new().prefix("").suffix(".txt").tempfile_in(folder)?.keep()?;
        fs::write(copy, [format!("{place}\n\n").into_bytes(), bytes].concat())
    }
}
