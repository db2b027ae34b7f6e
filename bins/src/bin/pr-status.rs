//! The `pr-status` binary.

include!("../launcher.rs");
