//! Ends a child's group when this process is killed, and so cannot end it.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Only our death closes its input. It signals its own group, so no reused id can mislead it.
const WATCH: &str = "read line; trap '' TERM; kill -TERM 0; sleep 2; kill -KILL 0";

/// A member of the group that waits for this process to go.
pub(crate) struct Tether(Child);

impl Tether {
    /// `None` where there is no shell. The group then has only its deadline.
    pub(crate) fn join(leader: &Child) -> Option<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCH]).env_clear().current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.process_group(leader.id().try_into().ok()?).spawn().ok().map(Self)
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        // Killed before its input closes, it signals nobody.
        if self.0.kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}
