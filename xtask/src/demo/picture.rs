//! The README's picture: what `pr-board` really draws on a terminal, as SVG.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use drover_fake_github::{Conclusion, Repo, ago};
use drover_testkit::{Hosted, Pty};
use vt100::{Cell, Color};

const CELL_WIDTH: f32 = 8.4;
const LINE_HEIGHT: f32 = 20.0;
const MARGIN: f32 = 16.0;
const SIZE: (u16, u16) = (100, 19);

pub(crate) fn draw(pr_board: &Path) -> Result<String> {
    let hosted = Hosted::new(&[], |_, _| ());
    hosted.github.edit(|world| fill(world.repo("acme/shop")));
    let mut command = hosted.command(pr_board);
    let mut board = Pty::start(command.args(["--repo", "acme/shop", "--interval", "300ms"]));
    board.resize(SIZE.0, SIZE.1);
    board.shows(&["2 waiting"]);
    board.press("j");
    // Its clock moves, so the same second must be caught each time.
    let screen = loop {
        board.shows(&["updated 0s ago", "> #42"]);
        let screen = board.screen();
        if screen.contents().contains("updated 0s ago") {
            break screen;
        }
    };

    let (width, height) = (f32::from(SIZE.0) * CELL_WIDTH, f32::from(SIZE.1) * LINE_HEIGHT);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{:.0}\" height=\"{}\" \
         font-family=\"ui-monospace, Menlo, Consolas, monospace\" font-size=\"14\">\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#161b22\"/>\n",
        width + 2.0 * MARGIN,
        height + 2.0 * MARGIN
    );
    for row in 0..SIZE.1 {
        let cells: Vec<_> = (0..SIZE.0).filter_map(|column| screen.cell(row, column)).collect();
        let top = MARGIN + f32::from(row) * LINE_HEIGHT;
        if cells[0].inverse() {
            writeln!(
                svg,
                "<rect x=\"{MARGIN}\" y=\"{top}\" width=\"{width:.0}\" height=\"{LINE_HEIGHT}\" fill=\"#30363d\"/>"
            )?;
        }
        writeln!(
            svg,
            "<text x=\"{MARGIN}\" y=\"{}\" xml:space=\"preserve\">{}</text>",
            top + 15.0,
            spans(&cells)
        )?;
    }
    Ok(svg + "</svg>\n")
}

fn fill(repo: &mut Repo) {
    let pulls = [
        (41, "Drop the old importer", "maya", 50),
        (42, "Parse dates in one place", "claude[bot]", 7),
        (43, "Retry failed uploads", "claude[bot]", 5),
        (44, "Bump serde to 1.0.230", "dependabot[bot]", 30),
        (45, "Cache the price list", "codex[bot]", 4),
        (46, "Log slow queries", "maya", 3),
        (47, "Reject expired sessions", "codex[bot]", 1),
        (48, "Show when a session ends", "codex[bot]", 1),
    ];
    let old = repo.tip("main");
    repo.commit("main");
    for (number, title, author, hours) in pulls {
        let branch = format!("change-{number}");
        if number == 44 {
            repo.branch(&branch).tip.clone_from(&old);
        }
        let mut pr =
            repo.open_pr_onto(number, &branch, if number == 48 { "change-47" } else { "main" });
        (pr.title, pr.author, pr.created_at) =
            (title.into(), author.into(), ago(hours * 3600 + 60));
        pr.check("lint", Conclusion::Success);
        pr.check("test", if number == 42 { Conclusion::Failure } else { Conclusion::Success });
    }
    repo.pr(41).label("do-not-merge");
    repo.pr(43).thread("maya", "src/upload.rs", 8, "Should the retries back off?");
    repo.pr(47).running("e2e");
}

/// A space takes the look of what it follows, since a terminal may leave its cell unwritten.
fn spans(cells: &[&Cell]) -> String {
    let is_blank = |cell: &Cell| cell.contents().trim().is_empty();
    let mut runs: Vec<(&str, String)> = Vec::new();
    for cell in cells {
        let text = if is_blank(cell) { " " } else { cell.contents() };
        match runs.last_mut() {
            Some((last, run)) if is_blank(cell) || *last == fill_of(cell) => *run += text,
            _ => runs.push((if is_blank(cell) { "none" } else { fill_of(cell) }, text.to_owned())),
        }
    }
    let span = |(fill, text): &(&str, String)| {
        format!(
            "<tspan fill=\"{fill}\">{}</tspan>",
            text.replace('&', "&amp;").replace('<', "&lt;")
        )
    };
    runs.iter().map(span).collect()
}

fn fill_of(cell: &Cell) -> &'static str {
    match cell.fgcolor() {
        Color::Idx(1) => "#ff7b72",
        Color::Idx(2) => "#56d364",
        Color::Idx(3) => "#e3b341",
        Color::Idx(5) => "#d2a8ff",
        Color::Idx(6) => "#56d4dd",
        _ if cell.bold() => "#ffffff",
        _ if cell.dim() => "#8b949e",
        _ => "#c9d1d9",
    }
}
