//! Answers about commits, which never change. Gitea starts git several times for each.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use crate::ForgeError;

/// Enough for one reading of a large fleet. A night's run must not grow for ever.
const MOST_KEPT: usize = 4096;

pub(super) struct Kept<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Kept<K, V> {
    /// A failure is not kept, and other threads do not wait for `read`.
    pub(super) fn get_or_read(
        &self,
        key: K,
        read: impl FnOnce() -> Result<V, ForgeError>,
    ) -> Result<V, ForgeError> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = kept().get(&key) {
            return Ok(answer.clone());
        }
        let (answer, mut kept) = (read()?, kept());
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        Ok(kept.entry(key).or_insert(answer).clone())
    }
}
