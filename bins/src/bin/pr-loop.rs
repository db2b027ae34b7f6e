//! The `pr-loop` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::drive::Args>()
}
