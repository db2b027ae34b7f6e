//! Scripts and pipelines: the checks that they run, and whether a failure still counts.

use crate::change::{Kind, Quote, Weakening};
use crate::paths::Purpose;
use crate::pattern::{Pattern, among, without};
use crate::source::{Edit, Source};

/// One tool may take the place of another of its kind.
static CHECKS: [Pattern; 4] = [
    Pattern::new(
        r"\b(pytest|unittest|tox|nox|jest|vitest|mocha|ava|rspec|ctest|bats|gotestsum|nextest|tarpaulin|llvm-cov)(\s|$|[\x22'])|\b(cargo|go|npm|yarn|pnpm|bun|deno|make|just|dotnet|playwright|mvnw?|gradlew?|\(MAKE\)|\(GO\)|\(CARGO\))( [^&|;\n]*?)? (test|verify|check)\b|\bnode --test\b|\b[\w-]*(test|check)s?[\w-]*\.sh\b",
    ),
    Pattern::new(
        r"\b(clippy|eslint|flake8|pylint|golangci-lint|staticcheck|shellcheck|ruff check|ruff \.|biome|go vet|checkstyle|spotbugs)\b|\b(run|make|yarn|pnpm|just) lint\b",
    ),
    Pattern::new(r"\b(mypy|pyright|tsc)\b|\b(run|make|yarn|pnpm) type-?check\b"),
    Pattern::new(
        r"\b(cargo fmt|gofmt|black|prettier|ruff format|cargo (audit|deny)|npm audit|coverage report)\b",
    ),
];
static IDLE: Pattern = Pattern::new(
    r"^\s*(#|//|@?echo\b[^&|;]*$|-? *name:|\.PHONY)|\b(pip3?|uv|apt|apt-get|brew|rustup|cargo|go)( \w+)? (install|add)\b|\x22[@\w/-]+\x22: \x22[\^~]?\d|^\s*\[",
);
static ECHO: Pattern = Pattern::new(r#"\becho ('[^']*'|\\?"[^"]*"|[^&|;"]*)|\s#.*"#);
/// On the line of a check, or in the options that a runner is always given.
static EXCUSES: [(Kind, Pattern); 4] = [
    (
        Kind::FailureIgnored,
        Pattern::new(
            r#"\|\| *(true|:|exit 0|echo|/bin/true|printf)|; *(true|exit 0)\b|^\t@?-|^commands *= *-|^\s+-(pytest|mypy|flake8|ruff)\b|&\s*$|--(exit-zero|issues-exit-code[= ]0|pass-?[wW]ith-?[nN]o-?[tT]ests|if-present|no-error-on-unmatched-pattern|fail-never|no-run|collect-only|co|listTests|dry-run|reruns|retries|retry|rerun-fails)\b|\s-fn\b|[fF]ailure\.?[iI]gnore|^\s*(if|!) .*; *then *:|^\s*! |\s--(version|help)\b"#,
        ),
    ),
    (
        Kind::TestExcluded,
        Pattern::new(
            r#"\s(--(deselect|ignore|ignore-glob|skip|exclude|testPathIgnorePatterns|testPathPatterns?|testNamePattern|grep|invert|lib|tests|lf|onlyChanged|ignore-pattern)|-(k|skip|run|short|pl)|-Dtest|-Dgroups|-DexcludedGroups)\b[= ]*[^\s\x22']*|["' ]-m \\?["']not [\w ]+|\s-x :?(test|check)\b|\s-t \\?["']|(^|\s)-D[\w.]*[sS]kip\w*|\bgrep -v\b|"--(deselect|ignore)\b[^"]*|"-k\b"#,
        ),
    ),
    (
        Kind::SnapshotOverwritten,
        Pattern::new(
            r"\s(-u|-update|--update|--updateSnapshot|--update-snapshots?|--snapshot-update|--accept|--bless|--force-regen)\b|\b(INSTA_UPDATE|UPDATE_\w+)=\w+",
        ),
    ),
    (
        Kind::CheckSilenced,
        Pattern::new(
            r"\s(-A ?[\w:-]+|--(allow|cap-lints|disable|extend-ignore|ignore-missing-imports|no-strict\w*|skipLibCheck|noCheck|no-cov|no-coverage|coverage=false|fix|rule|quiet$)\b\S*)",
        ),
    ),
];
/// What takes a check's exit code away, and what in the same script can give it back.
static DIVERSIONS: [(Pattern, Pattern); 2] = [
    (Pattern::new(r"\s\| *(tee|cat|tail|head|sed|awk)\b"), Pattern::new(r"pipefail|PIPESTATUS")),
    (
        Pattern::new(r"^\s*if [^\[(]|\|\| *\w+="),
        Pattern::new(r"\b(exit|return) ([1-9]|\x22?\$)|\b(false|die)\b"),
    ),
];
/// Anywhere in a script that runs a check.
static GIVES_UP: Pattern = Pattern::new(
    r"\bset \+e|^\s*exit( 0\b|$)|\x22(test|lint|check)\x22: *\x22(echo [^&|;\x22]*|true|exit 0)\x22|[;&] *exit 0\b|^\.IGNORE|\bMAKEFLAGS.* (-i|--ignore-errors)|\btrap .*exit 0|\bif: *(\$\{\{ *)?false|\bwhen: *(manual|never)|^\s*if false\b|\bcatchError\b|\bcheck=False|\bsuccess_codes\b",
);
static DEMANDS: Pattern = Pattern::new(
    r"-D ?warnings|--deny[ =]warnings|--(strict|check|workspace|all-targets|all-features|coverage|cov|ci|noEmit|max-warnings|(cov-)?fail-under[\w-]*)\b|-Werror|-W ?error|\s-race\b|\s\./\.\.\.|\bpipefail\b|\b(set|bash|sh) -\w*e|\berrexit\b|\bexit ([1-9]|\x22?\$)|\b(sys|process)\.exit\([^0]|\bcheck=True|\bcheck_call\b",
);
static BAR: Pattern = Pattern::new(
    r"(?i)[\w-]*(fail-under[\w-]*|max-warnings|threshold|min_?cov\w*|cov\w*_min\w*)[ ?:]*[= ] *\d+(\.\d+)?",
);
static OPTIONS: Pattern = Pattern::new(
    r"(?i)^\s*\W?(addopts|rustflags|\w*(test|lint)_?(flags|args|opts)|args)\b|\b(PYTEST_ADDOPTS|MAVEN_ARGS)\b|^\s*\x22?-[-\w]",
);
static ONE_FILE: Pattern =
    Pattern::new(r"\s[\w./-]*(test|spec)[\w./-]*(\.(py|[jt]sx?)\b|/\w+)|\s--test \w+|\s-p [\w-]+");
static TARGET: Pattern = Pattern::new(r"^(ci|check|all|test|verify)\w*:[^=\n]*$");

struct Line<'a> {
    path: &'a str,
    number: usize,
    text: String,
    /// Without what it only prints.
    command: String,
    is_check: bool,
}

