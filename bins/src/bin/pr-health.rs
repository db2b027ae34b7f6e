//! The `pr-health` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::health::Args>()
}
