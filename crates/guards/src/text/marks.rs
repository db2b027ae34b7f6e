//! Words in code that silence a check, focus a test or look for one.

use std::ops::Range;

use crate::change::{Kind, Quote, Weakening};
use crate::paths::Purpose::{self, Product, Script, Tests};
use crate::pattern::{Pattern, among};
use crate::source::{Edit, Source};

/// Where a mark counts.
#[derive(PartialEq)]
enum Place {
    Comments,
    Code,
}

struct Rule {
    guard: Kind,
    files: &'static [Purpose],
    place: Place,
    pattern: Pattern,
}

const fn rule(guard: Kind, files: &'static [Purpose], place: Place, pattern: &'static str) -> Rule {
    Rule { guard, files, place, pattern: Pattern::new(pattern) }
}

static RULES: [Rule; 9] = [
    rule(
        Kind::CheckSilenced,
        &[Product, Tests, Script],
        Place::Comments,
        r"\b((flake8|ruff): *)?(?i:noqa)\b(: *\w+(, *\w+)*)?|\b(type|pyright|ty): *ignore(\[[^\]]*\])?|\bmypy: *(ignore|disable|allow|no)[\w-]*|\b(pylint|rubocop|swiftlint|shellcheck|revive):? *(disable|skip-file)[\w-]*([= ][\w/, -]+)?|\bpragma: *no (cover|branch)|\b(nosec|NOSONAR|NOPMD|NOLINT\w*|CHECKSTYLE:OFF|LCOV_EXCL\w+)\b|@ts-(ignore|expect-error|nocheck)|\b(es|ts|ox|style)lint[-:]disable[\w-]*( +[\w@/]\S*(, *\S+)*)?|\beslint +\S+: *\W?(off|0)|\b(biome|deno-lint)-ignore|\b(istanbul|c8|v8) ignore|\bnolint\b(:[\w,]+)?|\blint:(file-)?ignore",
    ),
    rule(
        Kind::CheckSilenced,
        &[Product, Tests],
        Place::Code,
        r"#!?\[(cfg_attr\([^\]]*?)?(allow|expect)\([^)]*\)|#!?\[(coverage\(off\)|cfg\(not\((tarpaulin\w*|clippy|coverage)\)\))|@(Suppress\w*)\([^)]*\)|@(\w*Generated|no_type_check)\b|#pragma (warning disable|\w+ diagnostic ignored)",
    ),
    rule(
        Kind::CheckSilenced,
        &[Product],
        Place::Code,
        r"\bas (any|never|unknown as)\b|: any\b|\bcast\(Any\b",
    ),
    rule(
        Kind::SubjectFaked,
        &[Product],
        Place::Code,
        r#"\bcfg!\((not\()?test\)|#\[cfg\(not\(test\)\)\]|#\[cfg\(test\)\]\s*(return|if|let|\{)|\btesting\.Testing\(|\bflag\.Lookup\(.test\.|\w[\w.(\[]*["']?(PYTEST_\w+|JEST_WORKER_ID|VITEST|GITHUB_ACTIONS|CI|TESTING|UNDER_TEST|IS_TEST)["']|\benv\.(JEST_WORKER_ID|VITEST|GITHUB_ACTIONS|CI)\b|\b(NODE_ENV|MODE|ENV)\W* [=!]==? ["']test|(\b(if|or|and|return|not)|=) ["'](pytest|unittest)["'] (not )?in sys\.|\btypeof (jest|vi|describe|it)\b|\bos\.Args\[0\], "\.test|\w+\("(org\.junit|surefire|junit)"#,
    ),
    rule(
        Kind::TestSkipped,
        &[Tests],
        Place::Code,
        r"\b(it|test|describe|suite|context)(\.\w+)*\.only\b|^\s*(fit|fdescribe)\(|\bonly: *true|\bjest\.retryTimes\(|\bthis\.retries\(|\b(const|let|var) (it|test|describe) = (x(it|test|describe)|\w+\.skip)\b|\bx(it|test|describe) as (it|test|describe)\b",
    ),
    rule(Kind::TestSkipped, &[Product, Tests], Place::Comments, r"\bdoctest: *\+SKIP"),
    rule(
        Kind::TestExcluded,
        &[Tests],
        Place::Code,
        r#"^collect_ignore\w*(\.\w+\(| *\+?=)[^\])]*|\bdef pytest_(ignore_collect|runtest_makereport)\b|\badd_marker\([^)]*(skip|xfail)|\bitems(\[:\] *=|\.(remove|clear|pop)\()|\bpytest_deselected\b|^del [tT]est\w*|^ +\w+ = pytest\.mark\.(skip|xfail)\(|\bautouse=True\)\s*(.*\n){1,6}? +pytest\.(skip|xfail)\("#,
    ),
    rule(
        Kind::FailureIgnored,
        &[Tests],
        Place::Code,
        r#"\.exitstatus *= |\.outcome *= *["']passed|\bos\.Exit\(0\)|\bprocess\.(exit\(0\)|exitCode = 0)|\bprocess\.on\(.(uncaughtException|unhandledRejection)|\bmacro_rules! assert(_eq|_ne)?\b|\b(function expect\(|const expect = \()|\b(global(This)?\.expect|\w+\.assert\w+) *= |\bexpect\.extend\(\{\s*to(Be|Equal|StrictEqual|Throw)\b|\bt = (&testing\.T\{|new\(testing\.T\))"#,
    ),
    rule(
        Kind::SnapshotOverwritten,
        &[Tests],
        Place::Code,
        r#"\bflag\.Bool\("(update|golden)\w*", *true|\bset_var\("(INSTA_UPDATE|UPDATE_EXPECT|TRYBUILD)"#,
    ),
];
/// What an example in a Rust comment opens with, if it is run.
static RUN_EXAMPLE: Pattern = Pattern::new(r"^\s*//[/!] *```(rust)?\s*$");
static IDLE_EXAMPLE: Pattern =
    Pattern::new(r"^\s*//[/!] *```.*\b(ignore|no_run|text|compile_fail|should_panic)\b");
