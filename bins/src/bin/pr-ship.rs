//! The `pr-ship` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::ship::Args>()
}
