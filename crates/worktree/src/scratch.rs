//! A repository for a caller that has no clone.

use drover_exec::{Git, GitError};
use tempfile::TempDir;

const TOKEN_VARIABLE: &str = "DROVER_GIT_TOKEN";

/// An empty bare repository that fetches files only as it needs them. It goes when it is dropped.
pub struct Scratch {
    git: Git,
    _folder: TempDir,
}

impl Scratch {
    /// The name of its one remote.
    pub const REMOTE: &str = "origin";

    /// One for the repository at `url`. `token` is offered to that address alone, and is written
    /// nowhere. Without one, git's own credentials apply.
    pub fn new(git: &Git, url: &str, token: Option<&str>) -> Result<Self, GitError> {
        let folder = TempDir::new().map_err(|it| GitError::NotRun { reason: it.to_string() })?;
        let mut git = git.at(folder.path());
        git.call(&["init", "--bare", "--template="]).text()?;
        git = git.adjusted(|git| _ = git.arg("--git-dir=."));
        for (key, value) in
            [("url", url), ("promisor", "true"), ("partialCloneFilter", "blob:none")]
        {
            git.call(&["config", "--", &format!("remote.{}.{key}", Self::REMOTE), value]).text()?;
        }
        if let Some(token) = token.map(str::to_owned) {
            let key = format!("credential.{url}.helper");
            let answer =
                format!("printf 'username=x-access-token\\npassword=%s\\n' \"${TOKEN_VARIABLE}\"");
            // The empty value drops the user's helpers, which would store the token.
            for helper in [String::new(), format!("!answer() {{ {answer}; }}; answer")] {
                git.call(&["config", "--add", &key, &helper]).text()?;
            }
            git = git.adjusted(move |git| _ = git.env(TOKEN_VARIABLE, &token));
        }
        Ok(Self { git, _folder: folder })
    }

    /// Git, run in it.
    pub fn git(&self) -> &Git {
        &self.git
    }
}
