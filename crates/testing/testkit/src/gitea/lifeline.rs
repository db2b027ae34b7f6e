//! Ties a server and its folder to the life of this process.
//!
//! A static is never dropped and a killed process runs no code, so the cleaning is left to two
//! small shells. Each waits for a pipe to close, which the kernel does however its writer ends.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

const END_GROUP: &str = "read -r _; kill -s KILL 0";
/// Removes twice, because a git that the server started may still be writing the first time.
const REMOVE_FOLDER: &str = r#"read -r _; rm -rf -- "$0"; sleep 1; rm -rf -- "$0""#;

/// When this is dropped or the process ends, its commands are killed and its folder is removed.
#[derive(Debug)]
pub(super) struct Lifeline {
    group_leader: Child,
    _sweeper: Child,
}

impl Lifeline {
    pub(super) fn new(folder: &Path) -> Self {
        let mut group_leader = shell(END_GROUP)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("sh starts");
        let sweeper = shell(REMOVE_FOLDER)
            .arg(folder)
            .stdin(group_leader.stdout.take().expect("stdout is piped"))
            .stdout(Stdio::null())
            .spawn()
            .expect("sh starts");
        Self { group_leader, _sweeper: sweeper }
    }

    pub(super) fn attach(&self, command: &mut Command) {
        command.process_group(self.group_leader.id().cast_signed());
    }
}

/// Each shell has its own group, out of reach of a Ctrl-C meant for the tests.
fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]).stderr(Stdio::null()).process_group(0);
    command
}
