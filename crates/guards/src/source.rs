//! The two versions of a file, parsed where that is possible.

use crate::change::{Change, Kind, Quote, Weakening};
use crate::language::Language;
use crate::paths::Purpose;
use crate::syntax::{self, Tree};

const LARGEST_READ: usize = 1 << 20;

pub(crate) struct Source<'a> {
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
    pub(crate) purpose: Purpose,
    pub(crate) language: Option<&'static Language>,
    pub(crate) tree: Option<Tree<'a>>,
    /// The other version is absent.
    pub(crate) is_alone: bool,
    line_starts: Vec<usize>,
}

pub(crate) struct Edit<'a> {
    pub(crate) before: Source<'a>,
    pub(crate) after: Source<'a>,
}

impl<'a> Source<'a> {
    fn read(path: &'a str, text: &'a str, other: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let purpose = Purpose::of(path);
        let language = Language::of(path).filter(|_| purpose != Purpose::Settings);
        let tree = language.filter(|_| text.len() <= LARGEST_READ);
        let tree = tree.and_then(|language| syntax::parse(language, text));
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1));
        let (line_starts, is_alone) = (line_starts.collect(), other.is_empty());
        Self { path, text, purpose, language, tree, is_alone, line_starts }
    }

    pub(crate) fn holds_tests(&self) -> bool {
        self.purpose == Purpose::Tests
            || self.language.is_some_and(|it| it.has_modules && it.test.is_in(self.text))
    }

    /// The line on which reading it as code fails.
    fn fault(&self) -> Option<usize> {
        self.tree.as_ref().map_or(Some(1), |tree| tree.fault)
    }

    /// The line that holds this byte.
    pub(crate) fn quote_at(&self, offset: usize) -> Quote {
        self.quote(self.line_starts.partition_point(|start| *start <= offset))
    }

    pub(crate) fn quote(&self, line: usize) -> Quote {
        let rest = self.line_starts.get(line - 1).map_or("", |start| &self.text[*start..]);
        let rest = &rest[..rest.floor_char_boundary(1000)];
        Quote::new(line, rest.lines().next().unwrap_or_default())
    }
}

impl<'a> Edit<'a> {
    pub(crate) fn read(change: &Change<'a>) -> Self {
        Self {
            before: Source::read(change.path, change.before, change.after),
            after: Source::read(change.path, change.after, change.before),
        }
    }

    /// Whether its tests are compared as code. Those of any other file are compared by line.
    pub(crate) fn is_parsed(&self) -> bool {
        self.before.fault().is_none() && self.unreadable().is_none()
    }

    pub(crate) fn is_huge_setting(&self) -> bool {
        matches!(self.after.purpose, Purpose::Settings | Purpose::Script)
            && self.before.text.len().max(self.after.text.len()) > LARGEST_READ
    }

    /// Tests that could be read, or that are too large to read, must not pass unread.
    pub(crate) fn unreadable(&self) -> Option<Weakening> {
        let Self { before, after } = self;
        if self.is_huge_setting() {
            return Some(Weakening::new(Kind::Unreadable, after.path, None, None))
                .filter(|_| !after.is_alone);
        }
        let has_tests = before.language.is_some() && before.holds_tests() && !after.is_alone;
        let line = match before.tree {
            Some(_) => after.fault().filter(|_| before.fault().is_none()),
            None => Some(1),
        };
        let line = line.filter(|_| has_tests)?;
        Some(Weakening::new(Kind::Unreadable, after.path, None, Some(after.quote(line))))
    }
}
