//! The fixers that are running, and a clock that they can wake.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use drover_facts::{Clock, Time};

/// Counts running jobs and collects their results. Its sleep ends when one finishes.
pub(super) struct Jobs<'a, T> {
    clock: &'a dyn Clock,
    board: Mutex<Board<T>>,
    finished: Condvar,
}

struct Board<T> {
    running: usize,
    results: Vec<T>,
}

impl<'a, T> Jobs<'a, T> {
    pub(super) fn new(clock: &'a dyn Clock) -> Self {
        let board = Mutex::new(Board { running: 0, results: Vec::new() });
        Self { clock, board, finished: Condvar::new() }
    }

    pub(super) fn running(&self) -> usize {
        self.board().running
    }

    pub(super) fn start(&self) {
        self.board().running += 1;
    }

    pub(super) fn finish(&self, result: T) {
        let mut board = self.board();
        board.running -= 1;
        board.results.push(result);
        self.finished.notify_all();
    }

    pub(super) fn take_results(&self) -> Vec<T> {
        std::mem::take(&mut self.board().results)
    }

    fn board(&self) -> MutexGuard<'_, Board<T>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Send> Clock for Jobs<'_, T> {
    fn now(&self) -> Time {
        self.clock.now()
    }

    fn sleep(&self, duration: Duration) {
        let board = self.board();
        if board.running == 0 && board.results.is_empty() {
            drop(board);
            return self.clock.sleep(duration);
        }
        drop(self.finished.wait_timeout_while(board, duration, |board| board.results.is_empty()));
    }
}
