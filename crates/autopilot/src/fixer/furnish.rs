//! Gives a fixer's repository what the user's clone has, but for the ways to a forge.

use std::io;
use std::path::Path;
use std::{fs, os::unix::ffi::OsStrExt};

use drover_worktree::{Git, GitError};

/// The settings that hold credentials or addresses, or describe the clone's own layout.
const LEFT_OUT: [&str; 17] = [
    "branch.",
    "core.askpass",
    "core.bare",
    "core.fsmonitor",
    "core.repositoryformatversion",
    "core.sparse",
    "core.sshcommand",
    "core.worktree",
    "credential.",
    "extensions.",
    "http.",
    "include",
    "lfs.",
    "remote.",
    "sendemail.",
    "submodule.",
    "url.",
];

/// Makes the repository that `git` runs in, at `folder`.
pub(super) fn furnish(clone: &Git, remote: &str, git: &Git, folder: &Path) -> io::Result<()> {
    let common = clone.common_folder().map_err(io::Error::other)?;
    let refs = configure(clone, remote, git, &common).map_err(io::Error::other)?;
    let line =
        |start: &str, path: &Path| [start.as_bytes(), path.as_os_str().as_bytes(), b"\n"].concat();
    fs::write(git.folder().join(".git"), line("gitdir: ", folder))?;
    fs::write(folder.join("objects/info/alternates"), line("", &common.join("objects")))?;
    fs::write(folder.join("packed-refs"), refs)?;
    for name in ["shallow", "info", "hooks"] {
        copy(&common.join(name), &folder.join(name))?;
    }
    Ok(())
}

/// Gives the tags and remote branches as git packs them, since builds and hooks look at those.
fn configure(clone: &Git, remote: &str, git: &Git, common: &Path) -> Result<Vec<u8>, GitError> {
    let format = clone.call(&["rev-parse", "--show-object-format"]).text()?;
    let init = git.call(&["init", "--template=", &format!("--object-format={format}")]);
    init.env("GIT_DEFAULT_REF_FORMAT", "files").text()?;

    // A setting of the user's own file may apply to their clone alone, by its folder or its remote.
    let list = |git: &Git| git.call(&["config", "--list", "-z"]).names();
    let present = list(git)?;
    let set = |key: &str, value: &str| git.call(&["config", "--add", "--", key, value]).text();
    let wanted = list(clone)?;
    let pairs = || wanted.iter().map(|it| (it, it.split_once('\n').unwrap_or((it, "true"))));
    let differs = |key| pairs().any(|(it, (other, _))| other == key && !present.contains(it));
    for (_, (key, value)) in pairs().filter(|(_, (key, _))| differs(*key)) {
        if !LEFT_OUT.iter().any(|start| key.starts_with(start)) {
            set(key, value)?;
        }
    }
    let address = clone.call(&["remote", "get-url", "--", remote]).text()?;
    set(&format!("remote.{remote}.url"), &without_password(&address))?;
    set(&format!("remote.{remote}.fetch"), &format!("+refs/heads/*:refs/remotes/{remote}/*"))?;
    if common.join("lfs").exists() {
        set("lfs.storage", &common.join("lfs").to_string_lossy())?;
        set("lfs.skipDownloadErrors", "true")?;
    }
    let refs = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags", "refs/remotes"];
    let refs = clone.call(&refs).bytes()?;
    Ok(if refs.is_empty() { refs } else { [&refs[..], b"\n"].concat() })
}

fn without_password(address: &str) -> String {
    match address.split_once("://").zip(address.rsplit_once('@')) {
        Some(((scheme, _), (_, place))) if scheme.starts_with("http") => {
            format!("{scheme}://{place}")
        }
        _ => address.to_owned(),
    }
}

/// Links are followed, so that no write to the copy reaches the original.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        fs::copy(from, to)?;
    } else if from.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}
