//! Builds the archive of a release for this machine's platform.

mod notices;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::ci::cargo::{self, cargo};
use crate::generate::{self, files_under, write};

pub(crate) const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The cargo profile of the binaries
    #[arg(long, default_value = "release")]
    profile: String,
    /// Where to put the archive and its checksum; by default target/dist
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Fail unless this git tag names the version
    #[arg(long)]
    tag: Option<String>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    if let Some(tag) = &options.tag {
        ensure!(*tag == format!("v{VERSION}"), "the tag is {tag}, but Cargo.toml says v{VERSION}");
    }
    let host = host()?;
    let prefix = tempfile::tempdir()?;
    lay_out(prefix.path(), &options.profile, &host)?;

    let out = options.out.clone().unwrap_or_else(|| crate::workspace_root().join("target/dist"));
    fs::create_dir_all(&out).with_context(|| format!("cannot make {}", out.display()))?;
    let name = format!("drover-{VERSION}-{host}");
    let file_name = format!("{name}.tar.gz");
    let archive = out.join(&file_name);
    pack(prefix.path(), &name, &archive)?;

    let digest = Sha256::digest(fs::read(&archive)?);
    write(&out.join(format!("{file_name}.sha256")), format!("{digest:x}  {file_name}\n"))?;
    println!("{}", archive.display());
    Ok(())
}

/// Fills a folder that is shaped like `/usr/local`.
fn lay_out(prefix: &Path, profile: &str, host: &str) -> Result<()> {
    generate::render("shipped", prefix)?;
    let docs = prefix.join("share/doc/drover");
    write(&docs.join("THIRD-PARTY-NOTICES"), notices::text(host)?)?;
    for licence in LICENCES {
        fs::copy(crate::workspace_root().join(licence), docs.join(licence))?;
    }

    fs::create_dir(prefix.join("bin"))?;
    for program in
        cargo::build(&["--locked", "--package=drover-cli", "--bins", "--profile", profile])?
    {
        let name = program.file_name().context("a binary has no name")?;
        let has_manual = prefix.join("share/man/man1").join(name).with_extension("1").exists();
        ensure!(has_manual, "add {} to bins/src/commands/catalogue.rs", name.display());
        fs::copy(&program, prefix.join("bin").join(name))?;
    }
    Ok(())
}

/// Records no owner or time of this machine. gzip compresses because xtask is not optimised.
fn pack(folder: &Path, name: &str, archive: &Path) -> Result<()> {
    let file = File::create(archive);
    let file = file.with_context(|| format!("cannot write {}", archive.display()))?;
    let gzip = Command::new("gzip").arg("-n").stdin(Stdio::piped()).stdout(file).spawn();
    let mut gzip = gzip.context("cannot run gzip; install it and try again")?;

    let mut tar = tar::Builder::new(gzip.stdin.take().context("gzip has no input")?);
    tar.mode(tar::HeaderMode::Deterministic);
    tar.sparse(false);
    for path in files_under(folder)? {
        tar.append_path_with_name(folder.join(&path), Path::new(name).join(&path))?;
    }
    drop(tar.into_inner()?);
    ensure!(gzip.wait()?.success(), "gzip could not write {}", archive.display());
    Ok(())
}

/// Such as `x86_64-unknown-linux-gnu`.
fn host() -> Result<String> {
    let about = cargo::read(&mut cargo("-vV"))?;
    let host = about.lines().find_map(|line| line.strip_prefix("host: "));
    Ok(host.context("cargo does not say which platform this is")?.to_owned())
}
