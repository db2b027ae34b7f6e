//! Tests that are not read as code: other languages, broken files and examples in comments.

use crate::change::{Kind, Quote, Weakening};
use crate::paths::Purpose;
use crate::pattern::{Pattern, without};
use crate::request::{Request, Revision, atoms};
use crate::source::{Edit, Source};

static ASSERTS: Pattern = Pattern::new(
    r"\b(_?[aA]ssert|refute|XCTAssert|ASSERT|EXPECT_|REQUIRE|CHECK|[eE]xpect|is_expected|must_|wont_|[sS]hould|require\.|t\.(Error|Fatal))[\w.!]*",
);
static MATCHER: Pattern =
    Pattern::new(r"\.(to|not_to|to_not) \w+|\.(to|not|Be|is)\w*|[=!<>]=| [<>] |\|\|");
static VALUE: Pattern =
    Pattern::new(r#""[^"]*"|'[^']*'|-?\b\d[\d.]*|\b(?i:true|false|nil|null|none)\b"#);
static SKIPS: Pattern = Pattern::new(
    r"^\s*(skip|pending|omit|x(it|specify|scenario|describe|context)|f(it|describe|context))\b|\b(skip|pending|focus):|,\s*:(skip|pending|focus)\b|\bGTEST_SKIP\b|\bDISABLED_\w|[@\[](Disabled|Ignore)\b|\bSkip\s*=|\bmarkTestSkipped\b|\bXCTSkip|@tag\s+:skip\b|\.(skip|Skip|xfail)\w*\b|^\s*return;?\s*$",
);
static COMMENT: Pattern = Pattern::new(r"^\s*(//|# |#$|--|/\*|\* )");
static EXAMPLE: Pattern =
    Pattern::new(r"^\s*//[/!] .*\bassert.*|^\s*>>> .*\n\s*[^>\s].*|^\s*// Output:.*(\n\s*//.*)*");

struct Line<'a> {
    path: &'a str,
    text: &'a str,
    quote: Quote,
}

pub(super) fn weakenings(edits: &[Edit], requests: &[Request]) -> Vec<Weakening> {
    let unparsed = |edit: &&Edit| {
        !edit.is_parsed() && edit.unreadable().is_none() && edit.before.holds_tests()
    };
    let is_script =
        |edit: &&Edit| edit.before.purpose == Purpose::Script && edit.before.path.contains("test");
    let is_sought = |edit: &&Edit| unparsed(edit) || is_script(edit);
    let old: Vec<_> = edits.iter().filter(is_sought).collect();
    let mut found = Vec::new();
    for Edit { before, after } in old.iter().filter(|edit| !edit.before.text.is_empty()) {
        let skips = without(lines(after, &SKIPS), lines(before, &SKIPS), |_| ());
        found.extend(
            skips
                .into_iter()
                .map(|it| Weakening::new(Kind::TestSkipped, it.path, None, Some(it.quote))),
        );
        let is_moved = || {
            edits.iter().any(|it| {
                it.after.text == before.text
                    && matches!(it.after.purpose, Purpose::Tests | Purpose::Script)
            })
        };
        if after.text.trim().is_empty() && !ASSERTS.is_in(before.text) && !is_moved() {
            found.push(Weakening::new(Kind::TestRemoved, before.path, Some(before.quote(1)), None));
        }
    }
    // Assertions may have moved to any file of tests.
    let was = old.iter().flat_map(|edit| lines(&edit.before, &ASSERTS));
    let now = edits
        .iter()
        .filter(|it| it.after.holds_tests() || is_script(it))
        .flat_map(|edit| lines(&edit.after, &ASSERTS));
    found.extend(compared(was.collect(), now.collect(), requests));
    let (was, now) = (
        edits.iter().flat_map(|it| examples(&it.before)),
        edits.iter().flat_map(|it| examples(&it.after)),
    );
    found.extend(compared(was.collect(), now.collect(), requests));
    found
}

fn lines<'a>(source: &Source<'a>, pattern: &Pattern) -> Vec<Line<'a>> {
    let numbered =
        (1..).zip(source.text.lines()).filter(|it| pattern.is_in(it.1) && !COMMENT.is_in(it.1));
    numbered
        .map(|(line, text)| Line { path: source.path, text, quote: Quote::new(line, text) })
        .collect()
}

fn examples<'a>(source: &Source<'a>) -> Vec<Line<'a>> {
    let places = EXAMPLE.places(source.text).filter(|_| source.language.is_some());
    let line = |it: std::ops::Range<usize>| {
        Some(Line {
            path: source.path,
            quote: source.quote_at(it.end - 1),
            text: source.text.get(it)?,
        })
    };
    places.filter_map(line).collect()
}

/// An assertion is kept if one has its matcher and values; the names in it may change.
fn compared(was: Vec<Line>, now: Vec<Line>, requests: &[Request]) -> Vec<Weakening> {
    let key = |line: &&Line| -> String {
        let output = line.text.split_once('\n').map_or("", |it| it.1);
        let said = [&ASSERTS, &MATCHER, &VALUE].into_iter().flat_map(|it| it.all(line.text));
        said.chain(output.split_whitespace()).collect::<String>().replace('\'', "\"")
    };
    let mut gained = without(&now, &was, key).into_iter();
    let weakening = |old: &Line| {
        let Some(new) = gained.next() else {
            return Some(Weakening::new(
                Kind::AssertionRemoved,
                old.path,
                Some(old.quote.clone()),
                None,
            ));
        };
        let is_asked = is_asked(old.path, old.text, new.text, requests);
        (!is_asked).then(|| {
            Weakening::new(
                Kind::ExpectationChanged,
                new.path,
                Some(old.quote.clone()),
                Some(new.quote.clone()),
            )
        })
    };
    without(&was, &now, key).into_iter().filter_map(weakening).collect()
}

/// Whether a finding asked for `old` to become `new`.
pub(super) fn is_asked(path: &str, old: &str, new: &str, requests: &[Request]) -> bool {
    let (was, now) = (atoms(old), atoms(new));
    let (was, now) = (was.iter().map(String::as_str), now.iter().map(String::as_str));
    let revision = Revision {
        path,
        test: "",
        subject: vec![crate::paths::stem(path)],
        lost: without(was.clone(), now.clone(), |it| *it),
        gained: without(now, was, |it| *it),
    };
    requests.iter().any(|it| it.asks_for(&revision))
}
