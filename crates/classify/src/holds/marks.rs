//! The labels that hold a pull request, and the same words as a mark in its title.

use schemars::JsonSchema;
use serde::Deserialize;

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

/// A tag after one of these is part of the title's sentence.
#[rustfmt::skip]
const LEADS: [&str; 24] = [
    "a", "the", "with", "without", "in", "of", "for", "to", "as", "on", "and", "or", "like", "contain",
    "containing", "marked", "tagged", "titled", "tag", "prefix", "suffix", "label", "strip", "ignore",
];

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

    /// A last tag, unless the sentence leads up to it, or it may be a state of the product: `(blocked)`.
    fn closing_mark<'a>(&self, title: &'a str) -> Option<&'a str> {
        let (before, tag) = title.trim_end().strip_suffix([']', ')'])?.rsplit_once(['[', '('])?;
        let is_object = words(before).last().is_some_and(|it| LEADS.contains(&it.as_str()));
        let is_plain = is_among(&words(tag), &ACRONYMS) || words(tag).contains(&"merge".to_owned());
        (is_plain && !is_object && before.ends_with(' ') && self.holds_label(tag)).then_some(tag)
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
                if self.holds_label(tag) {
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
        let is_shouted = opening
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
            is_acronym || (is_shouted && (mark.len() > 1 || title.contains(char::is_lowercase)));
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
