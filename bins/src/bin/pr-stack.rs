//! The `pr-stack` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::stack::Args>()
}
