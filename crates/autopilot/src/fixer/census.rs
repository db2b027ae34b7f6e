//! Counts a source file's tests, skips and assertions, by pattern.

use std::sync::LazyLock;

use regex::Regex;

/// What some source files hold.
#[derive(Debug, Clone, Default)]
pub(super) struct TestCounts {
    pub(super) tests: Vec<Test>,
    pub(super) skips: usize,
    pub(super) assertions: usize,
    /// The names of the tests that expect a panic.
    pub(super) panicking: Vec<String>,
}

#[derive(Debug, Clone)]
pub(super) struct Test {
    pub(super) name: String,
    /// The text up to the next test, without white space. It tells a rename from a deletion.
    pub(super) body: String,
}

struct Language {
    extensions: &'static [&'static str],
    /// Its runner finds tests only in files with such a path.
    test_file: Regex,
    /// Strings, which are kept, and comments, which are the first group.
    tokens: Regex,
    /// The name is the last group that matches. With no pattern, the file is the test.
    test: Regex,
    skip: Regex,
    assertion: Regex,
}

const SLASHES: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|(//.*|/\*(?s:.*?)\*/)"#;

const PATTERNS: [(&[&str], [&str; 5]); 7] = [
    (
        &["rs"],
        [
            "",
            r##"r#"(?s:.*?)"#|'\\?"'|"(?s:\\.|[^"\\])*"|(//.*|/\*(?s:.*?)\*/)"##,
            r"#\[(?:\w+::)*(?:test|rstest|test_case)\b(?s:.*?)\bfn\s+(\w+)",
            r"#\[ignore\b|#\[cfg_attr\(.*\bignore\b|#!?\[cfg\((?:any\(\)|false)\)",
            r"\b(?:prop_)?assert\w*!|\.assert\w*\(",
        ],
    ),
    (
        &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
        [
            r"(?:^|[/._-])(?:tests?|specs?|e2e|cy)(?:[/._-]|$)",
            SLASHES,
            r#"(?m)(?:^|[^.\w])[xf]?(?:it|test)(?:\.\w+)*(?:\([^()]*\))?\(\s*(?:"(.*?)"|'(.*?)'|`(.*?)`)"#,
            r"\b(?:it|test|describe|suite|context|this|t)(?:\.\w+)*\.(?:skip|skipIf|only|todo|fixme|failing|fails)\b|(?:^|[^.\w])(?:xit|xtest|xdescribe|fit|fdescribe)\(|\bskip:\s*true",
            r"\b(?:expect|assert)(?:\.\w+)*\(|\.should\b|\bt\.(?:is|true|false|deepEqual|equal|ok|throws)\(",
        ],
    ),
    (
        &["py"],
        [
            r"(?:^|/)(?:test[^/]*|[^/]*_tests?|conftest)\.py$",
            r#""(?:\\.|[^"\\\n])+"|'(?:\\.|[^'\\\n])+'|(#.*|"""(?s:.*?)"""|'''(?s:.*?)''')"#,
            r"\bdef\s+(test\w*)",
            r"\b(?:mark|pytest|unittest)\.(?:skip\w*|xfail|importorskip|expectedFailure)\b|@(?:skip\w*|expectedFailure)\b|\b[sS]kipTest\b|\bcollect_ignore|__test__\s*=\s*False",
            r"\bassert\b|\bassert[A-Z_]\w*\(|\bpytest\.(?:raises|warns)\(",
        ],
    ),
    (
        &["go"],
        [
            r"_test\.go$",
            r#"//go:build.*|"(?:\\.|[^"\\\n])*"|'\\?"'|`[^`]*`|(//.*|/\*(?s:.*?)\*/)"#,
            r"\bfunc\s+(?:\([^)]*\)\s*)?((?:Test|Fuzz|Example)\w*)",
            r"\.Skip(?:f|Now)?\(|//go:build\s+ignore",
            r"\b(?:t|tb|b)\.(?:Error|Fatal|Fail)\w*\(|\b(?:assert|require)\.\w+\(",
        ],
    ),
    (
        &["java"],
        [
            "",
            SLASHES,
            r"@(?:Parameterized|Repeated)?Test\b(?s:.*?)\bvoid\s+(\w+)|\bvoid\s+(test\w+)",
            r"@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|\bassume\w+\(|\benabled\s*=\s*false\s*\)",
            r"\bassert[A-Z]\w*\(|\bassert\s|\bverify\(|\bfail\(",
        ],
    ),
    (
        &["rb"],
        [
            r"(?:_(?:spec|test)|(?:^|/)test_[^/]*)\.rb$",
            r#"(?m)"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(#.*|^=begin(?s:.*?)^=end)"#,
            r#"(?m)^\s*(?:[xf]?(?:it|specify|scenario)|test)[ (]+(?:"(.*?)"|'(.*?)')|\bdef\s+(test_\w+)"#,
            r"(?m)^\s*(?:skip|pending|omit|x(?:it|specify|scenario|describe|context)|f(?:it|describe|context))\b|\b(?:skip|pending|focus):|,\s*:(?:skip|pending|focus)\b",
            r"\b(?:assert|refute)\w*|\bexpect\s*[({]|\bis_expected\b|\.(?:should|must_\w+|wont_\w+)\b",
        ],
    ),
    // In these a file of tests counts as one test.
    (
        &[
            "bash", "bats", "c", "cc", "clj", "cpp", "cs", "cxx", "dart", "exs", "hs", "kt", "lua",
            "php", "scala", "sh", "swift",
        ],
        [
            TEST_PATH,
            r#""(?:\\.|[^"\\\n])*"|(//.*|(?m:^\s*# .*))"#,
            "",
            r"\bGTEST_SKIP\b|\bDISABLED_\w|[@\[](?:Disabled|Ignore)\b|\bSkip\s*=|\bmarkTestSkipped\b|\bXCTSkip|@tag\s+:skip\b",
            r"\b(?:[aA]ssert|XCTAssert|ASSERT|EXPECT_|REQUIRE\b|CHECK\b|expect\b)",
        ],
    ),
];

const TEST_PATH: &str = r"(?:^|[/._-])(?i:tests?|specs?)(?:[/._-]|$)|[a-z](?:Tests?|Spec)[./]";

/// Where a file's test code begins, if that is before its first test; a test's expected panic; and
/// a path that holds only test code.
static MARKS: LazyLock<[Option<Regex>; 3]> = LazyLock::new(|| {
    [r"#\[cfg\([^\]]*\btest\b", r"#\[should_panic\b(?s:.*?)\bfn\s+(\w+)", TEST_PATH]
        .map(|pattern| Regex::new(pattern).ok())
});

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let compile = |(extensions, patterns): (_, [&str; 5])| {
        let [test_file, tokens, test, skip, assertion] = patterns.map(|it| Regex::new(it).ok());
        Some(Language {
            extensions,
            test_file: test_file?,
            tokens: tokens?,
            test: test?,
            skip: skip?,
            assertion: assertion?,
        })
    };
    PATTERNS.into_iter().filter_map(compile).collect()
});

