//! Opening a page in the user's browser.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use drover_client::Environment;
use drover_config::CommandLine;

/// Runs `GH_BROWSER`, `BROWSER` or the system's opener to its end, and says how that went. A browser
/// outlives the board, so it has no deadline.
pub(crate) fn open(url: &str, environment: &Environment) -> String {
    // The address is the forge's text, and must not pass for a flag or a file.
    if !url.starts_with("https://") && !url.starts_with("http://") {
        return "It has no web address yet.".to_owned();
    }
    let usual = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let line = environment.get("GH_BROWSER").or(environment.get("BROWSER")).unwrap_or(usual);
    let run = |line: CommandLine| {
        let (program, arguments) = line.argv().split_first()?;
        let mut command = Command::new(program);
        command.args(arguments).arg(url).process_group(0);
        drover_exec::withhold(&mut command, drover_exec::TOKEN_VARIABLES);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().ok()
    };
    match line.parse().ok().and_then(run).is_some_and(|status| status.success()) {
        true => format!("Opened {url}"),
        false => format!("`{line}` could not open {url}; set BROWSER"),
    }
}
