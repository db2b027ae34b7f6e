//! A child's three pipes, served together so that none can block another.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::process::Child;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};

use crate::output::Captured;

/// The most that a pipe holds on Linux, so one turn empties it but cannot be kept busy for ever.
const BYTES_PER_TURN: u64 = 1 << 20;

pub(crate) struct Pipes<'a> {
    stdin: Option<File>,
    unsent: &'a [u8],
    stdout: Capture,
    stderr: Capture,
}

struct Capture {
    pipe: Option<File>,
    tail: VecDeque<u8>,
    limit: usize,
    truncated: bool,
}

impl<'a> Pipes<'a> {
    pub(crate) fn take(child: &mut Child, input: &'a [u8], limit: usize) -> io::Result<Self> {
        Ok(Self {
            stdin: non_blocking(child.stdin.take())?,
            unsent: input,
            stdout: Capture::new(non_blocking(child.stdout.take())?, limit),
            stderr: Capture::new(non_blocking(child.stderr.take())?, limit),
        })
    }

    pub(crate) fn outputs_closed(&self) -> bool {
        self.stdout.pipe.is_none() && self.stderr.pipe.is_none()
    }

    /// Waits until a pipe is ready, or for `patience`.
    pub(crate) fn wait(&self, patience: Duration) -> io::Result<()> {
        let pipes = [
            (&self.stdin, PollFlags::OUT),
            (&self.stdout.pipe, PollFlags::IN),
            (&self.stderr.pipe, PollFlags::IN),
        ];
        let mut open: Vec<_> = pipes
            .into_iter()
            .filter_map(|(pipe, interest)| Some(PollFd::new(pipe.as_ref()?, interest)))
            .collect();
        let patience = Timespec::try_from(patience).map_err(io::Error::other)?;
        match poll(&mut open, Some(&patience)) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Moves whatever can be moved without waiting.
    pub(crate) fn transfer(&mut self) -> io::Result<()> {
        self.feed()?;
        self.stdout.drain()?;
        self.stderr.drain()
    }

    pub(crate) fn finish(self) -> [Captured; 2] {
        [self.stdout, self.stderr]
            .map(|it| Captured { bytes: it.tail.into(), truncated: it.truncated })
    }

    fn feed(&mut self) -> io::Result<()> {
        let Some(stdin) = &mut self.stdin else {
            return Ok(());
        };
        match stdin.write(self.unsent) {
            Ok(sent) => self.unsent = &self.unsent[sent..],
            Err(error) => match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::Interrupted => {}
                // A child is free not to read its input.
                ErrorKind::BrokenPipe => self.unsent = &[],
                _ => return Err(error),
            },
        }
        if self.unsent.is_empty() {
            self.stdin = None;
        }
        Ok(())
    }
}

impl Capture {
    fn new(pipe: Option<File>, limit: usize) -> Self {
        Self { pipe, tail: VecDeque::new(), limit, truncated: false }
    }

    fn drain(&mut self) -> io::Result<()> {
        let Some(pipe) = &self.pipe else {
            return Ok(());
        };
        let mut fresh = Vec::new();
        match pipe.take(BYTES_PER_TURN).read_to_end(&mut fresh) {
            Ok(read) if (read as u64) < BYTES_PER_TURN => self.pipe = None,
            Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
        self.tail.extend(fresh);
        let excess = self.tail.len().saturating_sub(self.limit);
        self.tail.drain(..excess);
        self.truncated |= excess > 0;
        Ok(())
    }
}

fn non_blocking(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Option<File>> {
    let Some(pipe) = pipe else { return Ok(None) };
    let pipe = File::from(pipe.into());
    ioctl_fionbio(&pipe, true)?;
    Ok(Some(pipe))
}
