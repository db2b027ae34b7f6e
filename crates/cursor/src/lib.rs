//! Which of a pull request's comments have been reported, and which are our own.
//!
//! [`Cursor`] holds the rules and does no I/O. [`CursorFile`] keeps one in pr-check's
//! `<number>.json`, under a lock.

mod cursor;
mod file;

pub use cursor::{Cursor, LONGEST_LAG};
pub use file::CursorFile;
