//! Which folders and files this machine's processes are using.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use drover_exec::Exec;

use super::report::{Keep, Reason};

const LSOF_TIMEOUT: Duration = Duration::from_secs(30);

/// Why `worktree` stays, if a process that we may see has its current folder or an open file there.
pub(super) fn working_in(worktree: &Path) -> Option<Keep> {
    let (id, _) = in_use(worktree).into_iter().find(|(_, it)| it.starts_with(worktree))?;
    let name = fs::read_to_string(format!("/proc/{id}/comm"));
    let name = name.map(|name| format!(" ({})", name.trim_end())).unwrap_or_default();
    Some(Keep::new(Reason::InUse, format!("process {id}{name} is working in it; end that first")))
}

fn in_use(worktree: &Path) -> Vec<(u32, PathBuf)> {
    let Ok(processes) = fs::read_dir("/proc") else {
        return from_lsof(worktree).unwrap_or_default();
    };
    let mut used = Vec::new();
    for process in processes.flatten() {
        let Ok(id) = process.file_name().to_string_lossy().parse::<u32>() else { continue };
        let folder = process.path();
        used.extend(fs::read_link(folder.join("cwd")).ok().map(|path| (id, path)));
        let open = fs::read_dir(folder.join("fd")).into_iter().flatten().flatten();
        let links = open.map(|it| it.path()).chain([folder.join("exe")]);
        let files = links.filter_map(|link| fs::read_link(link).ok());
        used.extend(files.filter(|path| is_held(id, path, worktree)).map(|path| (id, path)));
    }
    used
}

/// An editor's watcher holds folders open, and loses nothing when they go. Nor do we.
fn is_held(id: u32, file: &Path, worktree: &Path) -> bool {
    id != std::process::id() && file.starts_with(worktree) && file.is_file()
}

/// macOS has no `/proc`. Each process is a line `p<id>`, then `f<use>` and `n<path>` for each file.
fn from_lsof(worktree: &Path) -> Option<Vec<(u32, PathBuf)>> {
    let mut lsof = Command::new("lsof");
    let output = Exec::new(lsof.args(["-w", "-n", "-P", "-Fpfn"]), LSOF_TIMEOUT).run().ok()?;
    let (mut used, mut id, mut is_folder) = (Vec::new(), 0, false);
    for line in output.stdout.text().lines() {
        match line.split_at_checked(1) {
            Some(("p", number)) => id = number.parse().ok()?,
            Some(("f", usage)) => is_folder = usage == "cwd",
            Some(("n", path)) if is_folder || is_held(id, Path::new(path), worktree) => {
                used.push((id, PathBuf::from(path)));
            }
            _ => {}
        }
    }
    Some(used)
}
