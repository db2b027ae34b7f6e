//! The `pr-watch` binary.

include!("../launcher.rs");
