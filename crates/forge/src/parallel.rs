//! Independent requests, a few at a time.

use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::{self, ScopedJoinHandle};

/// Does `work` on each item as it arrives, and hands the results over on the calling thread.
pub fn for_each<T, R: Send>(
    workers: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
    done: impl FnMut(R),
) {
    let workers = workers.min(items.size_hint().1.unwrap_or(usize::MAX));
    let items = Mutex::new(items.fuse());
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(0);
        for _ in 0..workers {
            let (sender, work) = (sender.clone(), &work);
            scope.spawn(move || {
                std::iter::from_fn(next).try_for_each(|it| sender.send(work(it)).ok())
            });
        }
        drop(sender);
        results.into_iter().for_each(done);
    });
}

/// A thread's result. Its panic becomes the caller's.
pub fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
