//! The `pr-health` binary.

include!("../launcher.rs");
