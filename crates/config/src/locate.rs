//! Finds the line of a key. The parser gives positions only for errors, so this provokes one there.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::lenient::folded;

/// The line on which `path` (keys, and indices written `[2]`) stands.
pub(crate) fn line_of(text: &str, path: &[String]) -> Option<usize> {
    let mut documents = serde_yaml::Deserializer::from_str(text);
    let error = documents.find_map(|document| Descend(path).deserialize(document).err())?;
    Some(error.location()?.line())
}

/// Fails at the end of its path, or at the scalar at which the path runs out.
struct Descend<'a>(&'a [String]);

impl<'de> DeserializeSeed<'de> for Descend<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Descend<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a mapping or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (step, rest) = self.0.split_first().ok_or_else(here)?;
        while let Some(is_step) = map.next_key_seed(Key { step, is_last: rest.is_empty() })? {
            if is_step {
                map.next_value_seed(Descend(rest))?;
                return Err(here());
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (step, rest) = self.0.split_first().ok_or_else(here)?;
        for _ in 0..step.trim_matches(['[', ']']).parse().unwrap_or(0) {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Descend(rest))?;
        Err(here())
    }
}

/// Says whether a key is the next step, and fails on it if that is the last.
struct Key<'a> {
    step: &'a str,
    is_last: bool,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = bool;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<bool, E> {
        let is_step = folded(key) == folded(self.step);
        if is_step && self.is_last { Err(here()) } else { Ok(is_step) }
    }
}

fn here<E: de::Error>() -> E {
    E::custom("here")
}
