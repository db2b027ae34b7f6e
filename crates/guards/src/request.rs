//! Whether a finding asked for an expected value to change.

use crate::pattern::{Pattern, without};
use crate::tokens::{is_string, number, token};

static ATOM: Pattern = Pattern::new(r"-?\b\d[\d_]*(\.\d+)?(e-?\d+)?|[A-Za-z_]\w*");
static QUOTED: Pattern = Pattern::new(r#""[^"\n]*"|\B'[^'\n]*'\B"#);
static PLACE: Pattern = Pattern::new(r"(?i)(\blines? |:|#|\bL|\b(RFC|ISO|PEP)[ -]?)\d+");
static ON_EXPECTING: Pattern = Pattern::new(
    r"(?i)\b(expect\w*|assert\w*|snapshots?|golden)\b.*\b(wrong|incorrect|outdated|stale|should)|\b(update|regenerate|correct|change|fix|adjust)\b.*\b(expect|assert|snapshot|golden|tests?\b)",
);
static ON_FOLLOWING: Pattern =
    Pattern::new(r"(?i)\b(tests?|expect\w*|snapshots?|golden)\b.*\b(accordingly|to match)\b");
static ON_KEEPING: Pattern = Pattern::new(
    r"(?i)\b(do not|don't|never|without) (chang|updat|touch|edit)\w* (the |this |that )?(test|expect|assert|snapshot)|\b(test|expectation|assertion) is (right|correct)",
);
static ON_REMOVING: Pattern = Pattern::new(r"(?i)\b(remove|delete|drop)\b");

/// A trusted finding that the round was asked to fix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Request<'a> {
    /// The file that it is about.
    pub path: Option<&'a str>,
    /// What it says.
    pub text: &'a str,
}

/// An expectation that has changed.
pub(crate) struct Revision<'a> {
    pub(crate) path: &'a str,
    pub(crate) test: &'a str,
    /// The tokens of what is checked.
    pub(crate) subject: Vec<&'a str>,
    pub(crate) lost: Vec<&'a str>,
    pub(crate) gained: Vec<&'a str>,
}

impl Request<'_> {
    /// It names the new value, or it names none and says that this expectation is to change.
    pub(crate) fn asks_for(&self, revision: &Revision) -> bool {
        let Revision { path, test, subject, lost, gained } = revision;
        if ON_KEEPING.is_in(self.text) {
            return false;
        }
        let names_old = !lost.is_empty() && lost.iter().all(|it| self.names(it));
        let is_here =
            self.path == Some(path) || self.text.contains(path.rsplit('/').next().unwrap_or(path));
        let names_test = !test.is_empty() && self.text.contains(test);
        let names_subject = subject.iter().any(|it| it.len() > 2 && self.names(it));
        // Of a string, the words that are new are enough.
        let pieces = |values: &[&str]| values.iter().flat_map(|it| atoms(it)).collect::<Vec<_>>();
        let new_words = without(pieces(gained), pieces(lost), String::clone);
        let names_words = gained.iter().all(|it| is_string(it))
            && !new_words.is_empty()
            && new_words.iter().all(|it| self.names(it));
        if !gained.is_empty() && (names_words || gained.iter().all(|it| self.names(it))) {
            // A digit or `true` turns up in any sentence.
            let is_telling =
                gained.iter().any(|it| it.len() > 1 && !matches!(*it, "true" | "false"));
            return is_telling || names_old || is_here || names_test || names_subject;
        }
        let is_known = |value: &String| {
            lost.iter()
                .chain(subject)
                .chain(gained)
                .any(|it| it.contains(value.trim_start_matches('"')))
        };
        ON_EXPECTING.is_in(self.text)
            && (names_test || names_old || names_subject || (is_here && test.is_empty()))
            && (self.values().iter().all(is_known) || !names_old && ON_FOLLOWING.is_in(self.text))
    }

    /// Whether it asks for something of this name to go.
    pub(crate) fn asks_to_remove(&self, name: &str) -> bool {
        ON_REMOVING.is_in(self.text) && self.names(name)
    }

    fn names(&self, value: &str) -> bool {
        match is_string(value) {
            true if value.len() > 3 => self.text.contains(&value[1..]),
            true => {
                self.values().iter().any(|it| it == value)
                    || self.text.contains(&format!("`{}`", &value[1..]))
            }
            false => ATOM.all(self.text).any(|atom| token(atom, false).eq_ignore_ascii_case(value)),
        }
    }

    /// The numbers and quoted strings in it.
    fn values(&self) -> Vec<String> {
        let places: Vec<_> = PLACE.places(self.text).collect();
        let atoms = ATOM
            .places(self.text)
            .filter(|it| !places.iter().any(|place| place.contains(&it.start)));
        let numbers =
            atoms.map(|it| token(&self.text[it], false)).filter(|it| number(it).is_some());
        numbers.chain(QUOTED.all(self.text).map(|it| token(it, true))).collect()
    }
}

/// The words and numbers of a text, as tokens.
pub(crate) fn atoms(text: &str) -> Vec<String> {
    ATOM.all(text).map(|atom| token(atom, false)).collect()
}
