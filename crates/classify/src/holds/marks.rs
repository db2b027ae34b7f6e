//! The labels that hold a pull request, and the same words as a mark in its title.

use schemars::JsonSchema;
use serde::Deserialize;

use super::comments::says_hold;

const DEFAULT_LABELS: [&str; 7] =
    ["do-not-merge", "dnm", "hold", "on-hold", "wip", "work-in-progress", "blocked"];
/// Words that may stand before a mark with no punctuation between, as in `S-blocked`.
const PREFIXES: [&str; 5] = ["status", "state", "pr", "s", "is"];
/// Words that may follow one, as in `blocked by design`.
const SEQUELS: [&str; 7] = ["by", "on", "until", "till", "yet", "for", "before"];
/// A label under one of these names a part of the product, as in `area/hold`.
const TOPICS: [&str; 5] = ["area", "component", "module", "team", "topic"];
/// Marks that are no English word, so that they need no punctuation after them in a title.
const ACRONYMS: [&str; 2] = ["wip", "dnm"];
/// After one of these, such an acronym is what the title is about.
const SUBJECTS: [&str; 8] =
    ["limit", "count", "counter", "column", "label", "badge", "prefix", "marker"];

/// A mark after one of these is part of the title's sentence.
const LEADS: &str = "a an the with without of for to as and or like is are contain contains containing \
                     has have say says marked tagged titled labelled labeled strip ignore allow block";
/// So is one after `in` or `on`, if one of these comes first.
const PLACINGS: &str = "end ends ending fail fails match matches";
/// In words.
const LONGEST_MARK: usize = 6;
const OPENERS: [char; 3] = ['[', '(', '【'];
const CLOSERS: [char; 3] = [']', ')', '】'];

/// `drover.holds`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HoldPolicy {
    /// The labels that hold a pull request, in any case, spacing or prefix form. So does one that
    /// marks its title.
    pub labels: Vec<String>,
}

impl Default for HoldPolicy {
    fn default() -> Self {
        Self { labels: DEFAULT_LABELS.map(str::to_owned).to_vec() }
    }
}

impl HoldPolicy {
    /// Whether a label, or one of the parts of `status: blocked`, is on the list.
    pub fn holds_label(&self, label: &str) -> bool {
        let parts: Vec<_> =
            label.split([':', '/', '|', '(', ')', '[', ']', ',']).map(words).collect();
        let is_topic =
            matches!(&parts[..], [first, _, ..] if TOPICS.contains(&first.concat().as_str()));
        let is_mark = |part: &Vec<String>| {
            let prefix = part.iter().take_while(|word| PREFIXES.contains(&word.as_str())).count();
            self.after_mark(&part[prefix..])
                .is_some_and(|rest| is_among(rest, &SEQUELS) || rest.is_empty())
        };
        self.labels.iter().any(|listed| listed.trim() == label.trim())
            || self.is_mark(label)
            || (!is_topic && parts.iter().any(is_mark))
    }

