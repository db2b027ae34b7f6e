//! The `pr-logs` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::logs::Args>()
}
