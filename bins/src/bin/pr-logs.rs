//! The `pr-logs` binary.

include!("../launcher.rs");
