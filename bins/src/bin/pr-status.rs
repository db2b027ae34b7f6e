//! The `pr-status` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::status::Args>()
}
