//! The README's picture: what `pr-status` really prints on a terminal, as SVG.

use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

const COLUMNS: usize = 80;
const CELL_WIDTH: f32 = 8.4;
const LINE_HEIGHT: usize = 20;
const MARGIN: usize = 16;

pub(crate) fn draw(pr_status: &Path) -> Result<String> {
    let printed = on_a_terminal(pr_status)?;
    let lines: Vec<&str> = ["$ pr-status"].into_iter().chain(printed.lines()).collect();
    let width = COLUMNS as f32 * CELL_WIDTH + 2.0 * MARGIN as f32;
    let height = lines.len() * LINE_HEIGHT + 2 * MARGIN;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         font-family=\"ui-monospace, Menlo, Consolas, monospace\" font-size=\"14\">\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#161b22\"/>\n"
    );
    for (row, line) in lines.iter().enumerate() {
        let y = MARGIN + row * LINE_HEIGHT + 14;
        writeln!(
            svg,
            "<text x=\"{MARGIN}\" y=\"{y}\" xml:space=\"preserve\">{}</text>",
            spans(line)
        )?;
    }
    Ok(svg + "</svg>\n")
}

fn on_a_terminal(pr_status: &Path) -> Result<String> {
    let controller = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    grantpt(&controller)?;
    unlockpt(&controller)?;
    let terminal = File::options().write(true).open(ptsname(&controller, Vec::new())?.to_str()?)?;
    let hosted = super::arrange();
    let mut child = hosted
        .command(pr_status)
        .env("COLUMNS", COLUMNS.to_string())
        .stdout(terminal)
        .stderr(std::process::Stdio::null())
        .spawn()?;
    let mut printed = Vec::new();
    // Linux ends a terminal's output with an error, once its last writer has gone.
    let _ = File::from(controller).read_to_end(&mut printed);
    ensure!(child.wait()?.success(), "pr-status failed; `cargo xtask demo` shows why");
    Ok(String::from_utf8(printed)?)
}

fn spans(line: &str) -> String {
    let span = |piece: &str| {
        let (code, text) = piece.split_once('m').unwrap_or_default();
        let fill = match code {
            "1" => "#ffffff",
            "2" => "#8b949e",
            "31" => "#ff7b72",
            "32" => "#56d364",
            "33" => "#e3b341",
            "35" => "#d2a8ff",
            _ => "#c9d1d9",
        };
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        (!text.is_empty()).then(|| format!("<tspan fill=\"{fill}\">{text}</tspan>"))
    };
    format!("0m{line}").split("\x1b[").filter_map(span).collect()
}
