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
const DATABASES: [&str; 6] = ["sqlite", "sqlite3", "db", "db3", "duckdb", "rdb"];
/// Output in which a project's own program runs, so that people's files turn up deep inside.
const LIVED_IN: [&str; 9] =
    ["build", "dist", "out", "bin", ".cache", ".output", ".next", "_build", "zig-out"];
/// How many folders down such output is searched.
const DEPTH: usize = 4;
/// Where a build keeps other people's packages, with their sample keys and databases.
const PACKAGES: [&str; 5] = ["_deps", "deps", "vendor", "site-packages", "third_party"];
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
    let found = |path: &PathBuf| {
        let above = || path.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
        if above().any(|folder| listed.contains(folder)) {
            return Vec::new();
        }
        let whole: PathBuf = root.join(path).components().collect();
        let unsourced = above().filter(|it| !sources.contains(*it));
        match unsourced.map(|it| root.join(it)).find(|it| is_built(it)) {
            Some(folder) if is_lived_in(&folder) => put_there(whole, DEPTH),
            Some(_) if !is_secret(path) => Vec::new(),
            _ => search(whole),
        }
    };
    // Builds copy fixtures and samples into their output.
    let is_copy = |file: &PathBuf| {
        let mut namesakes = tracked.iter().filter(|it| it.file_name() == file.file_name());
        file.parent().is_some_and(|it| it.ancestors().take_while(|it| *it != root).any(is_built))
            && namesakes.any(|it| is_same(file, &root.join(it)))
    };
    let is_lost = |file: &PathBuf| !((is_secret(file) || is_database(file)) && is_copy(file));
    ignored.iter().flat_map(found).filter(is_lost).collect()
}

fn is_built(folder: &Path) -> bool {
    RULES.iter().any(|rule| rule.covers(folder, true)) || is_marked(folder)
}

fn is_marked(folder: &Path) -> bool {
    MARKS.iter().any(|mark| folder.join(mark).exists())
}

fn is_lived_in(folder: &Path) -> bool {
    LIVED_IN.iter().any(|name| folder.ends_with(name))
}

/// The secrets and databases at `path`, or up to `depth` folders under it, but for packages' own.
fn put_there(path: PathBuf, depth: usize) -> Vec<PathBuf> {
    let Ok(found) = path.symlink_metadata() else { return Vec::new() };
    if !found.is_dir() {
        let is_mine = found.is_file() && (is_secret(&path) || is_database(&path));
        return if is_mine { vec![path] } else { Vec::new() };
    }
    let is_foreign = || {
        PACKAGES.iter().any(|name| path.ends_with(name))
            || path.file_name().is_some_and(|name| name.as_bytes().contains(&b'@'))
            || path.join(".git").exists()
            || is_marked(&path)
            || !is_lived_in(&path) && is_built(&path)
    };
    if depth == 0 || is_foreign() {
        return Vec::new();
    }
    entries(&path).into_iter().flatten().flat_map(|it| put_there(it, depth - 1)).collect()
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
        Some(inside) if is_built(&path) && (is_lived_in(&path) || path.ends_with("target")) => {
            let depth = if is_lived_in(&path) { DEPTH } else { 0 };
            inside.into_iter().flat_map(|it| put_there(it, depth)).collect()
        }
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

/// Tools name their own databases for what they are.
fn is_database(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    path.extension().is_some_and(|ending| DATABASES.iter().any(|it| ending == *it))
        && !["cache", "build", "thumbs"].iter().any(|word| name.contains(*word))
}

fn is_same(one: &Path, other: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|it| it.len());
    size(one) == size(other)
        && fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|it| it == bytes))
}

fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && PROGRAMS.contains(&&start)
}

fn entries(folder: &Path) -> Option<Vec<PathBuf>> {
    fs::read_dir(folder).ok()?.map(|entry| Some(entry.ok()?.path())).collect()
}
