//! The `pr-mcp` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::mcp::Args>()
}
