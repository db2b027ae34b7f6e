//! The `pr-merge` binary.

include!("../launcher.rs");
