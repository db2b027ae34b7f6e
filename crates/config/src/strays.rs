//! Finds settings that were plainly meant for Drover, and stand where they would not be read.
//!
//! Other tools own the other keys, and may use our words. So a key is taken for a stray only by
//! its place, or because its value would be a valid setting of ours.

use serde_yaml::{Mapping, Value};

use crate::lenient::{folded, text_of};
use crate::mistake::Mistake;
use crate::yaml;

const OURS: &str = "drover";
const MOVE_IT: &str = "it would not be read there; indent it under a top-level `drover:`";
/// Each key that is looked into costs one more parse of the file.
const MOST_SEARCHED: usize = 64;

/// Says whether a `drover:` block with this content would be valid.
pub(crate) type IsValid<'a> = &'a dyn Fn(Value) -> bool;

pub(crate) fn check(
    text: &str,
    block: Option<&Value>,
    sections: &[&str],
    is_valid: IsValid,
) -> Result<(), Mistake> {
    let keys = yaml::top_level_keys(text)?;
    let search = Search { text, block, sections, is_valid };
    for (place, key) in keys.iter().enumerate() {
        let follows_ours = place > 0 && folded(&keys[place - 1]) == OURS;
        if place < MOST_SEARCHED || follows_ours {
            search.judge(key, follows_ours)?;
        }
    }
    Ok(())
}

struct Search<'a> {
    text: &'a str,
    block: Option<&'a Value>,
    sections: &'a [&'a str],
    is_valid: IsValid<'a>,
}

impl Search<'_> {
    fn judge(&self, key: &str, follows_ours: bool) -> Result<(), Mistake> {
        let stray = |path: &[&str], cure| Err(Mistake::at(self.text, path, cure));
        let name = folded(key);
        if name == OURS {
            return Ok(());
        }
        if follows_ours && key.starts_with(char::is_whitespace) {
            return stray(&[key], "it is indented with no-break spaces; type ordinary ones");
        }
        let value = yaml::block(self.text, key).ok().flatten().unwrap_or_default();
        // With its indent lost, a block is empty and its first key comes next.
        let is_first = follows_ours && self.block.is_none() && self.is_section(key);
        let is_last = follows_ours && self.fits_the_last_section(key, &value);
        if is_first || is_last || self.is_setting(key, &value) {
            return stray(&[key], MOVE_IT);
        }
        if let Some(section) = self.misspelt(&name, &value, follows_ours) {
            let cure = format!("{MOVE_IT}, and spell it `{section}`");
            return Err(Mistake::at(self.text, &[key], &cure));
        }
        if key.to_lowercase().strip_prefix(OURS).is_some_and(|rest| rest.starts_with(['.', ':'])) {
            return stray(&[key], "write each part of it as a key of its own, under `drover:`");
        }
        // Such a key holds an anchor, or has been put aside.
        let is_aside = key.starts_with("x-") || self.block.is_some() && name.contains(OURS);
        let is_near = name.contains(OURS) || strsim::osa_distance(&name, OURS) <= 2;
        if is_near && !is_aside && self.is_block(&value) {
            return stray(&[key], "it would not be read; did you mean `drover`?");
        }
        let written = yaml::as_written(self.text, key).ok().flatten().unwrap_or_default();
        if self.has_flat_block(&written) {
            return stray(
                &[key],
                "`drover:` would not be read inside it; move that to the top level, and indent its settings under it",
            );
        }
        for (inner, value) in pairs(&value) {
            let is_wrapped = name == "sdlc" && self.is_setting(&inner, value);
            if is_wrapped
                || self.holds_ours(&inner, value)
                || name == "prcheck" && self.is_section(&inner)
            {
                return stray(&[key, &inner], MOVE_IT);
            }
        }
        Ok(())
    }

    /// Whether this is a block of ours, or has one at any depth.
    fn holds_ours(&self, key: &str, value: &Value) -> bool {
        folded(key) == OURS && self.is_block(value)
            || pairs(value).any(|(inner, it)| self.holds_ours(&inner, it))
    }

    /// Whether it has an empty `drover:` at any depth, with a setting of ours level with that.
    fn has_flat_block(&self, value: &Value) -> bool {
        pairs(value).any(|(key, it)| folded(&key) == OURS && it.is_null())
            && pairs(value).take(MOST_SEARCHED).any(|(key, it)| self.is_setting(&key, it))
            || pairs(value).any(|(_, it)| self.has_flat_block(it))
    }

    /// The section that this key nearly names, and whose value it has. A short word has many
    /// innocent neighbours, so it counts only just after our block.
    fn misspelt(&self, name: &str, value: &Value, follows_ours: bool) -> Option<&str> {
        self.sections.iter().copied().find(|section| {
            let slips = if section.len() > 7 { 2 } else { usize::from(follows_ours) };
            (1..=slips).contains(&strsim::osa_distance(name, section))
                && self.is_setting(section, value)
        })
    }

    /// Whether `drover:` has this key. Each takes a mapping, a list or a scalar.
    fn is_section(&self, key: &str) -> bool {
        let samples = [Value::Mapping(Mapping::new()), Value::Sequence(Vec::new()), 1.into()];
        samples.into_iter().any(|value| (self.is_valid)(pair(key, value)))
    }

    fn is_block(&self, value: &Value) -> bool {
        mostly(value, |key, _| self.is_section(key))
    }

    fn is_setting(&self, key: &str, value: &Value) -> bool {
        let is_valid = |value: Value| (self.is_valid)(pair(key, value));
        match value {
            Value::Null => false,
            Value::Sequence(items) if items.is_empty() => false,
            Value::Mapping(_) => mostly(value, |inner, it| is_valid(pair(inner, it.clone()))),
            value => is_valid(value.clone()),
        }
    }

    fn fits_the_last_section(&self, key: &str, value: &Value) -> bool {
        let last = self.block.and_then(|block| pairs(block).last());
        let fits = |(section, _): (String, _)| self.is_setting(&section, &pair(key, value.clone()));
        !value.is_null() && last.is_some_and(fits)
    }
}

pub(crate) fn is_named(key: &Value, name: &str) -> bool {
    text_of(key).is_some_and(|key| folded(&key) == folded(name))
}

/// The keys that lead to the first with one of these names, at any depth.
pub(crate) fn path_to(value: &Value, names: &[&str]) -> Option<Vec<String>> {
    pairs(value).find_map(|(key, inner)| {
        let is_it = names.iter().any(|name| folded(name) == folded(&key));
        let rest = if is_it { Vec::new() } else { path_to(inner, names)? };
        Some([vec![key], rest].concat())
    })
}

fn pair(key: &str, value: Value) -> Value {
    Mapping::from_iter([(key.into(), value)]).into()
}

fn pairs(value: &Value) -> impl Iterator<Item = (String, &Value)> {
    value.as_mapping().into_iter().flatten().filter_map(|(key, it)| Some((text_of(key)?, it)))
}

/// One more slip inside a stray must not hide it.
fn mostly(value: &Value, holds: impl Fn(&str, &Value) -> bool) -> bool {
    let judged = || pairs(value).take(MOST_SEARCHED);
    2 * judged().filter(|(key, value)| holds(key, value)).count() > judged().count()
}