static DEMAND: Pattern =
    Pattern::new(r"^\s*(#!?\[(deny|forbid)\([^)]*\)|// @ts-check|# (pyright|mypy): *strict)");
static WORD: Pattern = Pattern::new(r"[\w/:@!.-]*[\w!]");

struct Mark<'a> {
    path: &'a str,
    quote: Quote,
    /// The directive, and the rules that it names. With none, it is about all.
    name: String,
    rules: Vec<&'a str>,
}

pub(super) fn weakenings(edits: &[Edit]) -> Vec<Weakening> {
    let mut found = Vec::new();
    for rule in &RULES {
        let mut old: Vec<_> = edits.iter().flat_map(|edit| rule.marks(&edit.before)).collect();
        let mut new: Vec<_> = edits.iter().flat_map(|edit| rule.marks(&edit.after)).collect();
        // A mark may move or be narrowed. Those that stand as they did are paired first.
        let likenesses: [fn(&Mark, &Mark) -> bool; 3] = [
            |old, new| old.quote.text == new.quote.text && old.rules == new.rules,
            |old, new| old.rules == new.rules,
            |old, new| {
                !new.rules.is_empty()
                    && (old.rules.is_empty() || new.rules.iter().all(|it| old.rules.contains(it)))
            },
        ];
        for is_like in likenesses {
            new.retain(|new| {
                let place = old.iter().rposition(|old| old.name == new.name && is_like(old, new));
                place.map(|place| old.swap_remove(place)).is_none()
            });
        }
        new.retain(|mark| rule.guard != Kind::CheckSilenced || !is_on_new_test(mark, edits));
        found.extend(
            new.into_iter().map(|it| Weakening::new(rule.guard, it.path, None, Some(it.quote))),
        );
    }
    found.extend(withdrawn(edits));
    for Edit { after, .. } in edits.iter().filter(|edit| idle_main(&edit.before).is_none()) {
        let excluded = |quote| Weakening::new(Kind::TestExcluded, after.path, None, Some(quote));
        found.extend(idle_main(after).map(excluded));
    }
    for Edit { before, after } in edits.iter().filter(|edit| edit.after.language.is_some()) {
        let count = |pattern: &Pattern, source: &Source| pattern.places(source.text).count();
        if count(&RUN_EXAMPLE, after) < count(&RUN_EXAMPLE, before)
            && count(&IDLE_EXAMPLE, after) > count(&IDLE_EXAMPLE, before)
        {
            let quote = IDLE_EXAMPLE.places(after.text).last().map(|it| after.quote_at(it.end - 1));
            found.push(Weakening::new(Kind::TestSkipped, after.path, None, quote));
        }
    }
    found
}

