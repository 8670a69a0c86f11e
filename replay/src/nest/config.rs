//! A nested game's config: the inner simulation's keys as they are, and one more for the game's own.
//!
//! serde's `flatten` would read it without knowing the keys, so a script would lose its typed values
//! and its "did you mean". Here the inner config is read as ever, with one more field in its list.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Mutex;

use serde::de::{DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Config, Nest};
use crate::sync::lock;

type Fields = &'static [&'static str];

impl<G: Nest> Default for Config<G> {
    fn default() -> Self {
        Self { inner: Default::default(), settings: Default::default() }
    }
}

impl<G: Nest> Clone for Config<G> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), settings: self.settings.clone() }
    }
}

impl<G: Nest> Serialize for Config<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Both<A, B> {
            #[serde(flatten)]
            inner: A,
            #[serde(flatten)]
            own: B,
        }
        let own = std::collections::BTreeMap::from([(G::NAME, &self.settings)]);
        Both { inner: &self.inner, own }.serialize(serializer)
    }
}

impl<'de, G: Nest> Deserialize<'de> for Config<G> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut settings = G::Settings::default();
        let inner = Deserialize::deserialize(Without {
            rest: deserializer,
            key: G::NAME,
            value: &mut settings,
        })?;
        Ok(Self { inner, settings })
    }
}

/// A deserializer, visitor or map that takes `key` into `value`, and passes on all other keys.
struct Without<'a, R, T> {
    rest: R,
    key: &'static str,
    value: &'a mut T,
}

impl<'de, D: Deserializer<'de>, T: DeserializeOwned> Deserializer<'de> for Without<'_, D, T> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.rest.deserialize_map(Without { rest: visitor, key: self.key, value: self.value })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Fields,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let visitor = Without { rest: visitor, key: self.key, value: self.value };
        self.rest.deserialize_struct(name, with_field(fields, self.key), visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, V: Visitor<'de>, T: DeserializeOwned> Visitor<'de> for Without<'_, V, T> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.rest.expecting(f)
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<V::Value, M::Error> {
        self.rest.visit_map(Without { rest: map, key: self.key, value: self.value })
    }
}

impl<'de, M: MapAccess<'de>, T: DeserializeOwned> MapAccess<'de> for Without<'_, M, T> {
    type Error = M::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, M::Error> {
        while let Some(key) = self.rest.next_key::<String>()? {
            if key != self.key {
                return seed.deserialize(key.into_deserializer()).map(Some);
            }
            *self.value = self.rest.next_value()?;
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, M::Error> {
        self.rest.next_value_seed(seed)
    }
}

/// serde wants a list that lasts for ever, so each different one is made once and kept.
fn with_field(fields: Fields, field: &'static str) -> Fields {
    static KEPT: Mutex<BTreeSet<Fields>> = Mutex::new(BTreeSet::new());
    let (mut kept, list) = (lock(&KEPT), [fields, &[field]].concat());
    if let Some(&known) = kept.get(&list[..]) {
        return known;
    }
    let list: Fields = list.leak();
    kept.insert(list);
    list
}
