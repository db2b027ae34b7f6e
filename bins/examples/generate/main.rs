//! Writes the files that are made from Drover's code, for `cargo xtask generate` and `dist`.
//!
//! It is an example so that xtask need not link the product, and so that it may use the fake GitHub
//! and the other development dependencies.

mod commands;
mod reference;
mod share;

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// One generated file.
struct File {
    path: String,
    contents: Vec<u8>,
}

#[derive(Parser)]
struct Args {
    set: Set,
    /// Where to write them
    folder: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Set {
    /// The files that are committed, by their paths in the repository
    Committed,
    /// Man pages and completions, by their paths in the archive
    Shipped,
}

/// Add a file here, and `cargo xtask generate` writes it and CI keeps it fresh.
fn committed() -> Result<Vec<File>> {
    let mut files = vec![
        File::new("docs/commands.md", commands::page()?),
        File::new("docs/reference.md", reference::page()?),
    ];
    for (name, schema) in drover::commands::schemas() {
        let text = serde_json::to_string_pretty(&schema)? + "\n";
        files.push(File::new(format!("docs/schemas/{name}.json"), text));
    }
    Ok(files)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let files = match args.set {
        Set::Committed => committed()?,
        Set::Shipped => share::files()?,
    };
    for file in files {
        let path = args.folder.join(file.path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, file.contents)?;
    }
    Ok(())
}

impl File {
    fn new(path: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), contents: contents.into() }
    }
}
