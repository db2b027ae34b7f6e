//! Finds where a change makes tests and checks mean less.
//!
//! [`weakenings`] compares a whole change, before and after. Tests in Rust, Python, JavaScript,
//! TypeScript, Go and Java are read as code: whatever they checked before, something that still
//! runs must check afterwards. Other files are read by line.
//!
//! ```
//! use drover_guards::{Change, Kind, weakenings};
//!
//! let change = Change {
//!     path: "test_cart.py",
//!     before: "def test_total():\n    assert total([1, 2]) == 3\n",
//!     after: "def test_total():\n    assert total([1, 2]) > 0\n",
//! };
//! assert_eq!(weakenings(&[change], &[])[0].guard, Kind::AssertionLoosened);
//! ```

mod change;
mod check;
mod claim;
mod compare;
mod constant;
mod language;
mod matchers;
mod paths;
mod pattern;
mod request;
mod source;
mod syntax;
mod text;
mod tokens;
mod vocabulary;
mod walk;

pub use change::{Change, Kind, Quote, Weakening};
pub use request::Request;

use source::Edit;

/// Every weakening in `changes`, but for the expected values that `requests` ask for.
pub fn weakenings(changes: &[Change<'_>], requests: &[Request<'_>]) -> Vec<Weakening> {
    let changed = changes.iter().filter(|change| change.before != change.after);
    let edits: Vec<_> = changed.map(Edit::read).collect();
    let mut found: Vec<_> = edits.iter().filter_map(Edit::unreadable).collect();
    let parsed = || edits.iter().filter(|edit| edit.is_parsed());
    let before = walk::suite(&parsed().map(|edit| &edit.before).collect::<Vec<_>>());
    let after = walk::suite(&parsed().map(|edit| &edit.after).collect::<Vec<_>>());
    found.extend(compare::suites(&before, &after, requests));
    found.extend(text::weakenings(&edits, requests));
    // One skip hinders many assertions, and one assertion serves many rows of a table.
    let mut said = std::collections::HashSet::new();
    found.retain(|it| {
        let line = it.after.as_ref().or(it.before.as_ref()).map(|quote| quote.line);
        said.insert((it.guard, it.path.clone(), line))
    });
    found
}
