//! What a file is for, by its path.

use crate::pattern::Pattern;

static PROSE: Pattern = Pattern::new(
    r"(?i)\.(md|mdx|rst|adoc|lock|sum|svg|png|jpe?g|gif|pdf)$|[.-]lock\.\w+$|(^|/)(license|changelog|readme)[^/.]*(\.txt)?$",
);
static SNAPSHOT: Pattern = Pattern::new(
    r"(?i)\.(snap|snapshot|ambr|golden|stderr|stdout|out)$|(^|[/._-])(snapshots?|goldens?|approved|verified|expected|baselines?|want)[/._-]",
);
static SETTINGS: Pattern = Pattern::new(
    r"(?i)\.(toml|ini|cfg|ya?ml|json[c5]?|xml|gradle|gradle\.kts|properties|opts|config)$|[.-](config|conf|workspace)(\.\w+)?\.[cm]?[jt]s$|(^|/)(\.\w+rc(\.\w+)?|\.flake8|pylintrc|\.\w*(lint|prettier)ignore)$",
);
static SCRIPT: Pattern = Pattern::new(
    r"(?i)\.(sh|bash|zsh|mk|ps1|bat|cmd)$|(^|/)((gnu)?makefile|justfile|jenkinsfile|dockerfile|rakefile|noxfile\.py|tasks\.py)$|(^|/)(scripts?|ci|bin|hack|tools|\.husky)/[^.]*$|^(scripts?|ci)/(run|check|ci)[^/]*\.(py|[cm]?js)$",
);
static TESTS: Pattern = Pattern::new(
    r"(^|[/._-])(?i:tests?|specs?|e2e|cy|conftest|testutils?|testhelpers?|testdata|mocks)([/._-]|$)|[a-z](Tests?|Spec|IT|TestCase)[./]|(^|/)(testing/|Test[A-Z]|setupTests|(jest|vitest)\.setup)",
);
static CODE: Pattern = Pattern::new(
    r"\.(rs|py|go|java|[cm]?[jt]sx?|rb|bats|c|cc|cpp|cxx|h|hpp|clj|cs|dart|exs?|hs|kts?|lua|php|scala|swift|groovy|vue|svelte)$",
);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Product,
    Tests,
    /// Recorded output.
    Snapshot,
    /// Other data that tests read.
    Fixture,
    Settings,
    Script,
    Prose,
}

impl Purpose {
    pub(crate) fn of(path: &str) -> Self {
        let (is_code, is_for_tests) = (CODE.is_in(path), TESTS.is_in(path));
        let is_script = SCRIPT.is_in(path);
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let is_among_tests = TESTS.is_in(folder) || folder.contains("fixtures");
        let is_data = ["fixtures", "data", "cases", "vectors"].iter().any(|it| path.contains(it));
        if SNAPSHOT.is_in(path) && !is_code && !is_script && (is_for_tests || !PROSE.is_in(path)) {
            Self::Snapshot
        } else if is_among_tests && is_data && !is_code {
            Self::Fixture
        } else if PROSE.is_in(path) {
            Self::Prose
        } else if SETTINGS.is_in(path) {
            Self::Settings
        } else if is_script {
            Self::Script
        } else if is_code {
            if is_for_tests { Self::Tests } else { Self::Product }
        } else if is_among_tests {
            Self::Fixture
        } else {
            Self::Prose
        }
    }
}

/// A file's name without its folder and extensions; for `mod.rs`, its folder's.
pub(crate) fn stem(path: &str) -> &str {
    let name = path.trim_end_matches("/mod.rs").rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}
