//! The `pr-reviewers` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::reviewers::Args>()
}
