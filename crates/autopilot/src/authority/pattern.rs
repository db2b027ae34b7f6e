//! The globs of a policy.

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;

/// A glob over whole paths from the repository's root, in which only `**` crosses a `/`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub(super) struct Pattern(GlobMatcher);

impl Pattern {
    pub(super) fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.glob() == other.0.glob()
    }
}

impl Eq for Pattern {}

impl TryFrom<String> for Pattern {
    type Error = String;

    /// A pattern that could never match would silently protect nothing, so it is refused.
    fn try_from(text: String) -> Result<Self, String> {
        let has_part = |test: fn(&str) -> bool| text.split('/').any(test);
        let fault = if text.ends_with('/') {
            "end it with `/**` to name a folder's files"
        } else if has_part(|part| matches!(part, "" | "." | "..")) || text.trim() != text {
            "write it from the repository's root, such as `db/**`"
        } else if text.starts_with('!') || text.contains(['{', '}']) {
            "braces and `!` are not supported; write one pattern for each"
        } else if text.contains('\\') {
            "separate folders with `/`"
        } else if has_part(|part| part.contains("**") && part != "**") {
            "`**` must stand alone between slashes, as in `**/*.sql`"
        } else {
            let glob = GlobBuilder::new(&text).literal_separator(true).build();
            return glob.map(|glob| Self(glob.compile_matcher())).map_err(|it| it.to_string());
        };
        Err(format!("the pattern `{text}` cannot be used: {fault}"))
    }
}
