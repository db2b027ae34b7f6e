//! How much one line says about a failure.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// From least to most telling.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// It matters only where warnings fail the build.
    Warning,
    /// It uses a word of failure, or is a program's own log.
    Hint,
    /// It says that something failed, but not why.
    Outcome,
    /// It is an error, but a test that passes may have provoked it.
    Error,
    /// It names a test that failed.
    Failure,
    /// It is a tool's diagnostic, or says what a failed test found.
    Diagnosis,
}

/// What task runners, containers and clocks put before a tool's own line.
const PREFIXES: &[&str] = &[
    r"^#\d+ \d+\.\d+ |^\d+\.\d{2,3} |^[\w.-]+[-_]\d+ +\| |^\[(\d+|\d\d:\d\d:\d\d)\] ",
    r"^[@\w/.-]+[: ](test|build|lint|check|typecheck)[\w:-]*: ",
    r#"^\{"Time":.*"Output":""#,
];

/// What goes well, and the frames of libraries.
const ROUTINE: &[&str] = &[
    r"\.\.\. (ok|ignored|skipped)\b|\b(PASSED|SKIPPED|XFAIL)\b|^\s*(ok|PASS|--- (PASS|SKIP):|=== \w+|✓|✔|√|\?) ",
    r"^\++ \w+ .*['\x22]|^\[command\]|^(go: downloading|# Subtest:|> Task \S+( [A-Z-]{7,})?$)",
    r"^\s*(\[INFO\] )?(Compiling|Checking|Download(ing|ed)|Collecting|Installing|Requirement already) ",
    r"test result: ok|\bFailures: 0, Errors: 0\b|\b0 errors\b.*\b0 warnings|^\S+\.py [.sx]+ +\[",
];
const FRAMES: &[&str] = &[
    r"^\s*at .*(node_modules|node:|<anonymous>\)$|/rustc/)|^\s*\.\.\. \d+ (more|common)",
    r"^\s*at (\S+/)?(java|jdk|sun|org\.(junit|gradle|apache\.maven|springframework))\.",
    r"^\s*\d+: +(0x\w+ - )?<?(std|core|alloc|rust_begin)|^note: run with `RUST_BACKTRACE|^\s*[\^~]+$",
];

/// A line with a time or a level is a running program's, and passing tests print many.
const LOGGED: &[&str] = &[
    r"^\W{0,3}(\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d:\d\d|^[EWI]\d{4} \d\d:|^time=|\blevel\W{1,3}(?i:error|warn|info)",
    r"^(ERROR|WARNING|CRITICAL)(:[\w.]+:| {2,}\S+:\S+:\d+ )|^\s*(console\.(error|warn)|std(err|out) \|)",
    r"^\s+\w+_test\.go:\d+: ",
];

const WARNINGS: &[&str] = &[
    r"(?i:^\W*(npm )?warn(ing)?\b)|\w*[Ww]arning( ?\[[\w-]+\])?: |^\s*\d+:\d+\s+warning\s|^w: |: note: |\[WARN\]",
];
const FATAL_WARNINGS: &[&str] = &[
    r"-Werror|(?i:too many warnings|warnings (found|as errors|were)|style issues|checkstyle|checks have not been met)",
];

/// What build tools say last, whatever went wrong.
const OUTCOMES: &[&str] = &[
    r"^Process completed with exit code|^❌  Failure - |^exit status \d|^FAIL$|^FAIL\s+\S+\s+([\d.]+s|\[\w+ failed\])$",
    r"^error: (could not compile|aborting due to|(doc)?test (run )?failed|\d+ targets? failed|recipe )",
    r"^test result: FAILED|^\s*(Tests|Test Suites|Test Files):? .*failed|\b\d+ (failed|errors?)\b.* in \d|^FAILED \(\w+=",
    r"^npm (ERR!|error)( *$| (path |command |A complete log|errno |Lifecycle|workspace|location|code \d))|ELIFECYCLE|^error Command failed",
    r"^g?make(\[\d+\])?: \*\*\* \[|^ninja: build stopped|^(FAILURE: Build|BUILD FAILED)|^✖ \d+ problems?|^Found \d+ errors?",
    r"^\[ERROR\]( *$| (To see|Re-run|For more|-> \[Help|\[Help|Please refer|See |After correcting|  mvn|Tests run:))",
];

const FAILURES: &[&str] = &[
    r"^\s*(--- FAIL: |(TRY \d+ )?(FAIL(ED)?|TIMEOUT|SIG[A-Z]+) +\[|FAIL(ED)?\b|\[ +FAILED +\]|not ok |● |✕ |✖ |✗ |× |✘ )",
    r"\bFAILED( +\[ *\d+%\])?$|^---- .* stdout ----|^_{3,} .* _{3,}$|^ERROR: \w+ \([\w.]+\)|^ERROR \S+\.py\b",
    r"<<< (FAILURE|ERROR)!|^\s+\d+\) \S|^\s*\d+ failing$|^\W*(?i:stderr)(:| ─)|^⎯+ Unhandled|^\[ERROR\] (Failures|Errors): *$",
];

