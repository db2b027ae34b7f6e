//! Writes the files that are generated from the code, or checks that they are fresh.
//!
//! What they are is decided in `bins/examples/generate`, which can see the product's types.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::ci::cargo::{self, EVERYTHING};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Write nothing, and fail if a file is stale
    #[arg(long)]
    pub(crate) check: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let fresh = tempfile::tempdir()?;
    render("committed", fresh.path())?;
    let programs = cargo::build(
        &[&EVERYTHING[..], &["--example=generate", "--bin=drover", "--bin=pr-board"]].concat(),
    )?;
    let pr_board = programs.iter().find(|program| program.ends_with("pr-board"));
    let picture = crate::demo::picture::draw(pr_board.context("cargo did not build pr-board")?)?;
    write(&fresh.path().join("docs/board.svg"), picture)?;
    let stale = stale_files(fresh.path(), crate::workspace_root())?;
    if options.check {
        let names: Vec<_> = stale.iter().map(|path| path.display().to_string()).collect();
        ensure!(stale.is_empty(), "stale: {}; run `cargo xtask generate`", names.join(", "));
    }
    for path in stale {
        write(&crate::workspace_root().join(&path), fs::read(fresh.path().join(&path))?)?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

/// Has the generator write one of its sets of files into a folder.
pub(crate) fn render(set: &str, folder: &Path) -> Result<()> {
    let programs = cargo::build(&[&EVERYTHING[..], &["--example=generate"]].concat())?;
    let generator = programs.iter().find(|program| program.ends_with("examples/generate"));
    let generator = generator.context("cargo did not build the generator")?;
    cargo::succeed(cargo::in_workspace(Command::new(generator)).arg(set).arg(folder))
}

fn stale_files(fresh: &Path, checkout: &Path) -> Result<Vec<PathBuf>> {
    let mut stale = Vec::new();
    for path in files_under(fresh)? {
        if fs::read(checkout.join(&path)).ok() != Some(fs::read(fresh.join(&path))?) {
            stale.push(path);
        }
    }
    Ok(stale)
}

/// Every file at any depth, relative to the folder and sorted.
pub(crate) fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let entries = fs::read_dir(folder);
    for entry in entries.with_context(|| format!("cannot list {}", folder.display()))? {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&entry.path())?.iter().map(|inner| name.join(inner)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    Ok(files)
}

/// Writes a file, making its folders.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, contents))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_stale_when_it_differs_or_is_missing() {
        let (fresh, checkout) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for path in ["docs/changed.md", "docs/schemas/new.json", "same.md"] {
            write(&fresh.path().join(path), "new").unwrap();
        }
        for (path, text) in [("docs/changed.md", "old"), ("same.md", "new"), ("other.md", "")] {
            write(&checkout.path().join(path), text).unwrap();
        }
        let stale = stale_files(fresh.path(), checkout.path()).unwrap();
        assert_eq!(stale, ["docs/changed.md", "docs/schemas/new.json"].map(PathBuf::from));
    }
}
