//! The `pr-ship` binary.

include!("../launcher.rs");
