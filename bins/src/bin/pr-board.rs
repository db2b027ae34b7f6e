//! The `pr-board` binary.

include!("../launcher.rs");
