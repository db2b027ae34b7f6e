//! How much one line says about a failure.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// From least to most telling.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// It uses a word of failure.
    Hint,
    /// It says that something failed, but not why.
    Outcome,
    /// It names a failing test, or gives a diagnostic.
    Cause,
}

/// Every line that any rule matches holds one of these, so most lines cost one quick search.
const WORDS: &[&str] = &[
    r"(?i:err(or|!)|fail|fatal|panic|exception|assertion|abort|denied|not found|no such|no space)",
    r"(?i:timed? ?out|cannot|can't|could not|couldn't|unable to|invalid|unexpected|undefined)",
    r"(?i:killed|segmentation|out of memory|interrupt|cancel|exit (code|status)|exceeded|refused)",
    r"went wrong|Caused by|Diff in |DATA RACE|CONFLICT|not ok |SIG[A-Z]{3}|\*\*\*|●|✕|✖|✗|×",
    r"^[Ee]:? |\.\w+:\d+:\d+: ",
];

/// Lines that only look like failures.
const HARMLESS: &[&str] = &[
    r"\.\.\. (ok|ignored|skipped)\b|\b(PASSED|SKIPPED|XFAIL)\b|^\s*(ok|PASS|--- PASS:|=== RUN|✓|✔|√) ",
    r"^\++ |^\[command\]",
    r"^\s*(Compiling|Checking|Download(ing|ed)|Collecting|Installing|Requirement already) ",
    r"(?i:^\W*(npm )?warn(ing)?\b)|\w*[Ww]arning: |: note: ",
    r"test result: ok|\b(Failures: 0, Errors: 0|0 errors)\b",
];

/// What build tools say last, whatever went wrong.
const OUTCOMES: &[&str] = &[
    r"^Process completed with exit code|^❌  Failure - |^exit status \d|^FAIL$",
    r"^error: (could not compile|aborting due to|test failed, to rerun|\d+ targets? failed)",
    r"^test result: FAILED|^\s*(Tests|Test Suites|Test Files):? .*failed|\b\d+ failed\b.* in \d",
    r"^npm (ERR!|error) (code |path |command |A complete log|errno )|ELIFECYCLE",
    r"^g?make(\[\d+\])?: \*\*\* \[|^ninja: build stopped|^(FAILURE: Build|BUILD FAILED)",
    r"^\[ERROR\]( *$| (To see|Re-run|For more|-> \[Help|\[Help))",
];

const CAUSES: &[&str] = &[
    // Compilers, linkers and linters.
    r"(^|[:)\]] |^\s+)(?i:(fatal )?error)( ?\[[\w-]+\]| [A-Z]+\d+)?: ",
    r"^\s*\S+\.\w+:\d+:\d+: |^\s+\d+:\d+\s+error\s|^e: |^Diff in |undefined (reference|symbol)",
    r"^\s*(\[(ERROR|FATAL)\]|ERROR\b|Error [(\[]|FATAL\b|fatal: |E: |CMake Error|npm (ERR!|error) )",
    // Test runners.
    r"^\s*(--- FAIL: |FAIL(ED)?\b|\[ +FAILED +\]|not ok |● |✕ |✖ |✗ |× )|\bFAILED$|^E {2,}\S",
    // Crashes and exceptions.
    r"panicked at |^panic: |DATA RACE|^\s*Caused by:|What went wrong:",
    r"(^\s*|: )([\w$]+\.)*\w*(Error|Exception|Interrupt)( \[\w+\])?(: |$)",
    // The machine.
    r"Segmentation fault|\bSIG(SEGV|ABRT|KILL|BUS|ILL)\b|\bKilled\b|(?i:out of memory)",
    r"No space left on device|command not found|^CONFLICT \(",
];

struct Rules {
    words: Regex,
    harmless: Regex,
    outcomes: Regex,
    causes: Regex,
}

static RULES: LazyLock<Result<Rules, regex::Error>> = LazyLock::new(|| {
    let any = |patterns: &[&str]| RegexBuilder::new(&patterns.join("|")).unicode(false).build();
    Ok(Rules {
        words: any(WORDS)?,
        harmless: any(HARMLESS)?,
        outcomes: any(OUTCOMES)?,
        causes: any(CAUSES)?,
    })
});

/// Ranks a line that a step printed.
pub(crate) fn of_output(line: &str) -> Option<Rank> {
    let (rules, line) = (RULES.as_ref().ok()?, line.as_bytes());
    if !rules.words.is_match(line) || rules.harmless.is_match(line) {
        None
    } else if rules.outcomes.is_match(line) {
        Some(Rank::Outcome)
    } else if rules.causes.is_match(line) {
        Some(Rank::Cause)
    } else {
        Some(Rank::Hint)
    }
}

/// Ranks a line that the runner marked as an error.
pub(crate) fn of_error(line: &str) -> Rank {
    if of_output(line) == Some(Rank::Outcome) { Rank::Outcome } else { Rank::Cause }
}

#[cfg(test)]
mod tests {
    use super::Rank::{Cause, Hint, Outcome};
    use super::*;

    #[test]
    fn lines_rank_by_what_they_explain() {
        RULES.as_ref().unwrap();
        for (line, rank) in [
            ("error[E0308]: mismatched types", Some(Cause)),
            ("src/a.c:3:1: fatal error: b.h: No such file or directory", Some(Cause)),
            ("src/a.ts(3,1): error TS2322: Type 'x' is not assignable", Some(Cause)),
            ("./cart.go:12:2: declared and not used: total", Some(Cause)),
            ("  3:7  error  'x' is never used  no-unused-vars", Some(Cause)),
            ("e: Cart.kt: (4, 2): Unresolved reference: total", Some(Cause)),
            ("java.lang.IllegalStateException: closed", Some(Cause)),
            ("test cart::sums ... FAILED", Some(Cause)),
            ("E       assert 3 == 4", Some(Cause)),
            ("error: could not compile `cart` (lib)", Some(Outcome)),
            ("make: *** [Makefile:3: all] Error 2", Some(Outcome)),
            ("the connection was refused", Some(Hint)),
            ("test errors::failure_is_reported ... ok", None),
            ("   Compiling thiserror v2.0.0", None),
            ("src/a.c:3:1: warning: invalid suffix", None),
            ("+ echo 'ERROR: no input'", None),
            ("Linking cart", None),
        ] {
            assert_eq!(of_output(line), rank, "{line}");
        }
    }
}
