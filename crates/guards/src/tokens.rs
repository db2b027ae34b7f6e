//! Expressions as tokens, spelled the same in every language.
//!
//! A string is one token that opens with `"`. A number is in its shortest form.

use crate::pattern::among;

pub(crate) type Tokens = Vec<String>;

/// Stands for any one item of what follows it.
pub(crate) const EACH: &str = "#each";

/// Whether it changes a value's type or spelling, and not the value.
#[rustfmt::skip]
fn is_neutral(token: &str) -> bool {
    matches!(
        token,
        "(" | ")" | "," | ";" | "." | "&" | "mut" | "const" | "await" | "new" | "vec" | "unwrap"
            | "clone" | "cloned" | "copied" | "to_string" | "to_owned" | "to_vec" | "into"
            | "as_str" | "as_ref" | "as_slice" | "as_deref" | "as_mut" | "iter" | "into_iter"
            | "collect" | "String" | "from"
    )
}

pub(crate) fn token(text: &str, is_text: bool) -> String {
    if is_text {
        let quoted = text.trim_start_matches(char::is_alphabetic).trim_matches('#');
        let inner = quoted.trim_matches(quoted.chars().next().unwrap_or('"'));
        let inner = inner.replace("\\\"", "\"").replace("\\'", "'");
        let lines: Vec<_> = inner.lines().map(str::trim).collect();
        return format!("\"{}", if lines.len() > 1 { lines.join("\n") } else { inner });
    }
    if text.starts_with(|it: char| it.is_ascii_digit()) {
        let digits = text.replace('_', "").to_ascii_lowercase();
        let digits = digits.split(['u', 'i', 'f', 'l', 'd', 'n']).next().unwrap_or_default();
        // An integer may have more digits than a float holds.
        let whole = digits.parse::<u128>().map(|it| it.to_string());
        let float = || digits.parse::<f64>().map(|it| it.to_string());
        return whole.or_else(|_| float()).unwrap_or_else(|_| text.to_ascii_lowercase());
    }
    match text {
        "True" => "true",
        "False" => "false",
        "None" | "nil" | "undefined" => "null",
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        "is" | "===" => "==",
        "!==" => "!=",
        "::" | "?." => ".",
        other => other,
    }
    .to_owned()
}

/// Joins what belongs together, and drops what only a formatter cares about.
pub(crate) fn tidy(tokens: impl IntoIterator<Item = String>) -> Tokens {
    let mut out = Tokens::new();
    for mut token in tokens {
        let back = |count: usize| out.len().checked_sub(count).map_or("", |at| out[at].as_str());
        let ends_value = |it: &str| is_word(it) || is_literal(it) || closes(it);
        let dropped = match (back(2), back(1), token.as_str()) {
            (_, ".", "!" | "&&" | "||" | "==") => {
                let name =
                    [("!", "not"), ("&&", "and"), ("||", "or")].iter().find(|it| it.0 == token);
                token = name.map_or("is", |it| it.1).into();
                0
            }
            (_, ",", ")" | "]" | "}") => 1,
            (name, "!", "(" | "[" | "{") if is_word(name) => 1,
            (_, "!", "in") => {
                token = "!in".into();
                1
            }
            (_, "==", "!") => {
                token = "!=".into();
                1
            }
            (before, "-", it) if number(it).is_some() && !ends_value(before) => {
                token.insert(0, '-');
                1
            }
            (first, "+", it) if is_string(first) && is_string(it) => {
                token = format!("{first}{}", &it[1..]);
                2
            }
            (_, first, it) if is_string(first) && is_string(it) => {
                token = format!("{first}{}", &it[1..]);
                1
            }
            _ => 0,
        };
        out.truncate(out.len() - dropped);
        out.push(token);
    }
    out
}

pub(crate) fn spell(words: &str) -> Tokens {
    words.split_whitespace().map(str::to_owned).collect()
}

pub(crate) fn is_string(token: &str) -> bool {
    token.starts_with('"')
}

pub(crate) fn number(token: &str) -> Option<f64> {
    let is_numeric = token.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
    is_numeric.then(|| token.parse().ok()).flatten()
}

pub(crate) fn is_literal(token: &str) -> bool {
    token.trim_start_matches('-').starts_with(|it: char| it == '"' || it.is_ascii_digit())
        || matches!(token, "true" | "false" | "null")
}

