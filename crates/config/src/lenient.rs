//! Reads a value as the type that is wanted, in any ordinary spelling of it.
//!
//! YAML guesses a type from the text, and people do not write for that guess. Here the wanted type
//! decides: `yes` for a boolean, `"20"` for a number, digits for a name, one name for a list, and
//! any case or joining for a key or a choice.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_yaml::{Error, Value};

pub(crate) struct Lenient {
    value: Value,
    is_item: bool,
}

/// A word without its case and joints, so that `maxRounds` and `max-rounds` are the same.
pub(crate) fn folded(word: &str) -> String {
    word.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A scalar as text. A fraction has none, since `1.10` has already lost its zero.
pub(crate) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim_matches('\u{a0}').to_owned()),
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

impl Lenient {
    pub(crate) fn new(value: Value) -> Self {
        Self { value, is_item: false }
    }

    fn word(&self) -> Option<String> {
        text_of(&self.value).map(|text| text.trim().to_lowercase())
    }
}

/// The known word that `written` spells, or else what was written.
fn respelt(written: Value, known: &[&str]) -> Value {
    let Some(text) = text_of(&written) else { return written };
    let found = known.iter().find(|word| folded(word) == folded(&text));
    found.map_or(text, |word| (*word).to_owned()).into()
}

/// The names in `a, b`. A comma inside brackets is part of its name, as in `test (linux, 3.12)`.
fn names_in(text: &str) -> Vec<Value> {
    let mut depth = 0;
    let names = text.split(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter == ',' && depth == 0
    });
    names.map(str::trim).filter(|name| !name.is_empty()).map(Value::from).collect()
}

macro_rules! numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let whole = self.value.as_f64().filter(|it| it.fract() == 0.0).map(|it| it.to_string());
            let number = self.word().or(whole).and_then(|word| word.parse().ok());
            number.map_or(self.value, Value::Number).$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Lenient {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Sequence(items) => {
                let items = items.into_iter().map(|value| Self { value, is_item: true });
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
            // Where an item may be text, `- human: maya` is `human:maya` with a space too many.
            Value::Mapping(pairs) if self.is_item && pairs.len() == 1 => {
                let halves = pairs.iter().flat_map(|(key, value)| [text_of(key), text_of(value)]);
                match halves.collect::<Option<Vec<_>>>() {
                    Some(halves) => visitor.visit_string(halves.join(":")),
                    None => Self::new(pairs.into()).deserialize_any(visitor),
                }
            }
            Value::Mapping(pairs) => {
                let pairs = pairs.into_iter().map(|(key, it)| (Self::new(key), Self::new(it)));
                MapDeserializer::new(pairs).deserialize_any(visitor)
            }
            Value::Tagged(_) => Err(Error::custom("put a value that starts with ! in quotes")),
            scalar => scalar.deserialize_any(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.word().as_deref() {
            Some("true" | "yes" | "y" | "on" | "1") => visitor.visit_bool(true),
            Some("false" | "no" | "n" | "off" | "0") => visitor.visit_bool(false),
            _ => self.value.deserialize_bool(visitor),
        }
    }

    numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_f32);
    numbers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f64);

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match text_of(&self.value) {
            Some(text) => visitor.visit_string(text),
            None if self.value.is_sequence() => self.value.deserialize_string(visitor),
            None => Err(Error::custom("expected text; if that is what it is, put it in quotes")),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_string(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_string(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = match self.value {
            Value::Sequence(items) => items,
            Value::String(text)
                if text.starts_with(['-', '–', '—', '•']) || text.trim().contains('\n') =>
            {
                return Err(Error::custom("start each item with a dash and an ordinary space"));
            }
            Value::String(text) => names_in(&text),
            one => vec![one],
        };
        Self::new(items.into()).deserialize_any(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        Self::new(self.value).deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        // Serde would take a list's items for the fields, in their order.
        let Value::Mapping(pairs) = self.value else {
            let keys: Vec<_> = keys.iter().take(3).map(|key| format!("`{key}:`")).collect();
            return Err(Error::custom(format!("expected keys such as {}", keys.join(", "))));
        };
        let pairs =
            pairs.into_iter().map(|(key, it)| (Self::new(respelt(key, keys)), Self::new(it)));
        MapDeserializer::new(pairs).deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        respelt(self.value, choices).deserialize_enum(name, choices, visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        i128 u128 char bytes byte_buf unit unit_struct tuple tuple_struct ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Lenient {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