    /// The mark that opens or closes a title. `Hold the lock longer` and `Fix wip counter` have none.
    pub(crate) fn mark_in_title<'a>(&self, title: &'a str) -> Option<&'a str> {
        self.opening_mark(title).or_else(|| self.closing_mark(title))
    }

    /// Where "do not merge" is a mark, so are other words for it: `[NOT FOR MERGE]`.
    fn holds_tag(&self, tag: &str) -> bool {
        let is_of_merging = words(tag).iter().any(|it| it.starts_with("merg"));
        self.holds_label(tag) || (is_of_merging && self.is_mark("do not merge") && says_hold(tag))
    }

    /// One among its last tags or after its last dash, unless the sentence leads up to it.
    fn closing_mark<'a>(&self, title: &'a str) -> Option<&'a str> {
        let mut rest = title;
        loop {
            rest =
                rest.trim_end_matches(|it: char| !it.is_alphanumeric() && !CLOSERS.contains(&it));
            let Some((before, tag)) =
                rest.strip_suffix(CLOSERS).and_then(|it| it.rsplit_once(OPENERS))
            else {
                return self.closing_words(rest).filter(|_| !title.contains(['"', '`', '“']));
            };
            // A single word in round brackets may be a state of the product, or an argument.
            let is_state = !is_plain(tag) && (words(tag).len() == 1 || tag.contains(','));
            let is_argument = !before.ends_with(' ') && !is_shouted(tag);
            let is_aside = rest.ends_with(')') && (is_state || is_argument);
            if !is_aside && !leads_up(before) && self.holds_tag(tag) {
                return Some(tag);
            }
            rest = before;
        }
    }

    /// With no brackets, only a mark that can mean nothing else counts.
    fn closing_words<'a>(&self, title: &'a str) -> Option<&'a str> {
        let starts = title.match_indices([' ', '*']).map(|(at, _)| title.split_at(at + 1));
        let is_set_off =
            |before: &str| before.trim_end().ends_with(['-', '–', '—', '|', ':', '*', ',']);
        let holds = |(before, mark): &(&str, &str)| {
            let is_order = is_shouted(mark) && words(mark).len() > 1 && !is_shouted(before);
            (is_set_off(before) || is_order && !leads_up(before))
                && is_plain(mark)
                && self.holds_label(mark)
        };
        starts.rev().take(LONGEST_MARK).find(holds).map(|(_, mark)| mark)
    }

    fn opening_mark<'a>(&self, title: &'a str) -> Option<&'a str> {
        let mut rest = title;
        let mut may_have_type = true;
        loop {
            rest = rest.trim_start_matches(|it: char| {
                !it.is_alphanumeric() && !"[({<【`\"'“".contains(it)
            });
            if let Some((tag, after)) = rest
                .strip_prefix(['[', '(', '{', '<', '【'])
                .and_then(|it| it.split_once([']', ')', '}', '>', '】']))
            {
                if self.holds_tag(tag) {
                    return Some(tag);
                }
                rest = after;
            } else if let Some(mark) = self.bare_mark(rest).filter(|_| may_have_type) {
                return Some(mark);
            } else {
                // A tag may follow the type of a conventional title: `feat(api): [WIP] …`.
                rest = rest
                    .split_once(':')
                    .filter(|(kind, _)| may_have_type && !kind.contains(' '))?
                    .1;
                may_have_type = false;
            }
        }
    }

    /// A mark with no brackets is told from a sentence's first word by punctuation or capitals.
    fn bare_mark<'a>(&self, title: &'a str) -> Option<&'a str> {
        if !title.starts_with(char::is_alphanumeric) {
            return None;
        }
        let stops = [":", " - ", " -- ", "|", "!", ",", ". ", "(", "[", "/", "—", "–", "*"];
        let end = stops.iter().filter_map(|stop| title.find(stop)).min();
        let opening = title[..end.unwrap_or(title.len())].trim();
        let all = words(opening);
        let rest = self.after_mark(&all)?;
        let mark = &all[..all.len() - rest.len()];
        let is_acronym = is_among(mark, &ACRONYMS);
        let is_loud = opening
            .chars()
            .filter(|it| it.is_alphabetic())
            .take(mark.concat().len())
            .all(char::is_uppercase);
        let is_subject =
            rest.first().is_some_and(|it| SUBJECTS.contains(&it.trim_end_matches('s')));
        let is_a_time = is_among(rest, &["until", "till", "yet", "before"]) && mark.len() > 1;
        let is_of_itself = mark.len() > 1
            && ["this", "thisone", "thispr", "thisyet", "me", "it"]
                .contains(&rest.concat().as_str());
        let stands_out =
            is_acronym || (is_loud && (mark.len() > 1 || title.contains(char::is_lowercase)));
        (rest.is_empty() || is_a_time || is_of_itself || (stands_out && !is_subject))
            .then_some(opening)
    }

    fn is_mark(&self, text: &str) -> bool {
        self.after_mark(&words(text)).is_some_and(<[String]>::is_empty)
    }

    /// What follows the longest mark with which `text` begins, however that is divided into words.
    fn after_mark<'a>(&self, text: &'a [String]) -> Option<&'a [String]> {
        let marks: Vec<String> = self.labels.iter().map(|label| words(label).concat()).collect();
        (1..=text.len())
            .rev()
            .find(|end| marks.contains(&text[..*end].concat()))
            .map(|end| &text[end..])
    }
}

/// Whether a mark is one that no product has as a state.
fn is_plain(mark: &str) -> bool {
    let words = words(mark);
    is_among(&words, &ACRONYMS) || words.iter().any(|it| it == "merge" || it == "progress")
}

fn is_shouted(text: &str) -> bool {
    !text.contains(char::is_lowercase)
}

/// Whether what comes next is what the sentence is about.
fn leads_up(before: &str) -> bool {
    let has = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    match &words(before)[..] {
        [.., verb, last] if last == "in" || last == "on" => has(PLACINGS, verb),
        [.., last] => has(LEADS, last),
        [] => false,
    }
}

fn is_among(text: &[String], firsts: &[&str]) -> bool {
    text.first().is_some_and(|word| firsts.contains(&word.as_str()))
}

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "").replace("dont", "do not");
    text.split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect()
}
