//! The `pr-comment` binary.

include!("../launcher.rs");
