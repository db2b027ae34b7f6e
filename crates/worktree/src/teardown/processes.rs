//! Which folders this machine's processes are working in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use drover_exec::Exec;

use super::report::{Keep, Reason};

const LSOF_TIMEOUT: Duration = Duration::from_secs(30);

/// Why `worktree` stays, if a process that we may see has its current folder there.
pub(super) fn working_in(worktree: &Path) -> Option<Keep> {
    let (id, _) = current_folders().into_iter().find(|(_, it)| it.starts_with(worktree))?;
    let name = fs::read_to_string(format!("/proc/{id}/comm"));
    let name = name.map(|name| format!(" ({})", name.trim_end())).unwrap_or_default();
    Some(Keep::new(Reason::InUse, format!("process {id}{name} is working in it; end that first")))
}

fn current_folders() -> Vec<(u32, PathBuf)> {
    let Ok(processes) = fs::read_dir("/proc") else { return from_lsof().unwrap_or_default() };
    let folder_of = |process: fs::DirEntry| {
        let id = process.file_name().to_str()?.parse().ok()?;
        Some((id, fs::read_link(process.path().join("cwd")).ok()?))
    };
    processes.flatten().filter_map(folder_of).collect()
}

/// macOS has no `/proc`. Each process is a line `p<id>`, and a later line `n<folder>`.
fn from_lsof() -> Option<Vec<(u32, PathBuf)>> {
    let mut lsof = Command::new("lsof");
    let output = Exec::new(lsof.args(["-w", "-d", "cwd", "-Fpn"]), LSOF_TIMEOUT).run().ok()?;
    let folder_of = |record: &str| {
        let id = record.lines().next()?.trim_start_matches('p').parse().ok()?;
        Some((id, record.lines().find_map(|line| line.strip_prefix('n'))?.into()))
    };
    Some(output.stdout.text().split("\np").filter_map(folder_of).collect())
}
