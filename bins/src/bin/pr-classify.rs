//! The `pr-classify` binary.

include!("../launcher.rs");
