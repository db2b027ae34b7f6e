//! The `pr-feedback` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::feedback::Args>()
}