pub(crate) fn is_word(token: &str) -> bool {
    token.starts_with(|it: char| it.is_alphabetic() || "_$#".contains(it)) && !is_literal(token)
}

fn closes(token: &str) -> bool {
    matches!(token, ")" | "]" | "}")
}

/// The tokens that carry meaning.
pub(crate) fn core(tokens: &[String]) -> Vec<&str> {
    tokens.iter().map(String::as_str).filter(|it| !is_neutral(it)).collect()
}

pub(crate) fn literals(tokens: &[String]) -> Vec<&str> {
    tokens.iter().map(String::as_str).filter(|it| is_literal(it)).collect()
}

pub(crate) fn words(tokens: &[String]) -> Vec<&str> {
    core(tokens).into_iter().filter(|it| is_word(it)).collect()
}

pub(crate) fn mentions(tokens: &[String], list: &str) -> bool {
    tokens.iter().any(|token| among(list, token))
}

/// The places that no bracket encloses.
pub(crate) fn outermost(tokens: &[String]) -> impl Iterator<Item = (usize, &str)> {
    let mut depth = 0_usize;
    tokens.iter().map(String::as_str).enumerate().filter(move |(_, token)| {
        let is_outside = depth == 0;
        depth += usize::from(matches!(*token, "(" | "[" | "{"));
        depth = depth.saturating_sub(usize::from(closes(token)));
        is_outside
    })
}

pub(crate) fn split<'a>(tokens: &'a [String], separators: &str) -> Vec<&'a [String]> {
    let cuts = outermost(tokens).filter(|(_, it)| among(separators, it)).map(|(at, _)| at);
    let mut start = 0;
    let parts =
        cuts.chain([tokens.len()]).map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end]);
    parts.filter(|part| !part.is_empty()).collect()
}

/// Splits `head(inner)`, with brackets of any kind.
pub(crate) fn last_group(tokens: &[String]) -> Option<(&[String], &[String])> {
    let (at, _) =
        outermost(tokens).last().filter(|_| tokens.last().is_some_and(|it| closes(it)))?;
    Some((&tokens[..at], tokens.get(at + 1..tokens.len() - 1)?))
}

/// Without the parentheses, borrows and awaits around it.
pub(crate) fn bare(mut tokens: &[String]) -> &[String] {
    loop {
        tokens = match last_group(tokens) {
            Some(([], inner)) if tokens[0] == "(" && split(inner, ",").len() == 1 => inner,
            _ if tokens.first().is_some_and(|it| among("& * mut await", it)) => &tokens[1..],
            _ => return tokens,
        };
    }
}

/// In parentheses, if it would otherwise come apart inside another expression.
pub(crate) fn enclosed(tokens: &[String]) -> Tokens {
    let is_loose =
        |it: &str| it == "in" || !(is_word(it) || is_literal(it) || among(". ( [ { &", it));
    match outermost(tokens).any(|(_, token)| is_loose(token)) {
        true => [&spell("("), tokens, &spell(")")].concat(),
        false => tokens.to_vec(),
    }
}

/// One step of `a.b(c).d`.
pub(crate) struct Link<'a> {
    pub(crate) name: &'a str,
    /// All before it, without the dot.
    pub(crate) receiver: &'a [String],
    pub(crate) arguments: Option<Vec<&'a [String]>>,
}

pub(crate) fn links(tokens: &[String]) -> Vec<Link<'_>> {
    let places: Vec<_> = outermost(tokens).collect();
    let named =
        places.iter().enumerate().filter(|(_, (_, token))| is_word(token) || is_literal(token));
    let link = |(index, &(at, name)): (usize, &(usize, _))| {
        let end = places.get(index + 2).map_or(tokens.len(), |next| next.0);
        let opening = places.get(index + 1).filter(|next| next.1 == "(");
        let inner = opening.and_then(|opening| tokens.get(opening.0 + 1..end - 1));
        let receiver = &tokens[..at.saturating_sub(1)];
        Link { name, receiver, arguments: inner.map(|inner| split(inner, ",")) }
    };
    named.map(link).collect()
}

/// Splits `key: value` and `key = value`.
pub(crate) fn keyed(item: &[String]) -> Option<(&str, &[String])> {
    match item {
        [key, mark, value @ ..] if mark == ":" || mark == "=" => {
            Some((key.trim_start_matches('"'), value))
        }
        _ => None,
    }
}
