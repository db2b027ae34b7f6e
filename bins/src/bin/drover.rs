//! The `drover` binary, which holds every command but the loop.

fn main() -> std::process::ExitCode {
    drover::commands::dispatch()
}
