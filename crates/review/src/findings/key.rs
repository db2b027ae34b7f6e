//! Keys that name a finding by its file and its opening words, so that they outlive a line shift.

use std::collections::HashMap;

use super::part::{Kind, Part};
use crate::markdown::{Text, without};
use crate::marker;

const FILLER: [&str; 17] = [
    "the", "a", "an", "is", "are", "to", "of", "in", "on", "and", "or", "this", "that", "it", "be",
    "should", "for",
];

/// The key of each part. Parts come oldest first, so that a new one never renames an old one.
pub(super) fn keys(parts: &[Part]) -> Vec<String> {
    let mut numbers = HashMap::new();
    let mut counts = HashMap::new();
    let keys = parts.iter().map(|part| {
        let stem = stem(part);
        // Like words at two places of one commit are two findings; at another commit, the same one.
        let place =
            part.line.map_or_else(|| marker::digest([part.body.as_str()]), |line| line.to_string());
        let number = *numbers.entry((stem.clone(), &part.commit, place)).or_insert_with(|| {
            *counts.entry((stem.clone(), &part.commit)).and_modify(|count| *count += 1).or_insert(1)
        });
        if number == 1 { stem } else { format!("{stem}~{number}") }
    });
    keys.collect()
}

/// The words of a comment that could be keys.
pub(super) fn cited_in(body: &str) -> impl Iterator<Item = &str> {
    let words = body.split(is_boundary).filter(|word| word.contains(':'));
    words.map(|word| word.trim_end_matches(['.', ':', '!']))
}

/// Whether a character ends a key that is cited in a comment.
fn is_boundary(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || "`\"'*,;|<>()[]".contains(letter)
}

fn stem(part: &Part) -> String {
    let author = drover_facts::Actor::normalise(&part.reviewer);
    let class = class(part.former_body.as_ref().unwrap_or(&part.body));
    let stem = match &part.path {
        _ if part.kind == Kind::Context => format!("summary:{author}:{class}"),
        Some(path) if part.trusted => format!("{path}:{class}"),
        // A stranger's words must not ride along in a trusted row.
        Some(path) => format!("{path}:{class}~by-{author}"),
        None if part.trusted => format!("{author}:{class}"),
        None => format!("{author}:{class}~untrusted"),
    };
    stem.replace(is_boundary, "_")
}

/// The first six words that carry meaning.
fn class(body: &str) -> String {
    let opening = &body[..body.floor_char_boundary(2_000)];
    let prose = without(opening, Text::new(opening).code().to_vec()).to_lowercase();
    let prose = prose.split('<').enumerate().map(|(place, piece)| match piece.split_once('>') {
        Some((_, after_tag)) if place > 0 => after_tag,
        _ => piece,
    });
    let words: Vec<&str> = prose
        .flat_map(str::split_whitespace)
        .map(|token| {
            token
                .split_once("http")
                .filter(|(_, url)| url.contains("://"))
                .map_or(token, |(text, _)| text)
        })
        .flat_map(|token| token.split(|letter: char| !letter.is_alphanumeric()))
        .filter(|word| !FILLER.contains(word) && !matches!(*word, "p0" | "p1" | "p2" | "p3"))
        .filter(|word| !word.chars().all(|letter| letter.is_ascii_digit()))
        .take(6)
        .collect();
    match words.join("-") {
        class if class.is_empty() => marker::digest([body]),
        class => class.chars().take(60).collect(),
    }
}
