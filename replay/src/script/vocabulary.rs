//! Learns the names of an enum's variants and fields from its `Deserialize`, which offers them to
//! any deserializer that asks.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

use crate::Simulation;
use crate::flat::{CONTENT_KEY, inline};

pub type Names = &'static [&'static str];

/// An enum that wraps itself inline would be followed for ever.
const MAX_WRAPPERS: usize = 8;

/// The name of each command or event of the enum `T`, with the names of its fields. In place of a
/// variant marked [`inline`] stand the variants that it wraps.
pub fn vocabulary<T: DeserializeOwned>() -> Vec<(&'static str, &'static [&'static str])> {
    let mut variants = learn(probe::<T>, &[], &mut Vec::new());
    let mut seen = std::collections::BTreeSet::new();
    variants.retain(|&(name, _)| seen.insert(name));
    variants
}

/// All that a game's commands and events are called.
pub struct Vocabulary {
    pub commands: Vec<&'static str>,
    /// With their fields. A name comes twice if a wrapped enum has it too.
    pub events: Vec<(&'static str, Names)>,
    pub wrappers: Vec<Wrapper>,
}

impl Vocabulary {
    pub fn of<S: Simulation>() -> Self {
        let mut wrappers = Vec::new();
        let commands = learn(probe::<S::Command>, &[], &mut wrappers);
        let events = learn(probe::<S::Event>, &[], &mut wrappers);
        Self { commands: commands.into_iter().map(|(name, _)| name).collect(), events, wrappers }
    }
}

/// A variant marked [`inline`].
pub struct Wrapper {
    /// The variants of its own enum, by which that enum is known.
    beside: Names,
    pub variant: &'static str,
    /// The variants that a script may name in its place.
    pub wrapped: Vec<&'static str>,
}

impl Wrapper {
    pub fn is_in(&self, variants: Names) -> bool {
        self.beside == variants
    }
}

/// What a script may type for an enum that has these `variants`.
pub fn typed_names(variants: Names, wrappers: &[Wrapper]) -> Vec<&'static str> {
    let mut names = variants.to_vec();
    for wrapper in wrappers.iter().filter(|wrapper| wrapper.is_in(variants)) {
        names.retain(|&name| name != wrapper.variant);
        names.extend(&wrapper.wrapped);
    }
    names
}

/// The variants of the enum that lies inside the inline variants of `route`, its own first.
fn learn(
    probe: fn(&[&'static str]) -> Found,
    route: &[&'static str],
    wrappers: &mut Vec<Wrapper>,
) -> Vec<(&'static str, Names)> {
    let Found::Variants(beside) = probe(route) else { return Vec::new() };
    let (mut own, mut wrapped) = (Vec::new(), Vec::new());
    for &variant in beside {
        let route = [route, &[variant]].concat();
        match probe(&route) {
            Found::Fields(fields) => own.push((variant, fields)),
            Found::Variants(_) if route.len() > MAX_WRAPPERS => {}
            Found::Variants(_) => {
                let inner = learn(probe, &route, wrappers);
                let names = inner.iter().map(|&(name, _)| name).collect();
                wrappers.push(Wrapper { beside, variant, wrapped: names });
                wrapped.extend(inner);
            }
        }
    }
    [own, wrapped].concat()
}

fn probe<T: DeserializeOwned>(route: &[&'static str]) -> Found {
    T::deserialize(Probe { route, enters_enum: true }).err().unwrap_or(Found::Fields(&[]))
}

/// The answer, which leaves as an error so that no value has to be made.
#[derive(Debug, thiserror::Error)]
#[error("found {self:?}")]
enum Found {
    Variants(Names),
    Fields(Names),
}

impl de::Error for Found {
    fn custom<T>(_: T) -> Self {
        Self::Fields(&[])
    }
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    /// The variants still to enter.
    route: &'a [&'static str],
    /// An enum here is the outermost or an inline one. Any other is only a variant's content.
    enters_enum: bool,
}

type Probed<'de, V> = Result<<V as Visitor<'de>>::Value, Found>;

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Found;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct seq tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Probed<'de, V> {
        Err(Found::Fields(&[CONTENT_KEY]))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Probed<'de, V> {
        let enters_enum = self.enters_enum || name == inline::NAME;
        visitor.visit_newtype_struct(Self { enters_enum, ..self })
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: Names, _: V) -> Probed<'de, V> {
        Err(Found::Fields(fields))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: Names,
        visitor: V,
    ) -> Probed<'de, V> {
        match self.route {
            _ if !self.enters_enum => self.deserialize_any(visitor),
            [] => Err(Found::Variants(names)),
            _ => visitor.visit_enum(self),
        }
    }
}

impl<'de> de::EnumAccess<'de> for Probe<'_> {
    type Error = Found;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Found> {
        let variant = seed.deserialize(StrDeserializer::<Found>::new(self.route[0]))?;
        Ok((variant, Self { route: &self.route[1..], enters_enum: false }))
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = Found;

    fn unit_variant(self) -> Result<(), Found> {
        Err(Found::Fields(&[]))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Found> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Probed<'de, V> {
        Err(Found::Fields(&[CONTENT_KEY]))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, _: V) -> Probed<'de, V> {
        Err(Found::Fields(fields))
    }
}
