//! Short texts kept in refs, and swapped atomically on a remote.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use drover_exec::Exec;
use drover_facts::one_line;

use super::LeaseError;

const TIMEOUT: Duration = Duration::from_secs(60);

/// A checkout and one of its remotes.
#[derive(Clone)]
pub(super) struct Remote {
    pub(super) checkout: PathBuf,
    pub(super) name: String,
    pub(super) launcher: Arc<dyn Fn() -> Command + Send + Sync>,
}

impl Remote {
    /// The commit that the remote's ref is at.
    pub(super) fn tip(&self, reference: &str) -> Result<Option<String>, LeaseError> {
        let listing = self.git(&["ls-remote", "--", &self.name, reference])?;
        // The pattern also matches a branch whose name ends in it.
        let mut rows = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(rows.find(|(_, name)| *name == reference).map(|(commit, _)| commit.to_owned()))
    }

    /// Brings in the ref's commit, and changes no ref here.
    pub(super) fn fetch(&self, reference: &str) -> Result<(), LeaseError> {
        let quiet = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune"];
        let what = ["--no-auto-gc", "--refmap=", "--", &self.name, reference];
        self.git(&[&["fetch"], &quiet[..], &what].concat()).map(drop)
    }

    /// The message of a commit that is here.
    pub(super) fn text(&self, commit: &str) -> Result<String, LeaseError> {
        let object = self.git(&["cat-file", "commit", commit])?;
        Ok(object.split_once("\n\n").unwrap_or_default().1.to_owned())
    }

    /// Makes a commit with no files and no parent.
    pub(super) fn store(&self, text: &str) -> Result<String, LeaseError> {
        self.git(&["commit-tree", "--no-gpg-sign", "-m", text, &self.git(&["mktree"])?])
    }

    /// Moves the remote's ref from `old` to `new`, where `None` is no ref.
    pub(super) fn swap(
        &self,
        reference: &str,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Result<(), LeaseError> {
        let expected = format!("--force-with-lease={reference}:{}", old.unwrap_or_default());
        let change = format!("{}:{reference}", new.unwrap_or_default());
        // It carries no code, and a pre-push hook may run a whole test suite.
        let alone = ["--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
        self.git(&[&["push"], &alone[..], &[&expected, "--", &self.name, &change]].concat())
            .map(drop)
    }

    pub(super) fn git(&self, arguments: &[&str]) -> Result<String, LeaseError> {
        let mut command = (self.launcher)();
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            command.env_remove(variable);
        }
        command.arg("-C").arg(&self.checkout).args(arguments).envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_AUTHOR_NAME", "Drover"),
            ("GIT_AUTHOR_EMAIL", "drover@localhost"),
            ("GIT_COMMITTER_NAME", "Drover"),
            ("GIT_COMMITTER_EMAIL", "drover@localhost"),
        ]);
        let output = Exec::new(&mut command, TIMEOUT).keep_tokens().run();
        let output = output.map_err(|error| LeaseError::Git(error.to_string()))?;
        match output.status.success() {
            true => Ok(output.stdout.text().trim_end().to_owned()),
            false => Err(LeaseError::Git(complaint(&output.stderr.text()))),
        }
    }
}

/// Git's own words on one line, less the credentials that an address may hold.
fn complaint(stderr: &str) -> String {
    let words = stderr.lines().take(4).flat_map(str::split_whitespace).map(|word| {
        match word.split_once("://").zip(word.rsplit_once('@')) {
            Some(((scheme, _), (_, address))) => format!("{scheme}://{address}"),
            None => word.to_owned(),
        }
    });
    one_line(&words.collect::<Vec<_>>().join(" "))
}
