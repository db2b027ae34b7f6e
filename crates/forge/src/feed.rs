//! Tells which rows of a repository-wide list are new since it was last read.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use drover_facts::PrNumber;
use serde_json::Value;

/// The rows that a list last held.
#[derive(Debug, Clone, Default)]
pub(crate) struct Feed {
    #[cfg(feature = "github")]
    pub(crate) etag: Option<String>,
    seen: Option<HashSet<u64>>,
}

impl Feed {
    /// The rows that are new or altered. The first reading has nothing to differ from.
    pub(crate) fn news<'a>(&mut self, rows: &'a [Value]) -> Vec<&'a Value> {
        // Whole rows would not do: they embed counters that move for other reasons.
        let mark = |row: &Value| {
            digest(&["id", "updated_at", "body", "status", "conclusion"].map(|key| &row[key]))
        };
        let Some(seen) = self.seen.replace(rows.iter().map(mark).collect()) else {
            return Vec::new();
        };
        rows.iter().filter(|row| !seen.contains(&mark(row))).collect()
    }
}

/// The pull request or issue that a comment is on.
pub(crate) fn parent(comment: &Value) -> Option<PrNumber> {
    let number = |key| comment[key].as_str()?.rsplit('/').next()?.parse().ok();
    number("pull_request_url").or_else(|| number("issue_url"))
}

pub(crate) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
