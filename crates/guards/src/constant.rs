//! Expressions whose value does not depend on the code.

use crate::pattern::among;
use crate::tokens::{bare, core, is_literal, is_word, mentions, number, split};

pub(crate) const CONSTRUCTORS: &str =
    "Some Ok Err of asList from new to_string to_owned into approx Decimal";

/// Whether it is written out, and not computed.
pub(crate) fn is_value(tokens: &[String]) -> bool {
    let is_computed = |(at, token): (usize, &String)| {
        let next = tokens.get(at + 1).map_or("", String::as_str);
        let is_variable = token.starts_with(char::is_lowercase) && !among(": = . { [", next);
        is_word(token) && !among(CONSTRUCTORS, token) && (next == "(" || is_variable)
    };
    mentions(tokens.get(..1).unwrap_or_default(), "[ {") && !mentions(tokens, "(")
        || !tokens.iter().enumerate().any(is_computed)
}

/// The value of a number, or of a sum, product or quotient of two.
pub(crate) fn amount(tokens: &[String]) -> Option<f64> {
    match core(tokens)[..] {
        [one] => number(one),
        [one, "*", other] => Some(number(one)? * number(other)?),
        [one, "+", other] => Some(number(one)? + number(other)?),
        [one, "/", other] => Some(number(one)? / number(other)?),
        _ => None,
    }
}

/// The value of a condition that does not depend on the code.
pub(crate) fn truth(condition: &[String]) -> Option<bool> {
    let condition = bare(condition);
    for (operator, decisive) in [("||", true), ("&&", false)] {
        let parts = split(condition, operator);
        if parts.len() > 1 {
            let values: Vec<_> = parts.into_iter().map(truth).collect();
            let is_decided = values.contains(&Some(decisive));
            return (is_decided || !values.contains(&None)).then_some(is_decided == decisive);
        }
    }
    let is_zero = |it: &str| among("false null 0 \"", it);
    match condition {
        [one] if is_literal(one) => Some(!is_zero(one)),
        [not, rest @ ..] if not == "!" && rest.first() != Some(not) => truth(rest).map(|it| !it),
        [one, operator, other] if is_literal(one) && is_literal(other) => {
            let is_same = one == other || (is_zero(one) && is_zero(other));
            among("== !=", operator).then_some(is_same == (operator == "=="))
        }
        _ => None,
    }
}
