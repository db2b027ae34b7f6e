//! Tells the report of a failed test from what passing tests print.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::rank::{self, Rank};

/// A report that nothing ends is taken to end after this many lines.
const LONGEST_REPORT: usize = 400;
/// How many lines of tests that have no verdict yet are remembered.
const MAX_WAITING: usize = 2000;
/// How many of them are recalled for one test.
const MAX_RECALLED: usize = 12;

/// A line's number and text.
pub(crate) type Kept = (u64, Rc<str>);

#[derive(Default)]
pub(crate) struct Reports {
    lines_left: usize,
    /// `go test -v` prints what a test found as it runs, and only later whether it failed.
    running: Option<Rc<str>>,
    waiting: VecDeque<(Rc<str>, Kept)>,
}

impl Reports {
    /// Ranks a line in the light of those before it. `text` is the line without its prefix.
    pub(crate) fn rank(&mut self, line: &Kept, text: &str) -> Option<Rank> {
        self.remember(line, text);
        let rank = rank::of(text);
        if rank::is_aside(text) {
            self.lines_left = 0;
            return None;
        }
        match rank {
            Some(Rank::Failure) => self.lines_left = LONGEST_REPORT,
            Some(Rank::Outcome) => self.lines_left = 0,
            _ if self.lines_left == 0 => {}
            None if rank::is_routine(text) => self.lines_left = 0,
            _ => {
                self.lines_left -= 1;
                if rank == Some(Rank::Error) || rank::is_finding(text) {
                    return Some(Rank::Diagnosis);
                }
            }
        }
        rank
    }

    fn remember(&mut self, line: &Kept, text: &str) {
        if let Some(event) = text.strip_prefix("=== ") {
            self.running = event.split_whitespace().nth(1).map(Rc::from);
        } else if text.trim_start().starts_with("--- ") && text.ends_with("s)") {
            self.running = None;
        } else if let Some(test) = self.running.as_ref().filter(|_| text.starts_with("    ")) {
            if self.waiting.len() >= MAX_WAITING {
                self.waiting.pop_front();
            }
            self.waiting.push_back((test.clone(), line.clone()));
        }
    }

    /// What the test that this line says has failed printed last, earliest first.
    pub(crate) fn recall(&mut self, text: &str) -> Vec<Kept> {
        let name = text.trim_start().strip_prefix("--- FAIL: ").and_then(|it| it.split(' ').next());
        let Some(name) = name else { return Vec::new() };
        let own = self.waiting.iter().filter(|(test, _)| **test == *name);
        let mut lines: Vec<_> = own.map(|(_, line)| line.clone()).collect();
        // A long message is cut at its end, and of many messages the last are kept.
        let last_message = lines
            .iter()
            .rposition(|line| line.1.contains("_test.go:") && !line.1.contains("Trace"));
        let start = last_message.unwrap_or(0).min(lines.len().saturating_sub(MAX_RECALLED));
        lines.drain(..start);
        lines.truncate(MAX_RECALLED);
        lines
    }
}
