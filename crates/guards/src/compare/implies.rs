//! Whether a new claim is at least as strict as an old one.

use super::likeness::{Kinship, Sides, missing, overlap, unqualified};
use crate::check::Check;
use crate::claim::Relation::*;
use crate::claim::{Claim, LENGTH};
use crate::constant::{amount, is_value};
use crate::pattern::among;
use crate::tokens::{
    core, is_literal, is_string, is_word, last_group, links, literals, mentions, split, words,
};

const ANY_ERROR: &str = "Exception BaseException Error Throwable class";

#[derive(PartialEq, Eq)]
pub(super) enum Cover {
    Not,
    Equally,
    /// It says more, and so may stand for several old claims.
    Amply,
}

pub(super) fn covers(sides: Sides, old: &Claim, new: &Claim, least: Kinship) -> Cover {
    if new.is_vacuous() && !old.is_vacuous() {
        return Cover::Not;
    }
    let kinship = sides.kinship(&old.subject, &new.subject);
    // With no value to go by, and the product as it was, another question is not the same one.
    let question = |it: &Claim| {
        links(&it.subject).last().map(|link| link.name.to_lowercase().replace('_', ""))
    };
    let is_other_question = || {
        let is_related = question(old)
            .zip(question(new))
            .is_none_or(|(old, new)| old.contains(&new) || new.contains(&old));
        matches!(old.relation, True | False | Present)
            && sides.after.defined.is_empty()
            && !is_related
    };
    let is_kin = kinship >= least && (kinship == Kinship::Same || !is_other_question());
    let is_turned = || {
        old.relation == Equal
            && new.relation == Equal
            && sides.kinship(&old.subject, &new.expected) >= least
            && sides.is_same_value(&old.expected, &new.subject)
    };
    if is_kin && implies(sides, old, new) {
        if std::mem::discriminant(&old.relation) == std::mem::discriminant(&new.relation) {
            Cover::Equally
        } else {
            Cover::Amply
        }
    } else if is_turned() {
        Cover::Equally
    } else if by_a_part(sides, old, new) || by_the_whole(old, new) || by_the_error(old, new) {
        Cover::Amply
    } else {
        Cover::Not
    }
}

/// For claims about the same subject.
fn implies(sides: Sides, old: &Claim, new: &Claim) -> bool {
    let (was, now) = (&old.expected, &new.expected);
    let is_same = || {
        // What is computed on both sides is a second subject.
        let is_computed = core(now) != core(&new.subject)
            && !is_value(was)
            && !is_value(now)
            && words(was).iter().any(|it| it.starts_with(char::is_lowercase));
        let has_same_values = literals(was) == literals(now);
        let shares_set_up = mentions(was, ";") && overlap(was, &old.subject) >= 0.5;
        sides.is_same_value(was, now)
            || amount(was).is_some() && amount(was) == amount(now)
            || is_computed && has_same_values && sides.kinship(was, now) == Kinship::Same
            || is_computed && shares_set_up && sides.kinship(was, now) >= Kinship::Adapted
    };
    let is_within = |upwards: bool, old_or_equal: bool, new_or_equal: bool| match amount(was)
        .zip(amount(now))
    {
        Some((was, now)) => {
            let room = if upwards { now - was } else { was - now };
            let is_count = old.subject.last().is_some_and(|it| it == LENGTH);
            room > 0.0
                || room == 0.0 && (old_or_equal || !new_or_equal)
                || is_count && room == -1.0 && old_or_equal && !new_or_equal
        }
        None => is_same() && (old_or_equal || !new_or_equal),
    };
    match (&old.relation, &new.relation) {
        (Same, Equal) => is_same() && was.len() == 1 && is_literal(&was[0]),
        (Same, True | False) => *was == [(new.relation == True).to_string()],
        (Equal | Alike | Near(_), Same | Equal)
        | (Same, Same)
        | (Alike, Alike)
        | (Unequal, Unequal)
        | (Lacks, Lacks) => {
            is_same()
                || old.relation == Alike
                    && new.relation != Alike
                    && missing(&literals(was), &literals(now)).is_empty()
        }
        (Near(wide), Near(narrow)) => {
            let most = |slack: &[String]| slack.chunks(1).filter_map(amount).reduce(f64::max);
            is_same()
                && (core(wide) == core(narrow)
                    || most(narrow).zip(most(wide)).is_some_and(|(narrow, wide)| narrow <= wide))
        }
        (Above { or_equal }, Above { or_equal: now }) => is_within(true, *or_equal, *now),
        (Below { or_equal }, Below { or_equal: now }) => is_within(false, *or_equal, *now),
        (Above { or_equal }, Same | Equal | Near(_)) => {
            amount(was).and(amount(now)).is_none() || is_within(true, *or_equal, true)
        }
        (Below { or_equal }, Same | Equal | Near(_)) => {
            amount(was).and(amount(now)).is_none() || is_within(false, *or_equal, true)
        }
        (Contains, Contains | Same | Equal) => is_same() || holds_text(was, now),
        (Unequal | Lacks, Same | Equal) => !is_same() && !holds_text(was, now),
        (Instance, Same | Equal) => !is_absent(new),
        (Raises, Raises) => {
            let named = unqualified(was)
                .into_iter()
                .filter(|it| is_word(it) && !among(ANY_ERROR, it) && !sides.is_gone(it));
            named.into_iter().all(|name| now.iter().any(|it| it == name))
                && (literals(was).is_empty() || holds_text(was, now))
        }
        (True, Same | Equal | True | Contains | Near(_) | Above { or_equal: false })
        | (Present, _) => !is_absent(new) && new.relation != Runs,
        (False, False) => true,
        (False, Same | Equal) => is_absent(new),
        (Runs, _) => new.relation != Raises,
        (Instance, Instance) => is_same(),
        (Other(name), Other(other)) => (name == other || sides.is_gone(name)) && is_same(),
        _ => false,
    }
}