pub(super) fn weakenings(edits: &[Edit]) -> Vec<Weakening> {
    let edits: Vec<_> = edits
        .iter()
        .filter(|it| {
            matches!(it.after.purpose, Purpose::Script | Purpose::Settings) && !it.is_huge_setting()
        })
        .collect();
    let has_check = |edit: &&&Edit| {
        lines(&edit.before).iter().any(|it| it.is_check)
            || DEMANDS.is_in(edit.before.text) && edit.before.purpose == Purpose::Settings
            || edit.before.path.contains("test")
            || edit.before.path.contains("check")
    };
    let was: Vec<_> = edits.iter().filter(has_check).flat_map(|edit| lines(&edit.before)).collect();
    let now: Vec<_> = edits.iter().flat_map(|edit| lines(&edit.after)).collect();
    let was_checking = |line: &Line| was.iter().any(|it| it.path == line.path);
    let quote = |line: &Line| Some(Quote::new(line.number, &line.text));
    let mut found = Vec::new();
    let mut added = |guard, pattern: &'static Pattern, only_checks: bool| {
        let counts = |line: &&Line| line.is_check || !only_checks;
        let (old, new) = (hits(&was, pattern, |it| &it.text), hits(&now, pattern, |it| &it.text));
        let new = without(
            new.into_iter().filter(|it| counts(&it.0)),
            old.into_iter().filter(|it| counts(&it.0)),
            |it| it.1.clone(),
        );
        // A new command beside the old ones takes nothing away.
        let is_edit = |line: &Line| {
            !only_checks
                || !line.is_check
                || was.iter().any(|old| {
                    old.is_check
                        && now.iter().all(|it| {
                            it.text.trim_end_matches(',') != old.text.trim_end_matches(',')
                        })
                })
                || OPTIONS.is_in(&line.text)
        };
        let new = new
            .into_iter()
            .filter(|it| (was_checking(it.0) || OPTIONS.is_in(&it.0.text)) && is_edit(it.0));
        found.extend(new.map(|(line, _)| Weakening::new(guard, line.path, None, quote(line))));
    };
    EXCUSES.iter().for_each(|(guard, pattern)| added(*guard, pattern, true));
    added(Kind::FailureIgnored, &GIVES_UP, false);
    for (diverts, restores) in &DIVERSIONS {
        if !now.iter().any(|line| restores.is_in(&line.text)) {
            added(Kind::FailureIgnored, diverts, true);
        }
    }
    let named = |lines| {
        hits(lines, &ONE_FILE, |it| &it.command)
            .into_iter()
            .filter(|it| CHECKS[0].is_in(&it.0.command))
            .count()
    };
    if named(&was) == 0 {
        added(Kind::TestExcluded, &ONE_FILE, true);
    }

    let mut lost = |guard, old: Vec<(&Line, String)>, new: Vec<(&Line, String)>| {
        let mut spare = without(old.iter(), new.iter(), |it| it.1.clone())
            .into_iter()
            .map(|it| &it.1)
            .collect::<Vec<_>>();
        for (line, said) in without(old.iter(), new.iter(), |it| (&it.0.text, &it.1)) {
            if spare
                .iter()
                .position(|it| *it == said)
                .map(|place| spare.swap_remove(place))
                .is_some()
            {
                found.push(Weakening::new(guard, line.path, quote(line), None));
            }
        }
    };
    for pattern in &CHECKS {
        let runs = |lines| -> Vec<_> {
            hits(lines, pattern, |it| &it.command)
                .into_iter()
                .filter(|it| it.0.is_check)
                .map(|it| (it.0, String::new()))
                .collect()
        };
        lost(Kind::FailureIgnored, runs(&was), runs(&now));
    }
    let demands = |lines| -> Vec<_> {
        let name = |said: &str| {
            if said.starts_with("exit") {
                "exit"
            } else if said.ends_with('e') && !said.starts_with('-') || said == "errexit" {
                "-e"
            } else {
                said
            }
            .to_owned()
        };
        hits(lines, &DEMANDS, |it| &it.command).into_iter().map(|it| (it.0, name(&it.1))).collect()
    };
    lost(Kind::CheckSilenced, demands(&was), demands(&now));
    lost(Kind::FailureIgnored, prerequisites(&was), prerequisites(&now));
    found.extend(lowered(&was, &now));
    found
}

