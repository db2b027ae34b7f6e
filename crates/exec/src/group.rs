//! A child that leads its own process group.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::output::Captured;
use crate::pipes::Pipes;
use crate::signals::{GRACE, leaders};
use crate::tether::Tether;

const FIRST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Group {
    leader: Child,
    reaped: bool,
    is_tethered: bool,
}

impl Group {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        // Locked first, so that no signal falls between the start and the record of it.
        let mut leaders = leaders();
        let leader = command.process_group(0).spawn()?;
        leaders.push(Pid::from_child(&leader));
        Ok(Self { leader, reaped: false, is_tethered: false })
    }

    pub(crate) fn tether(&mut self) -> Option<Tether> {
        self.is_tethered = true;
        Tether::join(&self.leader)
    }

    /// Gives the status, unless time ran out, and the two streams.
    pub(crate) fn supervise(
        mut self,
        input: &[u8],
        timeout: Duration,
        output_limit: usize,
    ) -> io::Result<(Option<ExitStatus>, [Captured; 2])> {
        let mut pipes = Pipes::take(&mut self.leader, input, output_limit)?;
        // Only the leader is awaited: a daemon that it leaves behind may hold the pipes for ever.
        let status = if self.serve(&mut pipes, timeout, |_| true)? {
            if self.is_tethered {
                self.signal(Signal::KILL);
            }
            Some(self.reap()?)
        } else {
            self.signal(Signal::TERM);
            // A process that was suspended for touching the terminal must run to see the TERM.
            self.signal(Signal::CONT);
            self.serve(&mut pipes, GRACE, Pipes::outputs_closed)?;
            None
        };
        Ok((status, pipes.finish()))
    }

    /// Serves the pipes until the leader has exited and `settled` holds; false if time ran out.
    fn serve<'a>(
        &self,
        pipes: &mut Pipes<'a>,
        timeout: Duration,
        settled: fn(&Pipes<'a>) -> bool,
    ) -> io::Result<bool> {
        let started = Instant::now();
        let mut pause_when_closed = FIRST_PAUSE;
        loop {
            // Asked first, so that the transfer includes all that the leader wrote.
            let exited = self.leader_exited()?;
            pipes.transfer()?;
            if exited && settled(pipes) {
                return Ok(true);
            }
            let Some(left) = timeout.checked_sub(started.elapsed()) else {
                return Ok(false);
            };
            let mut pause = LONGEST_PAUSE;
            if pipes.outputs_closed() {
                // The exit is probably a moment away, and no pipe will announce it.
                pause = pause_when_closed;
                pause_when_closed = (pause * 2).min(LONGEST_PAUSE);
            }
            pipes.wait(pause.min(left))?;
        }
    }

    /// Leaves the leader unreaped, so that the group's id cannot pass to a stranger.
    fn leader_exited(&self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.leader)), options)?.is_some())
    }

    fn reap(&mut self) -> io::Result<ExitStatus> {
        // This never returns once a signal is ending the process.
        leaders().retain(|leader| *leader != Pid::from_child(&self.leader));
        self.reaped = true;
        self.leader.wait()
    }

    fn signal(&self, signal: Signal) {
        // This fails only when no process is left that we may signal.
        let _ = kill_process_group(Pid::from_child(&self.leader), signal);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.reaped {
            let mut leaders = leaders();
            self.signal(Signal::KILL);
            leaders.retain(|leader| *leader != Pid::from_child(&self.leader));
            drop(leaders);
            // The leader may have moved to another group.
            if self.leader.kill().is_ok() {
                let _ = self.reap();
            }
        }
    }
}
