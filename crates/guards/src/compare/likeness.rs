//! Whether two expressions are about the same thing.

use crate::check::Suite;
use crate::pattern::{among, without};
use crate::tokens::{
    EACH, core, is_literal, is_word, literals, mentions, number, outermost, words,
};

/// What makes different results look alike.
const BLURRING: &str = "|| ?? ? if else #len round Round floor Floor ceil Ceil trunc abs Abs int min max \
    clamp toFixed sorted sort Sort sort_unstable set Set HashSet lower upper casefold toLowerCase toUpperCase \
    ToLower to_lowercase strip trim Trim TrimSpace replace replaceAll ReplaceAll bool Boolean type typeof any some filter \
    slice take skip substring keys unwrap_or unwrap_or_default unwrap_or_else orElse getOrDefault";
const ARITHMETIC: &str = "+ - * / % //";
/// Constants that every web framework has.
const STATUSES: &str = "200ok 201created 202accepted 204nocontent 302found 400badrequest 401unauthorized 403forbidden \
    404notfound 409conflict 422unprocessableentity 429toomanyrequests 500internalservererror 503serviceunavailable";
const WILDCARDS: &str = "#each any anything ANY Anything anyString anyInt objectContaining arrayContaining stringContaining _ ..";

#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub(super) before: &'a Suite,
    pub(super) after: &'a Suite,
}

/// How a new subject stands to an old one, from the most distant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kinship {
    Other,
    /// It is the old one, made vaguer.
    Blurred,
    /// Some names or steps differ.
    Adapted,
    /// It has all that the old one had, but for what the product has renamed.
    Same,
}

