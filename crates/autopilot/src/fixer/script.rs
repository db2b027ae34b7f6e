//! The file that a command runs.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use super::CommandLine;

const INTERPRETERS: [&str; 10] =
    ["bash", "bun", "dash", "node", "perl", "php", "python", "ruby", "sh", "zsh"];

impl CommandLine {
    /// Takes a relative program, and the script that an interpreter is given, from `folder`, so
    /// that a pull request cannot replace them.
    #[must_use]
    pub fn anchored(mut self, folder: &Path) -> Self {
        let script = self.script_place().filter(|place| folder.join(&self.0[*place]).is_file());
        for place in self.program_place().into_iter().chain(script) {
            self.0[place] = folder.join(&self.0[place]).display().to_string();
        }
        self
    }

    /// The program, if it is plain that it cannot be run with `search` as the `PATH`. A relative
    /// path is not judged, since that depends on where it is run.
    pub fn missing_program(&self, search: &OsStr) -> Option<&str> {
        let program = self.0.first()?;
        let runs = |path: PathBuf| {
            path.is_relative()
                || path
                    .metadata()
                    .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
        };
        let is_found = match program.contains('/') {
            true => runs(program.into()),
            false => std::env::split_paths(search).any(|folder| runs(folder.join(program))),
        };
        (!is_found).then_some(program)
    }

    /// Whether its program or script is the file at `path`, seen from where it runs.
    pub(super) fn runs(&self, path: &str) -> bool {
        self.program_place().into_iter().chain(self.script_place()).any(|place| {
            let parts = Path::new(&self.0[place]).components();
            parts.filter(|part| *part != Component::CurDir).eq(Path::new(path).components())
        })
    }

    fn program_place(&self) -> Option<usize> {
        self.0.first()?.contains('/').then_some(0)
    }

    fn script_place(&self) -> Option<usize> {
        let name = self.0.first()?.rsplit('/').next()?;
        let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let first_operand = (1..self.0.len()).find(|place| !self.0[*place].starts_with('-'));
        first_operand.filter(|_| INTERPRETERS.contains(&name))
    }
}
