// The whole of most binaries. The code is in `drover`, so that an install holds it once.

#[expect(clippy::print_stderr, reason = "it must not link the library that prints")]
fn main() -> std::process::ExitCode {
    use std::os::unix::process::CommandExt;

    let here = std::env::current_exe().and_then(std::fs::canonicalize).unwrap_or_default();
    let drover = here.with_file_name("drover");
    let error = std::process::Command::new(&drover).arg(env!("CARGO_BIN_NAME")).args(std::env::args_os().skip(1)).exec();
    eprintln!("error: cannot run {}: {error}; install it beside this command", drover.display());
    std::process::ExitCode::FAILURE
}