impl Sides<'_> {
    /// Whether the product no longer defines this name.
    pub(super) fn is_gone(self, name: &str) -> bool {
        self.before.defined.contains(name) && !self.after.defined.contains(name)
    }

    fn is_new(self, name: &str) -> bool {
        !self.before.defined.contains(name) && self.after.defined.contains(name)
    }

    pub(super) fn kinship(self, old: &[String], new: &[String]) -> Kinship {
        let (was, now) = (core(old), core(new));
        let (lost, gained) = (missing(&was, &now), missing(&now, &was));
        let lost_names: Vec<_> = lost
            .iter()
            .filter(|it| is_word(it) && !now.contains(it) && !self.is_gone(it))
            .collect();
        let is_named = |value: &str| gained.iter().any(|name| self.is_constant(name, value));
        let has_lost_input =
            lost.iter().any(|it| is_literal(it) && !now.contains(it) && !is_named(it));
        let has_new_name = gained.iter().any(|it| is_word(it) && !was.contains(it));
        let is_swap = lost_names.len() <= 2 && was.len() == now.len() && !has_lost_input;
        let is_diverted = is_swap && lost_names.iter().any(|it| self.is_diverted(it, &gained));
        // What is done to the result counts. What is done to set it up does not.
        let result = &new[outermost(new).filter(|it| it.1 == ";").last().map_or(0, |it| it.0)..];
        let is_on_result = |token: &str| outermost(result).any(|it| it.1 == token);
        let is_wrapper = |name: &str| {
            mentions(new, EACH)
                || gained.len() <= 4 && new.windows(2).any(|it| it[0] != "." && it[1] == name)
        };
        let blurs = |it: &&str| match among(ARITHMETIC, it) {
            true => !has_new_name || is_on_result(it),
            false => among(BLURRING, it) && (is_on_result(it) || is_wrapper(it)),
        };
        if gained.iter().any(blurs) || lost.contains(&"#len") || is_slice(new) && !is_slice(old) {
            if overlap(old, new) >= 0.5 { Kinship::Blurred } else { Kinship::Other }
        } else if lost_names.is_empty() && !has_lost_input {
            let is_reordered =
                was != now && lost.is_empty() && gained.is_empty() && !mentions(old, ": =");
            let has_other_input = lost.iter().any(|it| is_literal(it))
                && gained.iter().any(|it| is_literal(it))
                && !has_new_name;
            if has_other_input || is_reordered && self.after.defined.is_empty() {
                Kinship::Other
            } else {
                Kinship::Same
            }
        } else if has_lost_input && !has_new_name && !lost.iter().any(|it| self.is_gone(it))
            || is_diverted
        {
            Kinship::Other
        } else if is_swap
            || overlap(old, new) >= 0.5
            || !has_lost_input && !literals(old).is_empty()
        {
            Kinship::Adapted
        } else {
            Kinship::Other
        }
    }

    /// Whether `name` is still there, so that to check another in its place is not to follow a rename.
    fn is_diverted(self, name: &str, others: &[&str]) -> bool {
        match self.after.defined.is_empty() {
            true => self.after.words.contains(name),
            false => {
                self.after.defined.contains(name)
                    && others.iter().all(|it| self.before.defined.contains(*it))
            }
        }
    }

    fn is_constant(self, name: &str, value: &str) -> bool {
        let status = name.to_lowercase().replace('_', "").replace("http", "").replace("status", "");
        self.after.constants.contains(&(name.to_owned(), value.to_owned()))
            || among(STATUSES, &format!("{value}{}", status.trim_start_matches(value)))
    }

    /// Whether `new` expects all that `old` did.
    pub(super) fn is_same_value(self, old: &[String], new: &[String]) -> bool {
        let (was, now) = (unqualified(old), unqualified(new));
        let atoms = |all: &[&'_ str]| -> Vec<String> {
            all.iter()
                .filter(|it| is_literal(it) || is_word(it) || among("+ - * / % || ?", it))
                .map(|it| (*it).to_owned())
                .collect()
        };
        let (was, now) = (atoms(&was), atoms(&now));
        let (lost, gained) = (without(&was, &now, |it| *it), without(&now, &was, |it| *it));
        if lost.is_empty() && gained.is_empty() {
            return was == now || mentions(old, ": =");
        }
        let is_kept =
            |it: &&String| self.is_gone(it) || gained.iter().any(|name| self.is_constant(name, it));
        let is_loose = |it: &&String| among(WILDCARDS, it) && !was.contains(it);
        if gained.iter().any(is_loose) {
            return false;
        }
        if mentions(old, WILDCARDS) {
            let is_wider = mentions(old, EACH) && gained.iter().any(|it| among(BLURRING, it));
            return !is_wider
                && !lost.iter().any(|it| is_literal(it))
                && new.len() >= old.len().min(2);
        }
        let is_renamed = lost.len() == gained.len() && !gained.iter().any(|it| is_literal(it));
        // A record may gain a field that the product has gained, or name the fields that it had.
        let has_new_field = gained.iter().any(|it| self.is_new(it.trim_start_matches('"')));
        let is_labelled =
            |it: &&String| new.windows(2).any(|pair| pair[0] == **it && pair[1] == "=");
        let is_retyped = !literals(old).is_empty() && lost.iter().chain(&gained).all(|it| among("Ok Some of asList List Arrays singletonList list tuple to_vec from as usize u64 i64 u32 i32 f64 int int64 float64 long class", it));
        is_retyped
            || lost.iter().all(is_kept)
                && (is_renamed
                    || has_new_field
                    || !gained.is_empty() && gained.iter().all(is_labelled))
    }
}

fn is_slice(tokens: &[String]) -> bool {
    let is_range = |it: &str| it == ":" || it == "..";
    tokens.windows(3).any(|it| {
        it[0] == "[" && (is_range(&it[1]) || number(&it[1]).is_some() && is_range(&it[2]))
    })
}

/// Without the modules and types before a name.
pub(super) fn unqualified(tokens: &[String]) -> Vec<&str> {
    let is_qualifier = |at: usize| {
        is_word(&tokens[at])
            && tokens[at] != EACH
            && tokens.get(at + 1).is_some_and(|it| it == ".")
            && tokens
                .get(at + 2)
                .is_some_and(|it| it != "class" && !core(std::slice::from_ref(it)).is_empty())
    };
    let kept = (0..tokens.len()).filter(|at| !is_qualifier(*at));
    kept.flat_map(|at| core(&tokens[at..=at])).collect()
}

/// Those of `all` that are not in `some`, one for one.
pub(super) fn missing<'a>(all: &[&'a str], some: &[&'a str]) -> Vec<&'a str> {
    without(all.iter().copied(), some.iter().copied(), |it| *it)
}

/// The share of the names and values of `old` that `new` has too.
pub(super) fn overlap(old: &[String], new: &[String]) -> f64 {
    let (was, now) = ([words(old), literals(old)].concat(), [words(new), literals(new)].concat());
    match was.len() {
        0 => f64::from(u8::from(now.is_empty())),
        count => 1.0 - missing(&was, &now).len() as f64 / count as f64,
    }
}
