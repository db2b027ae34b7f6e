//! Child processes with deadlines.
//!
//! [`Exec`] runs a `Command` to its end and returns its [`Output`]. The child leads a process
//! group of its own, so a deadline also ends whatever it started. For the same reason it cannot
//! prompt on the terminal, and Ctrl-C reaches it only through [`end_children_on_signal`]. It gets
//! no forge token unless the caller says so. [`Git`] is the one way in which `git` is run.
//!
//! ```
//! use std::process::Command;
//! use std::time::Duration;
//!
//! let output = drover_exec::Exec::new(&mut Command::new("sort"), Duration::from_secs(30))
//!     .stdin(b"b\na\n")
//!     .run()?;
//! assert_eq!(output.stdout.text(), "a\nb\n");
//! # Ok::<(), drover_exec::Error>(())
//! ```

mod git;
mod group;
mod output;
mod pipes;
mod run;
mod signals;
mod tether;
mod tokens;

pub use git::{Call, Git, GitError};
pub use output::{Captured, Error, Output};
pub use run::Exec;
pub use signals::{before_ending, end_children_on_signal};
pub use tokens::{TOKEN_VARIABLES, redacted, withhold};
