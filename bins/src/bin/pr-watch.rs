//! The `pr-watch` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::watch::Args>()
}
