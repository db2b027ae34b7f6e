//! The `pr-stack` binary.

include!("../launcher.rs");