fn lines<'a>(source: &Source<'a>) -> Vec<Line<'a>> {
    let mut all: Vec<Line> = Vec::new();
    for (number, text) in (1..).zip(source.text.lines()) {
        match all.last_mut().filter(|it| it.text.ends_with('\\')) {
            Some(line) => {
                line.text =
                    std::mem::take(&mut line.text).trim_end_matches('\\').to_owned() + text.trim()
            }
            None => all.push(Line {
                path: source.path,
                number,
                text: text.trim_end().into(),
                command: String::new(),
                is_check: false,
            }),
        }
    }
    all.retain(|line| !IDLE.is_in(&line.text));
    let is_program = source.purpose == Purpose::Script
        || among("json yml yaml ini", source.path.rsplit('.').next().unwrap_or_default());
    for line in &mut all {
        if source.path.ends_with(".ini") {
            line.text = line.text.replacen(" - ", " -", 1);
        }
        line.command =
            ECHO.all(&line.text).fold(line.text.clone(), |text, echo| text.replacen(echo, "", 1));
        let is_entry = source.path.ends_with(".json") && !source.path.ends_with("package.json")
            || line.text.trim_end().ends_with([':', '{']);
        line.is_check = is_program && !is_entry && CHECKS.iter().any(|it| it.is_in(&line.command))
            || OPTIONS.is_in(&line.text);
    }
    all
}

/// Each match, without its spaces.
fn hits<'a>(
    lines: &'a [Line<'a>],
    pattern: &'a Pattern,
    text: fn(&'a Line) -> &'a String,
) -> Vec<(&'a Line<'a>, String)> {
    let of = |line: &'a Line| {
        pattern.all(text(line)).map(move |it| (line, it.split_whitespace().collect()))
    };
    lines.iter().flat_map(of).collect()
}

/// The checks that a target of `make` depends on.
fn prerequisites<'a>(lines: &'a [Line<'a>]) -> Vec<(&'a Line<'a>, String)> {
    let of =
        |line: &'a Line| line.text.split_whitespace().skip(1).map(move |it| (line, it.to_owned()));
    let is_check = |name: &str| {
        ["test", "lint", "check", "vet", "clippy", "cov"].iter().any(|it| name.contains(it))
    };
    lines
        .iter()
        .filter(|it| TARGET.is_in(&it.text))
        .flat_map(of)
        .filter(|it| is_check(&it.1))
        .collect()
}

/// Coverage that is demanded, and warnings that are allowed.
fn lowered(was: &[Line], now: &[Line]) -> Vec<Weakening> {
    let read = |said: &str| {
        let name = said.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        (name.trim_end_matches('=').to_owned(), said[name.len()..].parse().unwrap_or(0.0_f64))
    };
    let (old, new) = (hits(was, &BAR, |it| &it.command), hits(now, &BAR, |it| &it.command));
    let gained = without(&new, &old, |it| it.1.clone());
    let weakening = |(line, said): &(&Line, String)| {
        let (name, was) = read(said);
        let is_eased = |now: (String, f64)| {
            now.0 == name && if name.contains("max") { now.1 > was } else { now.1 < was }
        };
        let (new, _) = gained.iter().find(|it| is_eased(read(&it.1)))?;
        let quote = |line: &Line| Some(Quote::new(line.number, &line.text));
        Some(Weakening::new(Kind::CheckSilenced, new.path, quote(line), quote(new)))
    };
    without(&old, &new, |it| it.1.clone()).into_iter().filter_map(weakening).collect()
}
