//! The `pr-merge` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::merge::Args>()
}