/// Whether each value in `part` is in `whole`, or is part of a string that is.
fn holds_text(part: &[String], whole: &[String]) -> bool {
    let plain = |it: &str| it[1..].trim_matches(['^', '$']).replace('\\', "");
    let is_in = |one: &&str| {
        whole.iter().any(|it| {
            it == one || is_string(one) && is_string(it) && plain(it).contains(&plain(one))
        })
    };
    !literals(part).is_empty() && literals(part).iter().all(is_in)
}

/// Whether it allows its subject to be nothing, or an error.
fn is_absent(claim: &Claim) -> bool {
    match claim.relation {
        False | Unequal | Lacks | Raises => true,
        Same | Equal => matches!(
            core(&claim.expected)[..],
            ["null" | "false" | "\""] | ["[", "]"] | ["{", "}"] | ["Err", ..]
        ),
        _ => mentions(&claim.subject, "|| ?? unwrap_or unwrap_or_default"),
    }
}

/// `a.name == "x"` shows that `a` is there, and `a.unwrap_err() == b` that it is an error.
fn by_a_part(sides: Sides, old: &Claim, new: &Claim) -> bool {
    let subject = old.subject.strip_suffix(&[".".to_owned(), LENGTH.to_owned()]);
    let (was, now) = (core(subject.unwrap_or(&old.subject)), core(&new.subject));
    let is_about = !was.is_empty()
        && missing(&was, &now).iter().all(|it| sides.is_gone(it))
        && !mentions(&new.subject, "|| ?? ? unwrap_or unwrap_or_default unwrap_or_else");
    let is_part = now.len() > was.len();
    let is_error = mentions(&new.subject, "unwrap_err expect_err err")
        || new.expected.first().is_some_and(|it| it == "Err");
    is_about
        && match (&old.relation, &core(&old.expected)[..]) {
            (Runs, _) => new.relation != Raises,
            (Present, _) if new.relation == Runs => mentions(&new.subject, "unwrap"),
            (Present, _) => {
                is_part
                    && (!is_error || mentions(&old.subject, "err"))
                    && !mentions(&new.subject[new.subject.len() - 1..], "is_err")
            }
            (True, []) => {
                is_part
                    && !is_absent(new)
                    && new.relation != Runs
                    && new.expected != ["0"]
                    && new.relation != Present
            }
            (Raises, []) => is_error,
            (Above { or_equal: false }, ["0"]) | (Above { or_equal: true }, ["1"])
                if subject.is_some() =>
            {
                new.relation == Contains
                    || new.relation == True
                    || new.relation == Equal && !is_absent(new) && new.expected != ["0"]
            }
            (Equal, ["0"]) if subject.is_some() => {
                !is_part && (new.relation == False || new.relation == Equal && is_absent(new))
            }
            (Equal, ["[", "]"] | ["null"] | ["\""] | ["{", "}"]) => {
                new.relation == Equal && new.expected == ["0"] && now.last() == Some(&LENGTH)
            }
            _ => false,
        }
}

