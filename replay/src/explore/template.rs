//! Learns what a game's commands look like from their `Deserialize`, by answering whatever it asks
//! with a placeholder. So a game needs no schema and no generator to be explored.

use std::collections::BTreeMap;

use serde::de::value::{Error, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use serde_json::Value;

use super::random::Random;
use crate::{flat, script};

/// How many examples of each command are kept. They differ in their optional fields and lists.
const EXAMPLES: usize = 12;
/// How many attempts each command gets, on average. A type may refuse the placeholders.
const ATTEMPTS: usize = 400;
/// Below this, lists are empty and options absent, so that a recursive type ends.
const MAX_DEPTH: u32 = 5;

type Names = &'static [&'static str];

#[derive(Default)]
pub struct Templates {
    /// Flat commands with placeholders for values, by name.
    pub commands: BTreeMap<&'static str, Vec<Value>>,
    /// The words that a field takes, if it is an enum.
    pub keywords: BTreeMap<&'static str, Vec<&'static str>>,
}

impl Templates {
    pub fn of<C: DeserializeOwned + serde::Serialize>() -> Self {
        let (mut random, mut templates) = (Random::new(0, 0), Self::default());
        let count = script::vocabulary::<C>().len();
        let mut missing = count * EXAMPLES;
        for _ in 0..count * ATTEMPTS {
            let keywords = &mut templates.keywords;
            let made =
                C::deserialize(Placeholder { random: &mut random, keywords, key: "", depth: 0 });
            let Ok(command) = made else { continue };
            let examples = templates.commands.entry(flat::name(&command)).or_default();
            if examples.len() < EXAMPLES {
                examples.push(flat::command(&command));
                missing -= 1;
            }
            if missing == 0 {
                break;
            }
        }
        templates
    }
}

/// Stands for the value of the field `key`.
struct Placeholder<'a> {
    random: &'a mut Random,
    keywords: &'a mut BTreeMap<&'static str, Vec<&'static str>>,
    key: &'static str,
    depth: u32,
}

impl<'a> Placeholder<'a> {
    fn inner(&mut self, key: &'static str) -> Placeholder<'_> {
        Placeholder { random: self.random, keywords: self.keywords, key, depth: self.depth + 1 }
    }

    /// The length of a list or a map.
    fn length(&mut self) -> usize {
        if self.depth < MAX_DEPTH { self.random.index(3) } else { 0 }
    }

    fn items(self, left: usize, names: Names) -> Items<'a> {
        Items { of: self, left, names }
    }
}

macro_rules! answer {
    ($($method:ident)+ => $visit:ident $value:tt) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit $value
        }
    )+};
}

impl<'de> Deserializer<'de> for Placeholder<'_> {
    type Error = Error;

    answer!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_f32 deserialize_f64 => visit_u64(1));
    answer!(deserialize_char deserialize_str deserialize_string deserialize_identifier
        => visit_str("a"));
    answer!(deserialize_bytes deserialize_byte_buf => visit_bytes(&[1]));
    answer!(deserialize_bool => visit_bool(true));
    answer!(deserialize_unit deserialize_ignored_any => visit_unit());

    /// A type that takes several forms usually takes a number.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.random.below(10) {
            0 => visitor.visit_str("a"),
            1 => self.deserialize_seq(visitor),
            _ => visitor.visit_u64(1),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let is_given = self.depth < MAX_DEPTH && self.random.percent(60);
        if is_given { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let length = self.length();
        visitor.visit_seq(self.items(length, &[]))
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(self.items(length, &[]))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let length = self.length().min(1);
        visitor.visit_map(self.items(length, &[]))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        // The last fields may have defaults that no placeholder gives.
        let count =
            if self.random.percent(10) { self.random.index(fields.len()) } else { usize::MAX };
        visitor.visit_seq(self.items(count, fields))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.depth > 4 * MAX_DEPTH {
            return Err(de::Error::custom("the type has no end"));
        }
        let known = self.keywords.entry(self.key).or_default();
        if !variants.iter().all(|variant| known.contains(variant)) {
            known.extend(variants);
        }
        let name = self.random.pick(variants).copied().unwrap_or_default();
        visitor.visit_enum(Variant(self, name))
    }
}

/// The items of a list or a map, or the fields of a struct in their order.
struct Items<'a> {
    of: Placeholder<'a>,
    left: usize,
    names: Names,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        let key = self.names.split_off_first().copied().unwrap_or(self.of.key);
        seed.deserialize(self.of.inner(key)).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.of.inner(self.of.key))
    }
}

struct Variant<'a>(Placeholder<'a>, &'static str);

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self), Error> {
        Ok((seed.deserialize(StrDeserializer::<Error>::new(self.1))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(mut self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.0.inner(flat::CONTENT_KEY))
    }

    fn tuple_variant<V: Visitor<'de>>(
        mut self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.0.inner(flat::CONTENT_KEY).deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Error> {
        self.0.deserialize_struct("", fields, visitor)
    }
}
