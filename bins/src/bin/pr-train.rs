//! The `pr-train` binary.

include!("../launcher.rs");
