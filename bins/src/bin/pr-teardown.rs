//! The `pr-teardown` binary.

fn main() -> std::process::ExitCode {
    drover::main::<drover::commands::teardown::Args>()
}
