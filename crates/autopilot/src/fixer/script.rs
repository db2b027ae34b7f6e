//! The file that a command runs.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use drover_config::CommandLine;

const INTERPRETERS: [&str; 10] =
    ["bash", "bun", "dash", "node", "perl", "php", "python", "ruby", "sh", "zsh"];

/// Takes a relative program, and the script that an interpreter is given, from `folder`, so
/// that a pull request cannot replace them.
pub fn anchored(line: &CommandLine, folder: &Path) -> CommandLine {
    let mut argv = line.argv().to_vec();
    let script = script_place(line).filter(|place| folder.join(&argv[*place]).is_file());
    for place in program_place(line).into_iter().chain(script) {
        argv[place] = folder.join(&argv[place]).display().to_string();
    }
    argv.into()
}

/// The program, if it is plain that it cannot be run with `search` as the `PATH`. A relative
/// path is not judged, since that depends on where it is run.
pub fn missing_program<'a>(line: &'a CommandLine, search: &OsStr) -> Option<&'a str> {
    let program = line.argv().first()?;
    let runs = |path: PathBuf| {
        path.is_relative()
            || path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let is_found = match program.contains('/') {
        true => runs(program.into()),
        false => std::env::split_paths(search).any(|folder| runs(folder.join(program))),
    };
    (!is_found).then_some(program)
}

/// Whether its program or script is the file at `path`, seen from where it runs.
pub(super) fn runs(line: &CommandLine, path: &str) -> bool {
    program_place(line).into_iter().chain(script_place(line)).any(|place| {
        let parts = Path::new(&line.argv()[place]).components();
        parts.filter(|part| *part != Component::CurDir).eq(Path::new(path).components())
    })
}

fn program_place(line: &CommandLine) -> Option<usize> {
    line.argv().first()?.contains('/').then_some(0)
}

fn script_place(line: &CommandLine) -> Option<usize> {
    let name = line.argv().first()?.rsplit('/').next()?;
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    let first_operand = (1..line.argv().len()).find(|place| !line.argv()[*place].starts_with('-'));
    first_operand.filter(|_| INTERPRETERS.contains(&name))
}
