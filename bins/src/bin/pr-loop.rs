//! The `pr-loop` binary. It stands apart, since only it needs the parsers of the guards.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::drive::Args>(std::env::args_os().collect())
}
