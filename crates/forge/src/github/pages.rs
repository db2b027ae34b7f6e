//! Follows a list's cursors, and knows when to stop.

use std::collections::HashSet;
use std::time::Instant;

use serde_json::Value;

use super::GitHub;
use crate::ForgeError;
use crate::length::check_length;

const MAX_EMPTY_PAGES: usize = 3;

/// The pages of one list that have been read.
#[derive(Default)]
pub(super) struct Pages {
    cursors: HashSet<String>,
    entries: usize,
    empty: usize,
}

impl Pages {
    /// The cursor of the page after this one, or `None` at the end of the list.
    pub(super) fn after(&mut self, page: &Value) -> Result<Option<String>, ForgeError> {
        let entries = page["nodes"].as_array().map_or(0, Vec::len);
        self.entries += entries;
        self.empty += usize::from(entries == 0);
        let info = &page["pageInfo"];
        match (info["hasNextPage"].as_bool(), info["endCursor"].as_str()) {
            (Some(false), _) => Ok(None),
            (Some(true), Some(cursor))
                if self.empty < MAX_EMPTY_PAGES && self.cursors.insert(cursor.to_owned()) =>
            {
                check_length(self.entries).map(|()| Some(cursor.to_owned()))
            }
            (Some(true), _) => Err(ForgeError::Interrupted("a list has no last page".to_owned())),
            (None, _) => Err(ForgeError::Interrupted("the list was cut short".to_owned())),
        }
    }
}

impl GitHub {
    /// The size to try next, when GitHub has given up on a request of `size` that began at `started`.
    /// One that ran for its ten seconds leaves time for few more tries, so it shrinks twice as fast.
    pub(super) fn shrunk(&self, size: usize, started: Instant) -> usize {
        let was_slow = started.elapsed() > self.http.connection().patience / 5;
        size.div_ceil(if was_slow { 4 } else { 2 })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// How many pages are read of a list that always has more.
    fn pages_read(size: usize, cursor: impl Fn(usize) -> usize) -> usize {
        let mut pages = Pages::default();
        let page = |number| {
            let info = json!({ "hasNextPage": true, "endCursor": cursor(number).to_string() });
            json!({ "nodes": vec![0; size], "pageInfo": info })
        };
        (1..).find(|number| pages.after(&page(*number)).is_err()).unwrap()
    }

    #[test]
    fn an_endless_list_is_given_up_whether_its_cursors_cycle_or_not() {
        assert_eq!(pages_read(100, |number| number % 2), 3);
        assert_eq!(pages_read(0, |number| number), 3);
        assert_eq!(pages_read(100, |number| number), 200);
        assert_eq!(pages_read(10, |number| number), 2_000);
    }
}
