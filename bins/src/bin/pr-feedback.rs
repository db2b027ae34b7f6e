//! The `pr-feedback` binary.

include!("../launcher.rs");
