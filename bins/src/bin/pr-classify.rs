//! The `pr-classify` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::classify::Args>()
}
