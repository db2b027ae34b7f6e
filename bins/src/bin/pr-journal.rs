//! The `pr-journal` binary.

include!("../launcher.rs");
