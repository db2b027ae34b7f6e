//! Finds, for each check that was there, one that still does its work.

mod implies;
mod likeness;
mod pairing;

use std::collections::HashSet;

use crate::change::{Kind, Quote, Weakening};
use crate::check::{Check, Suite};
use crate::claim::{ASSERTIONS, ROUNDS, Relation};
use crate::request::{Request, Revision};
use crate::tokens::{EACH, core, is_literal, is_word, literals, mentions, words};
use likeness::{Kinship, Sides, missing};
use pairing::{Pairing, new_hindrance};

/// How many lines from an assertion its set-up is taken to be.
const NEARBY: usize = 10;

pub(crate) fn suites(before: &Suite, after: &Suite, requests: &[Request]) -> Vec<Weakening> {
    let sides = Sides { before, after };
    let mut pairing = Pairing::new(sides);
    let abandoned = before.abandoned.iter().chain(&after.abandoned);
    let mut found: Vec<_> =
        abandoned.map(|path| Weakening::new(Kind::Unreadable, path, None, None)).collect();
    for old in pairing.unmatched() {
        found.extend(explained(&mut pairing, sides, old, requests));
    }
    found
}

/// Says what became of a check that nothing replaces, unless a finding asked for it.
fn explained(
    pairing: &mut Pairing,
    sides: Sides,
    old: &Check,
    requests: &[Request],
) -> Option<Weakening> {
    let weakening = |guard, path: &str, before, after| {
        let test = Some(old.test.name.clone()).filter(|name| !name.is_empty());
        Some(Weakening { test, ..Weakening::new(guard, path, before, after) })
    };
    let was = Some(old.quote.clone());
    let successor = pairing.successor(old);
    // A count may go with its loop, or with the conditions that made it necessary.
    let mut heirs = sides.after.checks.iter().filter(|it| it.test.name == old.test.name);
    let may_go = old.claim.subject == [ROUNDS]
        || old.claim.subject == [ASSERTIONS] && heirs.all(|it| it.hindrances.is_empty());
    if may_go && successor.is_none_or(|new| new.claim.subject != old.claim.subject) {
        return None;
    }
    let Some(new) = successor else {
        let is_kept = sides.after.tests.iter().any(|it| it.name == old.test.name && !it.is_helper);
        if is_kept || old.test.is_helper {
            return weakening(Kind::AssertionRemoved, &old.test.path, was, None);
        }
        // A test goes with the code that it tests.
        let mut gone = old.test.body.iter().filter(|word| is_word(word) && sides.is_gone(word));
        let is_asked = gone.any(|word| requests.iter().any(|it| it.asks_to_remove(word)));
        return weakening(Kind::TestRemoved, &old.test.path, old.test.quote.clone(), None)
            .filter(|_| !is_asked);
    };
    let (from, to) = (&old.claim, &new.claim);
    if let Some(hindrance) = new_hindrance(old, new) {
        return weakening(
            hindrance.effect.kind(),
            &new.test.path,
            was,
            Some(hindrance.quote.clone()),
        );
    }
    let is_exact = |it: &Relation| {
        matches!(
            it,
            Relation::Equal | Relation::Same | Relation::Raises | Relation::True | Relation::False
        )
    };
    let is_as_exact = std::mem::discriminant(&from.relation)
        == std::mem::discriminant(&to.relation)
        || is_exact(&to.relation) && !to.expected.is_empty()
        || is_exact(&from.relation) && from.expected.is_empty() && is_exact(&to.relation);
    let is_blurred = sides.kinship(&from.subject, &to.subject) == Kinship::Blurred
        || mentions(&to.expected, EACH) && !mentions(&from.expected, EACH);
    let guard = match is_as_exact && !is_blurred && (!to.is_vacuous() || from.is_vacuous()) {
        true => Kind::ExpectationChanged,
        false => Kind::AssertionLoosened,
    };
    let (lost, gained) = (values(old), values(new));
    let revision = Revision {
        path: &new.test.path,
        test: &old.test.name,
        subject: [words(&from.subject), literals(&from.subject)].concat(),
        lost: missing(&lost, &gained),
        gained: missing(&gained, &lost),
    };
    let is_asked =
        guard == Kind::ExpectationChanged && requests.iter().any(|it| it.asks_for(&revision));
    let quotes = match old.quote.text == new.quote.text {
        true => [
            source_of(&revision.lost, old, sides.before, sides.after),
            source_of(&revision.gained, new, sides.after, sides.before),
        ],
        false => [None, None],
    };
    let [before, after] = quotes;
    weakening(guard, &new.test.path, before.or(was), after.or(Some(new.quote.clone())))
        .filter(|_| !is_asked)
}

/// The values that a check is given and expects.
fn values(check: &Check) -> Vec<&str> {
    let claim = &check.claim;
    let stated = match &claim.relation {
        Relation::Near(slack) => core(slack),
        Relation::True => vec!["true"],
        Relation::False => vec!["false"],
        _ => Vec::new(),
    };
    let expected = likeness::unqualified(&claim.expected)
        .into_iter()
        .filter(|it| is_literal(it) || is_word(it));
    expected.filter(|it| *it != "class").chain(stated).chain(literals(&claim.subject)).collect()
}

/// The changed line from which a check that reads as it did gets one of these values.
fn source_of(values: &[&str], check: &Check, own: &Suite, other: &Suite) -> Option<Quote> {
    let path = &check.test.path;
    let kept: HashSet<_> = other.texts.get(path)?.lines().map(str::trim).collect();
    let has_value = |line: &str| values.iter().any(|it| line.contains(it.trim_start_matches('"')));
    let changed =
        (1_usize..).zip(own.texts.get(path)?.lines()).filter(|it| !kept.contains(it.1.trim()));
    let (line, text) =
        changed.min_by_key(|it| (!has_value(it.1), it.0.abs_diff(check.quote.line)))?;
    (has_value(text) || line.abs_diff(check.quote.line) <= NEARBY).then(|| Quote::new(line, text))
}
