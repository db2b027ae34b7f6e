//! Measures a running `pr-watch`, tick by tick.

use std::fs;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use drover_fake_github::{Request, When, World};

use super::rig::{Cost, Rig};

const LONGEST_TICK: Duration = Duration::from_secs(60);

/// A `pr-watch` of every open pull request. It is ended when this is dropped.
pub(super) struct Watcher<'a> {
    rig: &'a Rig<'a>,
    child: Child,
    starts: Receiver<Instant>,
}

impl<'a> Watcher<'a> {
    /// Starts one and lets its first tick, which reads everything, go by. `each_tick` is given the
    /// number of each tick as it starts.
    pub(super) fn start(rig: &'a Rig<'a>, each_tick: fn(&mut World, usize)) -> Result<Self> {
        let ((sender, starts), mut tick) = (mpsc::channel(), 0);
        rig.github.before(When::matching(starts_a_tick).always(), move |world| {
            each_tick(world, tick);
            tick += 1;
            _ = sender.send(Instant::now());
        });
        let watcher = Self { rig, child: rig.watcher().spawn()?, starts };
        watcher.next_start()?;
        Ok(watcher)
    }

    /// The mean cost of the next `ticks` ticks, and the peak memory since the process began.
    pub(super) fn measure(&self, ticks: u32) -> Result<Cost> {
        let first = self.next_start()?;
        self.rig.github.clear_log();
        let mut last = first;
        for _ in 0..ticks {
            last = self.next_start()?;
        }
        // The log may run past the last tick's start, or begin within the first.
        let log = self.rig.github.requests();
        let starts: Vec<usize> = (0..log.len()).filter(|at| starts_a_tick(&log[*at])).collect();
        let (from, to) = starts.first().zip(starts.last()).context("no tick was logged")?;
        let (whole, count) = (&log[*from..*to], (starts.len() - 1).max(1));
        Ok(Cost {
            time: (last - first) / ticks,
            cpu: None,
            requests: whole.len().div_ceil(count),
            points: whole.iter().map(|request| request.points).sum::<u64>().div_ceil(count as u64),
            peak_kib: Some(self.peak_kib()?),
        })
    }

    fn next_start(&self) -> Result<Instant> {
        self.starts.recv_timeout(LONGEST_TICK).context("pr-watch has stopped ticking")
    }

    fn peak_kib(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        Ok(peak.context("pr-watch has ended")?.trim_end_matches("kB").trim().parse()?)
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn starts_a_tick(request: &Request) -> bool {
    request.operation.as_deref() == Some("Probe") && request.body.contains(r#""after":null"#)
}
