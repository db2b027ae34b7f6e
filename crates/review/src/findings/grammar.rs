//! Reads one agent's text by its definition: listings, severity and boilerplate.

use std::ops::Range;

use crate::markdown::{Text, lines, unquoted, without};
use crate::registry::{COMMON, Definition, Listing};

/// Tags that only lay text out. What they hold stays.
const LAYOUT_TAGS: [&str; 10] = [
    "<details>",
    "<details open>",
    "</details>",
    "<summary>",
    "</summary>",
    "<blockquote>",
    "</blockquote>",
    "<sub>",
    "</sub>",
    "&nbsp;",
];

/// The rank of a bot's finding that carries no mark.
pub(super) const UNMARKED: u8 = 2;

/// A finding from a listing.
pub(super) struct Item {
    pub(super) path: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) rank: u8,
    pub(super) body: String,
}

/// The findings that a review or comment lists, and the rest of its text.
///
/// `has_threads` says whether the agent has opened threads, which a fallback list would repeat.
pub(super) fn split(agent: &Definition, body: &str, has_threads: bool) -> (Vec<Item>, String) {
    let mut items = Vec::new();
    let mut rest = if agent.findings.is_empty() { body.to_owned() } else { unquoted(body) };
    let (fallbacks, listings): (Vec<_>, Vec<_>) =
        agent.findings.iter().partition(|listing| listing.fallback_from.is_some());
    for listing in listings {
        rest = take(agent, listing, &rest, &mut items);
    }
    for listing in fallbacks {
        if items.is_empty() {
            items = repeated(agent, listing, &rest, has_threads);
        }
    }
    (items, rest)
}

/// The rank that the opening lines carry.
pub(super) fn severity(agent: &Definition, body: &str) -> Option<u8> {
    let visible = without(body, Text::new(body).hidden());
    let opening = visible.lines().map(str::trim).filter(|line| !line.is_empty()).take(2);
    let opening = opening.map(|line| &line[..line.floor_char_boundary(400)]);
    [agent, &COMMON].into_iter().find_map(|rules| {
        let rank = |line| rules.severity.iter().find(|rule| rule.pattern.is_match(line));
        opening.clone().find_map(rank).map(|rule| rule.rank)
    })
}

/// The text without what the definition names as boilerplate. Everything else stays.
pub(super) fn clean(agent: &Definition, body: &str) -> String {
    let body = body.trim_start();
    let text = Text::new(body);
    let mut cuts: Vec<Range<usize>> = folds_to_cut(agent, &text).chain(text.hidden()).collect();
    for pattern in &agent.cut {
        cuts.extend(pattern.in_prose(&text).map(|found| found.get_match().range()));
    }
    for (at, _) in body.match_indices(['<', '&']).filter(|(at, _)| !text.is_code(*at)) {
        let tag = LAYOUT_TAGS.iter().find(|tag| body[at..].starts_with(**tag));
        cuts.extend(tag.map(|tag| at..at + tag.len()));
    }
    tidy(&without(body, cuts))
}

/// The text without the blocks that any bot writes for a coding agent.
pub(super) fn without_prompts(body: &str) -> String {
    without(body, folds_to_cut(&COMMON, &Text::new(body)).collect())
}

fn folds_to_cut(agent: &Definition, text: &Text<'_>) -> impl Iterator<Item = Range<usize>> {
    let folds = text.folds().into_iter().filter(|fold| {
        fold.is_closed && agent.cut_folds.iter().any(|title| title.is_match(fold.title))
    });
    folds.map(|fold| fold.whole)
}

pub(super) fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

/// Moves the items of one listing out of `body`, and gives back what is left.
fn take(agent: &Definition, listing: &Listing, body: &str, items: &mut Vec<Item>) -> String {
    let Some(title) = &listing.fold else {
        let (found, rest) = itemise(agent, listing, body);
        items.extend(found);
        return rest;
    };
    let mut taken: Vec<Range<usize>> = Vec::new();
    let mut leftovers = String::new();
    for fold in Text::new(body).folds() {
        if taken.last().is_some_and(|outer| fold.whole.start < outer.end)
            || !title.is_match(fold.title)
        {
            continue;
        }
        let content = &body[fold.content];
        let (found, rest) = itemise(agent, listing, content);
        if found.is_empty() {
            // The grammar has changed, and the list is still one of findings.
            items.extend(item(agent, listing, None, None, content));
        } else {
            items.extend(found);
            leftovers += &rest;
        }
        taken.push(fold.whole);
    }
    without(body, taken) + "\n" + &leftovers
}