const DIAGNOSES: &[&str] = &[
    // Compilers, linkers and linters.
    r"^error\[\w+\]: |\S[:(]\d+([:,]\d+)?\)?(:| -) (fatal )?error\b|^(\[ERROR\] )?\S+\.\w+:(\d+:\d+:|\[\d+,\d+\]) |^\s*\d+:\d+\s+error\s",
    r"^e: |^Diff in |undefined (reference|symbol)|^[A-Z]{1,4}\d{3,4} (\[\*\] )?[A-Z`]|^(vet: \S+|\S+\.go:\d+): |(?i:^would reformat)",
    // Test runners.
    r"^E {2,}\S|^\[ERROR\] {2,}\w+\.\w+|^FAILED \S+ - |^panic: |^fatal error: |DATA RACE|has overflowed its stack",
    r"What went wrong:|(?i:coverage.*(not (met|reached)|does not meet|less than|below))|Rule violated",
    // Package managers.
    r"^ERROR: (Cannot install|Could not find a version|No matching)|conflict is caused by|No solution found|\bERR_PNPM_",
    r"^npm (ERR!|error) (Could not resolve|Found:|peer |notarget No|404 +(Not|')|Missing:|Invalid:|`npm ci`)|^error: failed to select",
];

const ERRORS: &[&str] = &[
    r"(^|[:)\]] |^\s+)(?i:(fatal )?error)( ?\[[\w-]+\]| [A-Z]+\d+)?: |^error \w",
    r"^\s*(\[(ERROR|FATAL)\]|ERROR\b|Error [(\[]|FATAL\b|fatal: |E: |CMake Error|npm (ERR!|error) |go: )",
    r"panicked at |^\s*Caused by:|(^\s*|: )([\w$]+\.)*\w*(Error|Exception|Interrupt|Failure)( \[\w+\])?(: |$)",
    r"^([a-z_]\w*\.)+[A-Z]\w+: |^Exception in thread",
    // The machine.
    r"Segmentation fault|\bSIG(SEGV|ABRT|KILL|BUS|ILL)\b|\bKilled\b|(?i:out of memory)",
    r"^\S+: (line )?\d+: \S|^[\w./-]+: (cannot|can't|failed to|unable to|could not) |^curl: \(\d+\)|Permission denied",
    r"No space left on device|command not found|^CONFLICT \(",
];

/// In the report of a failed test, these say what it found.
const FINDINGS: &[&str] = &[
    r"^\W*(?i:expected|received|actual|left|right|got|want(ed)?|but was|assertion)\b|^\s*[-+] +\S|^\s*\w+_test\.go:\d+: ",
    r"^\s*(thrown: |Cannot find |Exceeded timeout|Unable to find)",
];
/// What follows is only what the failed test printed.
const ASIDES: &[&str] = &[r"^-+ Captured |^=+ (warnings summary|.*coverage)|^\s*● Console"];

const HINTS: &[&str] = &[
    r"(?i:err(or|!)|fail|fatal|panic|exception|assertion|abort|denied|not found|no such|missing)",
    r"(?i:timed? ?out|cannot|can't|could not|couldn't|unable to|invalid|unexpected|undefined|refus)",
    r"(?i:killed|interrupt|cancel|exit (code|status)|exceeded|mismatch|out of date)|SIG[A-Z]{3}|\*\*\*",
];

struct Rules {
    prefixes: Regex,
    routine: Regex,
    frames: Regex,
    findings: Regex,
    asides: Regex,
    fatal_warnings: Regex,
    /// Matches if any of `ranks` does, so that most lines cost one search.
    any: Regex,
    /// The first that matches decides.
    ranks: [(Regex, Rank); 7],
}

static RULES: LazyLock<Result<Rules, regex::Error>> = LazyLock::new(|| {
    let any = |patterns: &[&str]| RegexBuilder::new(&patterns.join("|")).unicode(false).build();
    Ok(Rules {
        prefixes: any(PREFIXES)?,
        routine: any(ROUTINE)?,
        frames: any(FRAMES)?,
        findings: any(FINDINGS)?,
        asides: any(ASIDES)?,
        fatal_warnings: any(FATAL_WARNINGS)?,
        any: any(&[WARNINGS, OUTCOMES, FAILURES, DIAGNOSES, ERRORS, HINTS].concat())?,
        ranks: [
            (any(OUTCOMES)?, Rank::Outcome),
            (any(LOGGED)?, Rank::Hint),
            (any(&[r"^\S+: (warning|note): "])?, Rank::Warning),
            (any(DIAGNOSES)?, Rank::Diagnosis),
            (any(FAILURES)?, Rank::Failure),
            (any(WARNINGS)?, Rank::Warning),
            (any(ERRORS)?, Rank::Error),
        ],
    })
});

fn is(rule: fn(&Rules) -> &Regex, line: &str) -> bool {
    RULES.as_ref().is_ok_and(|rules| rule(rules).is_match(line.as_bytes()))
}

/// The tool's own line.
pub(crate) fn unprefixed(line: &str) -> &str {
    let prefix = RULES.as_ref().ok().and_then(|rules| rules.prefixes.find(line.as_bytes()));
    prefix.and_then(|prefix| line.get(prefix.end()..)).unwrap_or(line)
}

/// Ranks a line by itself.
pub(crate) fn of(line: &str) -> Option<Rank> {
    if !is(|rules| &rules.any, line) || is_routine(line) || is_frame(line) {
        return None;
    }
    let found = RULES.as_ref().ok()?.ranks.iter().find(|(rule, _)| rule.is_match(line.as_bytes()));
    Some(found.map_or(Rank::Hint, |(_, rank)| *rank))
}

pub(crate) fn is_routine(line: &str) -> bool {
    is(|rules| &rules.routine, line)
}

pub(crate) fn is_frame(line: &str) -> bool {
    is(|rules| &rules.frames, line)
}

pub(crate) fn is_finding(line: &str) -> bool {
    is(|rules| &rules.findings, line)
}

pub(crate) fn is_aside(line: &str) -> bool {
    is(|rules| &rules.asides, line)
}

pub(crate) fn makes_warnings_fatal(line: &str) -> bool {
    is(|rules| &rules.fatal_warnings, line)
}
