//! The `pr-comment` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::comment::Args>()
}
