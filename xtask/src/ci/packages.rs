//! Checks that the published crates can be packaged.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::cargo::{self, cargo, succeed};

pub(super) fn check() -> Result<()> {
    let mut command = cargo("package");
    // Verifying would compile every crate again, and a lock file for each takes a second.
    command.args(["--locked", "--quiet", "--no-verify", "--exclude-lockfile", "--allow-dirty"]);
    let metadata = cargo::metadata(&["--no-deps"])?;
    for package in cargo::packages(&metadata).filter(|package| package["publish"].is_null()) {
        let name = package["name"].as_str().context("a package has no name")?;
        let manifest = Path::new(package["manifest_path"].as_str().unwrap_or_default());
        for licence in crate::dist::LICENCES {
            let path = manifest.with_file_name(licence);
            ensure!(path.is_file(), "{} must link to the root's {licence}", path.display());
        }
        ensure!(package["readme"].is_string(), "{name} needs `readme.workspace = true`");
        command.args(["--package", name]);
    }
    succeed(&mut command)
}
