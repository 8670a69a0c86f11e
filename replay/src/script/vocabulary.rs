//! Learns the names of an enum's variants and fields from its `Deserialize`, which offers them to
//! any deserializer that asks.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

use crate::flat::CONTENT_KEY;

type Names = &'static [&'static str];

/// The name of each command or event of the enum `T`, with the names of its fields.
pub fn vocabulary<T: DeserializeOwned>() -> Vec<(&'static str, &'static [&'static str])> {
    variants::<T>().iter().map(|&variant| (variant, fields::<T>(variant))).collect()
}

pub(super) fn variants<T: DeserializeOwned>() -> Names {
    T::deserialize(Probe::Variants).err().map_or(&[], |Found(names)| names)
}

pub(super) fn fields<T: DeserializeOwned>(variant: &'static str) -> Names {
    T::deserialize(Probe::Fields(variant)).err().map_or(&[], |Found(names)| names)
}

/// The answer, which leaves as an error so that no value has to be made.
#[derive(Debug, thiserror::Error)]
#[error("found {0:?}")]
struct Found(Names);

impl de::Error for Found {
    fn custom<T>(_: T) -> Self {
        Self(&[])
    }
}

#[derive(Clone, Copy)]
enum Probe {
    Variants,
    Fields(&'static str),
    /// Inside a newtype variant.
    Content,
}

type Probed<'de, V> = Result<<V as Visitor<'de>>::Value, Found>;

impl<'de> Deserializer<'de> for Probe {
    type Error = Found;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct seq tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Probed<'de, V> {
        Err(Found(&[CONTENT_KEY]))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Probed<'de, V> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: Names, _: V) -> Probed<'de, V> {
        Err(Found(fields))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: Names,
        visitor: V,
    ) -> Probed<'de, V> {
        match self {
            Self::Variants => Err(Found(names)),
            Self::Fields(variant) => visitor.visit_enum(Variant(variant)),
            Self::Content => self.deserialize_any(visitor),
        }
    }
}

struct Variant(&'static str);

impl<'de> de::EnumAccess<'de> for Variant {
    type Error = Found;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Found> {
        Ok((seed.deserialize(StrDeserializer::<Found>::new(self.0))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant {
    type Error = Found;

    fn unit_variant(self) -> Result<(), Found> {
        Err(Found(&[]))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Found> {
        seed.deserialize(Probe::Content)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Probed<'de, V> {
        Err(Found(&[CONTENT_KEY]))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, _: V) -> Probed<'de, V> {
        Err(Found(fields))
    }
}
