//! The `pr-mcp` binary.

include!("../launcher.rs");
