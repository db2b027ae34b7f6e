//! The `pr-resolve` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::resolve::Args>()
}
