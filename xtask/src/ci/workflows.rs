//! Lints the workflows, the action and the shell scripts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::cargo::{in_workspace, succeed};
use crate::generate::files_under;

const ACTION: &str = ".github/actions/drover";
const EXAMPLE: &str = "docs/examples/drover.yml";

pub(super) fn lint_scripts(shellcheck: &Path) -> Result<()> {
    let mut scripts = Vec::new();
    for folder in [".github", "crates/testing/testkit/story"].map(Path::new) {
        let files = files_under(&crate::workspace_root().join(folder))?;
        scripts.extend(files.into_iter().map(|path| folder.join(path)));
    }
    scripts.retain(|path| path.extension().is_some_and(|it| it == "sh"));
    succeed(in_workspace(Command::new(shellcheck)).arg(".ci/run").args(scripts))
}

/// Lints a scratch repository in which the example uses the action by its path, because only then
/// does actionlint check the action's metadata, and the inputs and outputs that the example names.
pub(super) fn lint(actionlint: &Path, shellcheck: &Path) -> Result<()> {
    let (root, scratch) = (crate::workspace_root(), tempfile::tempdir()?);
    fs::create_dir(scratch.path().join(".git"))?;
    for path in files_under(&root.join(".github"))? {
        let path = PathBuf::from(".github").join(path);
        crate::generate::write(&scratch.path().join(&path), fs::read(root.join(&path))?)?;
    }
    let (example, remote) =
        (fs::read_to_string(root.join(EXAMPLE))?, format!("OWNER/drover/{ACTION}@REF"));
    ensure!(example.contains(&remote), "{EXAMPLE} no longer uses {remote}");
    let example = example.replace(&remote, &format!("./{ACTION}"));
    fs::write(scratch.path().join(".github/workflows/docs-example.yml"), example)?;

    let mut lint = Command::new(actionlint);
    succeed(lint.current_dir(scratch.path()).arg("-shellcheck").arg(shellcheck))
}
