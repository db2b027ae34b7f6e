//! The `pr-teardown` binary.

include!("../launcher.rs");
