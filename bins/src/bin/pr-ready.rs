//! The `pr-ready` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::ready::Args>()
}
