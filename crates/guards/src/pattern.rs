//! Patterns and word lists, written as constants.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// A regular expression with ASCII classes, compiled when it is first used.
pub(crate) struct Pattern(&'static str, OnceLock<Option<Regex>>);

impl Pattern {
    pub(crate) const fn new(source: &'static str) -> Self {
        Self(source, OnceLock::new())
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = || RegexBuilder::new(self.0).unicode(false).multi_line(true).build().ok();
        let regex = self.1.get_or_init(compile).as_ref();
        debug_assert!(regex.is_some(), "invalid pattern {}", self.0);
        regex
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text.as_bytes()))
    }

    pub(crate) fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex().into_iter().flat_map(|it| it.find_iter(text.as_bytes())).map(|it| it.range())
    }

    pub(crate) fn all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> + 'a {
        self.places(text).filter_map(|place| text.get(place))
    }
}

/// Whether `word` is in a list that spaces separate.
pub(crate) fn among(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|it| it == word)
}

/// The items of `all` that `some` does not account for, one for one.
pub(crate) fn without<T, K: Eq + std::hash::Hash>(
    all: impl IntoIterator<Item = T>,
    some: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut counts = std::collections::HashMap::new();
    some.into_iter().for_each(|item| *counts.entry(key(&item)).or_insert(0_usize) += 1);
    let is_extra = |item: &T| match counts.get_mut(&key(item)) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    all.into_iter().filter(is_extra).collect()
}
