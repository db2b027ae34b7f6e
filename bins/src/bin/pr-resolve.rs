//! The `pr-resolve` binary.

include!("../launcher.rs");