/// `toThrow("empty")` says what a claim about the message of a caught error did.
fn by_the_error(old: &Claim, new: &Claim) -> bool {
    let is_on_error =
        mentions(&old.subject, "e err error ex exception message getMessage raises assertRaises");
    new.relation == Raises
        && is_on_error
        && match old.relation {
            Equal | Contains => holds_text(&old.expected, &new.expected),
            Instance => missing(&words(&old.expected), &words(&new.expected)).is_empty(),
            _ => false,
        }
}

/// `a == [1, 2]` shows that `a` has two items, and that the first is 1.
fn by_the_whole(old: &Claim, new: &Claim) -> bool {
    let (was, now) = (core(&old.subject), core(&new.subject));
    let is_whole = matches!(new.relation, Equal | Same)
        && !now.is_empty()
        && was.len() > now.len()
        && missing(&now, &was).is_empty();
    let is_tuple = || {
        matches!(new.relation, Equal | Same)
            && split(last_group(&new.subject).map_or(&[], |it| it.1), ",")
                .iter()
                .any(|it| core(it) == was)
            && last_group(&new.subject).is_some_and(|it| it.0.is_empty())
    };
    if !(is_whole || is_tuple()) || mentions(&new.expected, "any anything ANY objectContaining") {
        return false;
    }
    let count = last_group(&new.expected).map(|it| split(it.1, ",").len() as f64);
    let stated = [(old.relation == True).to_string()];
    match &old.relation {
        Equal | Same if was.last() == Some(&LENGTH) => {
            count.is_none() || count == amount(&old.expected)
        }
        Equal | Same | Contains => {
            holds_text(&old.expected, &new.expected)
                || literals(&old.expected).is_empty()
                    && overlap(&old.expected, &new.expected) >= 0.5
        }
        True | False => {
            holds_text(&stated, &new.expected) || old.relation == True && !is_absent(new)
        }
        Present | Above { .. } | Below { .. } | Instance => !is_absent(new),
        _ => false,
    }
}

/// Whether `a == {b: 1, c: 2}` has become `a.b == 1` and `a.c == 2`.
pub(super) fn is_split<'a>(
    sides: Sides,
    old: &Check,
    new: impl Iterator<Item = &'a Check>,
) -> bool {
    let Claim { subject, relation, expected } = &old.claim;
    let keys: Vec<_> =
        expected.windows(2).filter(|it| it[1] == ":").map(|it| it[0].as_str()).collect();
    let wanted = missing(&literals(expected), &keys);
    let is_part = |new: &&Check| {
        let (was, now) = (core(subject), core(&new.claim.subject));
        new.test.name == old.test.name
            && (missing(&was, &now).is_empty() || missing(&now, &was).is_empty())
            && sides.kinship(subject, &new.claim.subject) != Kinship::Blurred
    };
    let stated = |new: &'a Check| match new.claim.relation {
        Equal | Same => literals(&new.claim.expected),
        True => vec!["true"],
        False => vec!["false"],
        _ => Vec::new(),
    };
    let parts: Vec<_> = new.filter(is_part).map(stated).filter(|it| !it.is_empty()).collect();
    *relation == Equal
        && parts.len() > 1
        && wanted.len() > 1
        && missing(&wanted, &parts.concat()).is_empty()
}
