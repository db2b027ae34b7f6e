//! The hooks and settings by which a clone decides what git runs, and where it sends a password.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use drover_exec::{Git, GitError};
use sha2::{Digest, Sha256};

/// The sections that can name a program, a file of more settings, or an address.
const WATCHED: &str = "alias core credential diff extensions filter gc gpg hook http include \
    includeif init lfs merge pager protocol remote sequence ssh trace2 trailer uploadpack url";
/// Everyday commands write these, and none can run anything.
const HARMLESS: &str = "access fetch gh-resolved locksverify repositoryformatversion \
    sparsecheckout sparsecheckoutcone";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Setting { file: PathBuf, key: String },
    Hook(PathBuf),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Content {
    Values(Vec<String>),
    /// For a link, the bytes are those of the file that it leads to.
    File {
        bytes: Vec<u8>,
        mode: u32,
        link: Option<PathBuf>,
    },
}

pub(super) type Surface = BTreeMap<Place, Content>;

pub(super) fn settings(git: &Git, common: &Path) -> Result<Surface, GitError> {
    let list = || git.call(&["config", "--list", "--show-origin", "--includes", "-z"]);
    let mut listings = vec![list().names()?];
    let own = entries(&common.join("worktrees")).map(|folder| folder.join("config.worktree"));
    for file in own.filter(|file| file.is_file()) {
        listings.push(list().args(["--file"]).args([file]).names()?);
    }
    let mut surface = Surface::new();
    for listing in listings {
        let mut found = BTreeMap::<_, Vec<_>>::new();
        for [origin, setting] in listing.as_chunks().0 {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            if let Some(file) = origin.strip_prefix("file:").filter(|_| is_watched(key)) {
                let place = Place::Setting { file: git.folder().join(file), key: key.to_owned() };
                found.entry(place).or_default().push(value.to_owned());
            }
        }
        surface.extend(found.into_iter().map(|(place, values)| (place, Content::Values(values))));
    }
    Ok(surface)
}

fn is_watched(key: &str) -> bool {
    let has = |words: &str, part: Option<&str>| words.split(' ').any(|word| Some(word) == part);
    has(WATCHED, key.split('.').next()) && !has(HARMLESS, key.rsplit('.').next())
}

pub(super) fn hooks(git: &Git) -> Result<Surface, GitError> {
    // Asked for an absolute path, git would hide a folder that has become a link.
    let folder = git.folder().join(git.call(&["rev-parse", "--git-path", "hooks"]).path()?);
    // Husky's hooks are stubs, which run their namesakes one folder up.
    let above = folder.parent().filter(|_| folder.ends_with("_")).into_iter().flat_map(entries);
    let within = entries(&folder).flat_map(|path| entries(&path).chain([path]));
    let read = |path: PathBuf| {
        let found = path.metadata().ok().filter(fs::Metadata::is_file)?;
        let (bytes, link) = (fs::read(&path).unwrap_or_default(), fs::read_link(&path).ok());
        Some((Place::Hook(path), Content::File { bytes, mode: found.permissions().mode(), link }))
    };
    Ok(within.chain(above).filter_map(read).collect())
}

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A setting may hold a password, so only this is stored.
pub(super) fn digest((place, content): (&Place, &Content)) -> String {
    format!("{:x}", Sha256::digest(format!("{place:?}{content:?}")))
}

impl Place {
    /// Whether it is a hook in the working tree that is just as the checked-out commit has it,
    /// as after a pull.
    pub(super) fn is_committed(&self, git: &Git, common: &Path) -> bool {
        let Self::Hook(path) = self else { return false };
        let status = ["-c", "core.fsmonitor=false", "status", "--porcelain", "--ignored", "-uall"];
        let status = git.call(&status).args(["--"]).args([path]);
        let is_outside =
            path.canonicalize().is_ok_and(|real| real == *path && !real.starts_with(common));
        is_outside && status.text().is_ok_and(|changes| changes.is_empty())
    }

    /// Makes it hold `content`, or nothing.
    pub(super) fn put(&self, git: &Git, content: Option<&Content>) -> io::Result<()> {
        match (self, content) {
            (Self::Setting { file, key }, _) => {
                let edit =
                    |verb| git.call(&["config", "--file"]).args([file]).args([verb, "--", key]);
                // Git's code for a key that is not there.
                edit("--unset-all").also_passing(5).text().map_err(io::Error::other)?;
                let Some(Content::Values(values)) = content else { return Ok(()) };
                let add = |value| edit("--add").args([value]).text().map(drop);
                values.iter().try_for_each(add).map_err(io::Error::other)
            }
            (Self::Hook(path), Some(Content::File { bytes, mode, link })) => {
                _ = fs::remove_file(path);
                path.parent().map(fs::create_dir_all).transpose()?;
                link.as_ref().map(|target| symlink(target, path)).transpose()?;
                fs::write(path, bytes)?;
                fs::set_permissions(path, fs::Permissions::from_mode(*mode))
            }
            (Self::Hook(path), _) => fs::remove_file(path),
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Hook(path) => write!(formatter, "{}", path.display()),
            Self::Setting { file, key } => {
                // The middle of a key may be an address with a password.
                let parts: Vec<_> = key.split('.').collect();
                match parts[..] {
                    [section, _, .., name] => write!(formatter, "{section}.*.{name}")?,
                    _ => formatter.write_str(key)?,
                }
                write!(formatter, " in {}", file.display())
            }
        }
    }
}
