//! Small pieces of English.

use regex::Regex;

/// More than this many names make a line that nobody reads.
const MAX_NAMES: usize = 5;

/// The names, sorted and each once, so that the order in which they were read does not show.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    drover_facts::listed(names.into_iter().collect::<std::collections::BTreeSet<_>>(), MAX_NAMES)
}

/// Compiles a pattern that is written in this crate, and so is known to be valid.
#[allow(clippy::expect_used)]
pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests use every built-in pattern")
}
