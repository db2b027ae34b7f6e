//! The `pr-ready` binary.

include!("../launcher.rs");