/// The items of a list that repeats the others inside a code block, one to a paragraph.
fn repeated(agent: &Definition, listing: &Listing, body: &str, has_threads: bool) -> Vec<Item> {
    let mut folds = Text::new(body).folds().into_iter();
    let fold =
        folds.find(|fold| listing.fold.as_ref().is_some_and(|title| title.is_match(fold.title)));
    let content = fold.map_or("", |fold| &body[fold.content]);
    let list = Text::new(content).fences().first().map_or(content, |fence| fence.content);
    let start = listing
        .fallback_from
        .as_ref()
        .filter(|_| has_threads)
        .map_or(Some(0), |from| from.captures(list).map(|found| found.get_match().start()));
    let mut items = itemise(agent, listing, start.map_or("", |start| &list[start..])).0;
    for item in &mut items {
        item.body.truncate(item.body.find("\n\n").unwrap_or(item.body.len()));
    }
    items
}

/// Cuts a list at the lines that open an item or name a file. The rest is text in no item.
fn itemise(agent: &Definition, listing: &Listing, list: &str) -> (Vec<Item>, String) {
    let text = Text::new(list);
    let mut pieces: Vec<(Option<&str>, Option<u32>, String)> = Vec::new();
    let mut rest = String::new();
    let (mut file, mut is_in_item) = (None, false);
    for (start, line) in lines(list) {
        let prose = Some(line.trim()).filter(|line| !line.is_empty() && !text.is_code(start));
        let names_file = prose.and_then(|line| listing.file.as_ref()?.captures(line)?.name("path"));
        let opens_item = prose.and_then(|line| Some((line, listing.item.captures(line)?)));
        if let Some(path) = names_file {
            (file, is_in_item) = (Some(path.as_str()), false);
        } else if let Some((line, found)) = opens_item {
            let path = found.name("path").map(|path| path.as_str()).or(file);
            let number = found.name("line").and_then(|number| number.as_str().parse().ok());
            let opening = if listing.keep_opening { 0..0 } else { found.get_match().range() };
            pieces.push((path, number, without(line, vec![opening]) + "\n"));
            is_in_item = true;
        } else if let Some((_, _, body)) = pieces.last_mut().filter(|_| is_in_item) {
            body.push_str(line);
        } else {
            rest.push_str(line);
        }
    }
    let has_places = pieces.iter().any(|(path, ..)| path.is_some());
    let mut items = Vec::new();
    for (path, line, body) in pieces {
        // Among items with places, one with neither a file nor a line is the list's heading.
        if has_places && path.is_none() && line.is_none() {
            rest.push_str(&body);
        } else {
            items.extend(item(agent, listing, path, line, &body));
        }
    }
    (items, rest)
}

fn item(
    agent: &Definition,
    listing: &Listing,
    path: Option<&str>,
    line: Option<u32>,
    text: &str,
) -> Option<Item> {
    let text = dedented(text);
    let body = clean(agent, &text);
    let rank = severity(agent, &text).or(listing.severity).or(agent.default_severity);
    has_words(&body).then(|| Item {
        path: path.map(str::to_owned),
        line,
        rank: rank.unwrap_or(UNMARKED),
        body,
    })
}

/// An item without the indent that its list gave to every line after the first.
fn dedented(text: &str) -> String {
    let indent_of = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let later = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let indent = later.map(indent_of).min().unwrap_or_default();
    text.split_inclusive('\n').map(|line| &line[indent.min(indent_of(line))..]).collect()
}

/// Closes the gaps that cutting leaves.
fn tidy(body: &str) -> String {
    let text = Text::new(body);
    let mut kept: Vec<&str> = Vec::new();
    for (start, line) in lines(body) {
        let is_gap = matches!(line.trim(), "" | ">" | "---");
        if text.is_code(start) {
            kept.push(line.trim_end_matches(['\r', '\n']));
        } else if !is_gap {
            kept.push(line.trim_end());
        } else if kept.last().is_some_and(|last| !last.is_empty()) {
            kept.push("");
        }
    }
    kept.join("\n").trim().to_owned()
}
