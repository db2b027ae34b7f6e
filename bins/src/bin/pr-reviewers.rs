//! The `pr-reviewers` binary.

include!("../launcher.rs");
