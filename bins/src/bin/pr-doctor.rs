//! The `pr-doctor` binary.

include!("../launcher.rs");
