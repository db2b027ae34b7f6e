//! Tells the ignored files that a build can make again from those that would be lost.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};

/// A folder that holds one of these says of itself that a tool made it.
const MARKS: [&str; 4] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta"];
/// The endings of private keys, which people keep beside what they sign.
const KEYS: [&str; 7] = ["pem", "key", "p8", "p12", "pfx", "jks", "keystore"];
/// How a compiled program begins, on Linux and on macOS.
const PROGRAMS: [&[u8; 4]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let lines = include_str!("build_output.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(Rule::parse).collect()
});

struct Rule {
    files: GlobSet,
    folders: GlobSet,
    beside: GlobSet,
}

impl Rule {
    fn parse(line: &str) -> Self {
        let (names, beside) = line.split_once(" beside ").unwrap_or((line, ""));
        let set = |names: &str, of_folders| {
            let names = names.split_whitespace().filter(|it| it.ends_with('/') == of_folders);
            let globs = names.map(|name| format!("**/{}", name.trim_end_matches('/')));
            let globs = globs.flat_map(|it| GlobBuilder::new(&it).literal_separator(true).build());
            GlobSet::new(globs).unwrap_or_default()
        };
        Self { files: set(names, false), folders: set(names, true), beside: set(beside, false) }
    }

    fn covers(&self, path: &Path, is_folder: bool) -> bool {
        let neighbours = || path.parent().into_iter().flat_map(entries).flatten();
        (if is_folder { &self.folders } else { &self.files }).is_match(path)
            && (self.beside.is_empty() || neighbours().any(|it| self.beside.is_match(it)))
    }
}

/// The files that no build made, among and under the `ignored` paths of the worktree `root`.
pub(super) fn irreplaceable(root: &Path, ignored: &[PathBuf], tracked: &[PathBuf]) -> Vec<PathBuf> {
    let listed: BTreeSet<_> = ignored.iter().map(PathBuf::as_path).collect();
    // Git names single files where a build's folder is kept by a file such as `.gitkeep`. A folder
    // with other tracked files is source, whatever it is called.
    let is_source =
        |file: &&PathBuf| !file.file_name().is_some_and(|it| it.as_bytes().starts_with(b"."));
    let sources: BTreeSet<_> =
        tracked.iter().filter(is_source).flat_map(|it| it.ancestors()).collect();
    let is_covered = |path: &PathBuf| {
        let mut above = path.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
        above.any(|folder| {
            listed.contains(folder)
                || !sources.contains(folder) && !is_secret(path) && is_built(&root.join(folder))
        })
    };
    let whole = |path: &PathBuf| root.join(path).components().collect();
    ignored.iter().filter(|path| !is_covered(path)).map(whole).flat_map(search).collect()
}

fn is_built(folder: &Path) -> bool {
    RULES.iter().any(|rule| rule.covers(folder, true))
        || MARKS.iter().any(|mark| folder.join(mark).exists())
}

fn search(path: PathBuf) -> Vec<PathBuf> {
    // A link or a socket holds nothing, and another repository is judged on its own.
    let Ok(found) = path.symlink_metadata() else { return vec![path] };
    if !(found.is_file() || found.is_dir()) || path.join(".git").exists() {
        return Vec::new();
    }
    if found.is_file() {
        let is_made = RULES.iter().any(|rule| rule.covers(&path, false)) || is_program(&path);
        return if is_made { Vec::new() } else { vec![path] };
    }
    match entries(&path) {
        // Deeper down, such a file is some package's own.
        Some(inside) if is_built(&path) => inside.into_iter().filter(|it| is_secret(it)).collect(),
        Some(inside) => inside.into_iter().flat_map(search).collect(),
        None => vec![path],
    }
}

fn is_secret(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_bytes().starts_with(b".env"))
        || path.extension().is_some_and(|ending| KEYS.iter().any(|key| ending == *key))
}

fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && PROGRAMS.contains(&&start)
}

fn entries(folder: &Path) -> Option<Vec<PathBuf>> {
    fs::read_dir(folder).ok()?.map(|entry| Some(entry.ok()?.path())).collect()
}
