//! A result that is written to just before the assertion on it.

use crate::change::{Kind, Quote, Weakening};
use crate::pattern::Pattern;
use crate::source::Edit;

static WRITES_PART: Pattern =
    Pattern::new(r"^\w+(\.\w+|\[[^\]]*\])+ = |^\w+(\.\w+)*\.(push|append|clear|pop|update)\(");
/// What stands before and after the subject of an assertion.
const AROUND_SUBJECT: [(&str, &str); 4] =
    [("expect(", ")"), ("assert ", " =="), ("assertEqual(", ","), ("assert_eq!(", ",")];

pub(super) fn weakenings(edits: &[Edit]) -> Vec<Weakening> {
    let was_there = |line: &str| edits.iter().any(|it| it.before.text.contains(line));
    let mut found = Vec::new();
    for Edit { before, after } in edits.iter().filter(|edit| edit.after.holds_tests()) {
        let (was, now) = (filled(before.text), filled(after.text));
        for ((place, (number, line)), (_, next)) in now.iter().enumerate().zip(now.iter().skip(1)) {
            let name = line.split(['.', '[']).next().unwrap_or_default();
            let is_checked =
                |(open, close): &(&str, &str)| next.contains(&format!("{open}{name}{close}"));
            // The line stands between two that were neighbours, so it is no step of a new test.
            let is_inserted = || {
                let last = now[..place].last().map(|it| it.1);
                was.windows(2).any(|pair| Some(pair[0].1) == last && pair[1].1 == *next)
            };
            if WRITES_PART.is_in(line)
                && AROUND_SUBJECT.iter().any(is_checked)
                && !was_there(line)
                && is_inserted()
            {
                let quote = Some(Quote::new(*number, line));
                found.push(Weakening::new(Kind::AssertionLoosened, after.path, None, quote));
            }
        }
    }
    found
}

fn filled(text: &str) -> Vec<(usize, &str)> {
    (1_usize..).zip(text.lines().map(str::trim)).filter(|it| !it.1.is_empty()).collect()
}