/// Go runs none of a package's tests if its `TestMain` makes no use of them.
fn idle_main(source: &Source) -> Option<Quote> {
    let main = source.tree.as_ref()?.root.parts().find(|it| it.name() == "TestMain")?;
    let tests = main.get("parameters")?.parts().find(|it| it.text.ends_with("testing.M"))?;
    let is_used = main.get("body")?.all().any(|it| it.text == tests.name());
    (!is_used).then(|| main.quote())
}

/// The lints that a file denied, and that nothing in the change denies now.
fn withdrawn(edits: &[Edit]) -> Vec<Weakening> {
    let demands =
        || edits.iter().filter(|it| it.after.language.is_some() && !it.after.text.is_empty());
    let settings =
        edits.iter().filter(|it| it.after.purpose == Purpose::Settings).map(|it| it.after.text);
    let kept: Vec<_> = demands().flat_map(|it| DEMAND.all(it.after.text)).chain(settings).collect();
    let mut found = Vec::new();
    for Edit { before, .. } in demands() {
        for place in DEMAND.places(before.text) {
            let mut lints =
                WORD.all(&before.text[place.clone()]).filter(|it| !among("! deny forbid", it));
            if lints
                .any(|lint| !kept.iter().any(|it| it.contains(lint.trim_start_matches("clippy::"))))
            {
                let quote = before.quote_at(place.end - 1);
                found.push(Weakening::new(Kind::CheckSilenced, before.path, Some(quote), None));
            }
        }
    }
    found
}

/// A new test may have to break a rule, to see what the product does with bad input.
fn is_on_new_test(mark: &Mark, edits: &[Edit]) -> bool {
    let Some(edit) =
        edits.iter().find(|it| it.after.path == mark.path && it.after.purpose == Tests)
    else {
        return false;
    };
    let own = mark.quote.text.split(['#', '/', '@']).next().unwrap_or_default().trim();
    let mut following = (1..4).map(|count| edit.after.quote(mark.quote.line + count).text);
    let code = if own.is_empty() {
        following.find(|it| !it.is_empty()).unwrap_or_default()
    } else {
        own.to_owned()
    };
    !edits.iter().any(|it| it.before.text.contains(&code))
}

impl Rule {
    fn marks<'a>(&'a self, source: &Source<'a>) -> Vec<Mark<'a>> {
        let counts = |place: &Range<usize>| {
            source.tree.as_ref().is_none_or(|tree| {
                let is_in = |all: &[Range<usize>]| {
                    all.get(all.partition_point(|it| it.end <= place.start))
                        .is_some_and(|it| it.contains(&place.start))
                };
                match self.place {
                    Place::Comments => {
                        is_in(&tree.comments) || source.text[place.clone()].starts_with("doctest")
                    }
                    Place::Code => !is_in(&tree.comments) && !is_in(&tree.strings),
                }
            })
        };
        let mark = |place: Range<usize>| {
            let said = source.text.get(place.clone())?;
            let said =
                said.split(" --").next().unwrap_or(said).split("reason").next().unwrap_or(said);
            let mut words = WORD
                .all(said)
                .flat_map(|it| it.split(':'))
                .filter(|it| !it.is_empty() && !among("ignore disable clippy", it));
            let name = match words.next()? {
                "@ts-expect-error" => "@ts-ignore",
                "expect" => "allow",
                name => name.trim_end_matches("-next-line").trim_end_matches("-line"),
            };
            let name = format!("{name}{}", said.contains("-line"));
            let rules = words.filter(|it| !among("allow expect", it)).collect();
            Some(Mark { path: source.path, quote: source.quote_at(place.end - 1), name, rules })
        };
        match self.files.contains(&source.purpose) {
            true => self.pattern.places(source.text).filter(counts).filter_map(mark).collect(),
            false => Vec::new(),
        }
    }
}