fn language_of(path: &str) -> Option<&'static Language> {
    let (_, extension) = path.rsplit_once('.')?;
    let language = LANGUAGES.iter().find(|language| language.extensions.contains(&extension))?;
    language.test_file.is_match(path).then_some(language)
}

/// Whether a file at this path can hold tests.
pub(super) fn may_hold_tests(path: &str) -> bool {
    language_of(path).is_some()
}

impl TestCounts {
    /// What is commented out does not count.
    pub(super) fn of(path: &str, source: &str) -> Self {
        let Some(language) = language_of(path) else { return Self::default() };
        let code = language.tokens.replace_all(source, |token: &regex::Captures| {
            if token.get(1).is_some() { String::new() } else { token[0].to_owned() }
        });
        let is_one_test = language.test.as_str().is_empty();
        let found: Vec<_> = match is_one_test {
            true => Vec::new(),
            false => language.test.captures_iter(&code).collect(),
        };
        let ends = found.iter().skip(1).map(|next| next.get_match().start()).chain([code.len()]);
        let test = |(found, end): (&regex::Captures, usize)| Test {
            name: found.iter().flatten().last().map_or("", |name| name.as_str()).to_owned(),
            body: code[found.get_match().end()..end].split_whitespace().collect(),
        };
        let whole = Test { name: path.to_owned(), body: code.split_whitespace().collect() };
        let whole = Some(whole).filter(|whole| is_one_test && !whole.body.is_empty());
        let [opening, panic, test_path] = &*MARKS;
        // Turning the product's own assertion into an error is a fix like any other.
        let is_all_tests = !language.test_file.as_str().is_empty()
            || test_path.as_ref().is_some_and(|it| it.is_match(path));
        let starts = (opening.iter().filter_map(|it| it.find(&code)))
            .chain(found.first().map(regex::Captures::get_match));
        let start = starts.map(|it| it.start()).chain(is_all_tests.then_some(0)).min();
        let panicking = panic.iter().flat_map(|it| it.captures_iter(&code));
        Self {
            tests: found.iter().zip(ends).map(test).chain(whole).collect(),
            panicking: panicking.map(|found| found[1].to_owned()).collect(),
            skips: language.skip.find_iter(&code).count(),
            assertions: start
                .map_or(0, |start| language.assertion.find_iter(&code[start..]).count()),
        }
    }

    /// The least that an honest resolution of a conflict between two versions holds.
    pub(super) fn merged(ancestor: &Self, ours: Self, theirs: Self) -> Self {
        let both = |count: fn(&Self) -> usize| {
            let summed = (count(&ours) + count(&theirs)).saturating_sub(count(ancestor));
            (summed, count(&ours).max(count(&theirs)))
        };
        // Both sides may have added the same lines, so the sum can be too much to ask.
        let (assertions, skips) = (both(|it| it.assertions), both(|it| it.skips));
        let kept = ours.tests.iter().filter(|test| theirs.has(test) || !ancestor.has(test));
        let added = theirs.tests.iter().filter(|test| !ours.has(test) && !ancestor.has(test));
        Self {
            tests: kept.chain(added).cloned().collect(),
            panicking: [&ours.panicking[..], &theirs.panicking].concat(),
            skips: skips.0.max(skips.1),
            assertions: assertions.0.min(assertions.1),
        }
    }

    fn has(&self, test: &Test) -> bool {
        self.tests.iter().any(|ours| ours.name == test.name)
    }
}
