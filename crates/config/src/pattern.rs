//! The path patterns of a policy.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

/// A pattern as in `.gitignore`, without `!`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub struct PathPattern {
    text: String,
    matcher: Arc<Gitignore>,
}

/// A pattern that could match nothing, and so would silently protect nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the pattern {text:?} cannot be used: {fault}")]
pub struct InvalidPattern {
    text: String,
    fault: String,
}

impl PathPattern {
    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it names this file, or a folder that holds it. The path starts at the root.
    pub fn matches(&self, path: &str) -> bool {
        self.matcher.matched_path_or_any_parents(path.trim_start_matches('/'), false).is_ignore()
    }
}

impl TryFrom<String> for PathPattern {
    type Error = InvalidPattern;

    fn try_from(text: String) -> Result<Self, InvalidPattern> {
        let invalid = |fault: String| InvalidPattern { text: text.clone(), fault };
        let line = text.trim().replace('\\', "/");
        let line = line.strip_prefix("./").map_or(line.clone(), |rest| format!("/{rest}"));
        if line.starts_with('!') {
            return Err(invalid("`!` is not supported; name the paths that are meant".to_owned()));
        }
        if line.starts_with(['“', '”', '‘', '’', '„', '«']) {
            return Err(invalid("it is in curly quotes; type straight ones".to_owned()));
        }
        if line.trim_matches('/').split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(invalid("it names no path; write one such as migrations/".to_owned()));
        }
        // The escape keeps `#` from opening a comment. Without the last slash, a submodule matches.
        let line = line.trim_end_matches('/').replace('#', "\\#");
        let mut builder = GitignoreBuilder::new(".");
        let matcher = builder.allow_unclosed_class(false).add_line(None, &line);
        let matcher = matcher.and_then(|it| it.build()).map_err(|it| invalid(it.to_string()))?;
        Ok(Self { text, matcher: Arc::new(matcher) })
    }
}
