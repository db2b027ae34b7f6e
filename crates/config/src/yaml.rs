//! Finds one of our blocks among other tools' keys.

use std::fmt;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor,
};
use serde_yaml::Value;

use crate::lenient::folded;
use crate::limits::{self, Weight};
use crate::mistake::Mistake;

/// The value of a top-level key, with merge keys applied and nulls left out.
pub(crate) fn block(text: &str, name: &str) -> Result<Option<Value>, Mistake> {
    tidied(text, as_written(text, name)?)
}

/// The same value, with its nulls.
pub(crate) fn as_written(text: &str, name: &str) -> Result<Option<Value>, Mistake> {
    refuse_excess(text)?;
    find::<Weight>(text, name)?;
    Ok(find::<Value>(text, name)?.0)
}

/// The same for a whole document.
pub(crate) fn whole(text: &str) -> Result<Option<Value>, Mistake> {
    refuse_excess(text)?;
    let syntax = |error| Mistake::syntax(text, &error);
    serde_yaml::from_str::<Weight>(text).map_err(syntax)?;
    tidied(text, Some(serde_yaml::from_str(text).map_err(syntax)?))
}

fn tidied(text: &str, found: Option<Value>) -> Result<Option<Value>, Mistake> {
    let Some(mut block) = found.filter(|block| !block.is_null()) else { return Ok(None) };
    block.apply_merge().map_err(|error| Mistake::syntax(text, &error))?;
    drop_nulls(&mut block);
    Ok(Some(block))
}

/// Every top-level key, in order, of every document.
pub(crate) fn top_level_keys(text: &str) -> Result<Vec<String>, Mistake> {
    refuse_excess(text)?;
    Ok(find::<IgnoredAny>(text, "")?.1)
}

fn refuse_excess(text: &str) -> Result<(), Mistake> {
    limits::excess(text).map_or(Ok(()), |excess| Err(Mistake::of_the_whole(excess)))
}

fn find<T: DeserializeOwned>(text: &str, name: &str) -> Result<(Option<T>, Vec<String>), Mistake> {
    let (mut found, mut keys) = (None, Vec::new());
    for document in serde_yaml::Deserializer::from_str(text) {
        let block = TopLevel { name, found: &mut found, keys: &mut keys };
        block.deserialize(document).map_err(|error| Mistake::syntax(text, &error))?;
    }
    Ok((found, keys))
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Sequence(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(drop_nulls);
        }
        Value::Mapping(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

/// Skips foreign keys unread, so that their mistakes and aliases cost nothing.
struct TopLevel<'a, T> {
    name: &'a str,
    found: &'a mut Option<T>,
    keys: &'a mut Vec<String>,
}

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for TopLevel<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, T: DeserializeOwned> Visitor<'de> for TopLevel<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("keys such as `pr_check:` and `drover:`")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_none<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            // `PR-Check:` is nobody else's key, and ignoring it would drop the user's settings.
            self.keys.push(key.clone());
            if self.name.is_empty() || folded(&key) != folded(self.name) {
                map.next_value::<IgnoredAny>()?;
            } else if self.found.replace(map.next_value()?).is_some() {
                return Err(de::Error::custom(format!("`{key}` is given twice; keep one")));
            }
        }
        Ok(())
    }
}
