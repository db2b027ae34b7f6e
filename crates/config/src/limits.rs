//! Refuses YAML that would take the parser minutes or gigabytes.

use std::fmt;

use serde::de::{
    self, Deserialize, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

const MAX_BYTES: usize = 256 << 10;
/// The parser takes time in the square of the depth before it applies its own limit to that.
const MAX_BRACKETS: usize = 2_000;
const MAX_WEIGHT: usize = 4 << 20;
/// What a value weighs besides its text.
const VALUE_WEIGHT: usize = 32;

/// Why the text is not worth parsing, if it is not.
pub(crate) fn excess(text: &str) -> Option<&'static str> {
    if text.len() > MAX_BYTES {
        return Some("it is larger than the limit of 256 KiB; shorten it");
    }
    (text.matches(['[', '{']).count() > MAX_BRACKETS)
        .then_some("it opens more brackets than the limit of 2,000; write long lists with dashes")
}

/// The size of a value with its aliases written out. It fails once that is too much.
#[derive(Default)]
pub(crate) struct Weight(usize);

impl Weight {
    fn plus<E: de::Error>(self, other: Self) -> Result<Self, E> {
        match self.0 + other.0 + VALUE_WEIGHT {
            sum if sum <= MAX_WEIGHT => Ok(Self(sum)),
            _ => Err(E::custom("its aliases expand past the limit of 4 MiB; use fewer")),
        }
    }
}

impl<'de> Deserialize<'de> for Weight {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! weightless {
    ($($visit:ident($($type:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Weight {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    weightless!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    weightless!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(text.len()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self = self.plus(item)?;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry()? {
            self = self.plus::<A::Error>(key)?.plus(value)?;
        }
        Ok(self)
    }

    /// A tagged value.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Self, A::Error> {
        let (tag, value): (Self, _) = tagged.variant()?;
        tag.plus(value.newtype_variant()?)
    }
}
