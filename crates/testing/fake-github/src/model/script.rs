//! Values that change from one read to the next.

use std::cell::Cell;

/// An override that steps once for each request that reads it, then keeps its last value.
///
/// The default is empty, and overrides nothing.
#[derive(Clone, Debug)]
pub struct Script<T> {
    values: Vec<T>,
    /// The last request that read it, and the place that it was shown.
    read: Cell<Option<(u64, usize)>>,
}

impl<T> Default for Script<T> {
    fn default() -> Self {
        Self { values: Vec::new(), read: Cell::new(None) }
    }
}

impl<T: Copy> Script<T> {
    /// The values, in the order in which they are read.
    pub fn of(values: impl IntoIterator<Item = T>) -> Self {
        Self { values: values.into_iter().collect(), read: Cell::new(None) }
    }

    pub(crate) fn read(&self, request: u64) -> Option<T> {
        let place = match self.read.get() {
            None => 0,
            Some((last, place)) => place + usize::from(last != request),
        };
        self.read.set(Some((request, place)));
        self.values.get(place).or(self.values.last()).copied()
    }

    /// The value that the script settles on.
    pub(crate) fn last(&self) -> Option<T> {
        self.values.last().copied()
    }
}
