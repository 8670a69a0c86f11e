//! A command or an event of a game in another process. It is stored as a Rust enum's variant would
//! be, so that every tool treats the two alike.

use daystep_replay::description::keep;
use daystep_replay::flat::Misfit;
use daystep_replay::script::fit_command;
use serde::ser::SerializeStructVariant;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};

use super::described::game;

#[derive(Clone, PartialEq)]
pub struct Message<const IS_COMMAND: bool> {
    name: &'static str,
    fields: Vec<(&'static str, Value)>,
}

impl<const IS_COMMAND: bool> Message<IS_COMMAND> {
    const TAG: &str = if IS_COMMAND { "cmd" } else { "event" };

    /// From `{"cmd":"steer","dir":1}`. Only a command has to fit the description, since it may come
    /// from a stranger, and the game relies on that.
    pub fn from_flat(flat: Value) -> Result<Self, Misfit> {
        let flat = if IS_COMMAND { fit_command(&game().description, &flat)? } else { flat };
        let unnamed = || Misfit::new(format_args!("it is not like {{\"{}\":\"NAME\"}}", Self::TAG));
        let Value::Object(mut fields) = flat else { return Err(unnamed()) };
        let name = fields.shift_remove(Self::TAG).ok_or_else(unnamed)?;
        let fields = fields.into_iter().map(|(key, value)| Ok((keep(&key)?, value)));
        let fields = fields.collect::<Result<_, Misfit>>()?;
        Ok(Self { name: keep(name.as_str().ok_or_else(unnamed)?)?, fields })
    }

    pub fn flat(&self) -> Value {
        [(Self::TAG, self.name.into())].into_iter().chain(self.fields.iter().cloned()).collect()
    }
}

impl<const IS_COMMAND: bool> Serialize for Message<IS_COMMAND> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (name, count) = (self.name, self.fields.len());
        if count == 0 {
            return serializer.serialize_unit_variant(Self::TAG, 0, name);
        }
        let mut variant = serializer.serialize_struct_variant(Self::TAG, 0, name, count)?;
        self.fields.iter().try_for_each(|(key, value)| variant.serialize_field(key, value))?;
        variant.end()
    }
}

impl<'de, const IS_COMMAND: bool> Deserialize<'de> for Message<IS_COMMAND> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (name, content) = match Value::deserialize(deserializer)? {
            Value::Object(variant) if variant.len() == 1 => {
                variant.into_iter().map(|(name, content)| (name.into(), content)).next()
            }
            name => Some((name, Map::new().into())),
        }
        .unwrap_or_default();
        let mut flat = Map::from_iter([(Self::TAG.into(), name)]);
        match content {
            Value::Object(fields) => flat.extend(fields),
            unnamed => flat.extend([("value".into(), unnamed)]),
        }
        Self::from_flat(flat.into()).map_err(de::Error::custom)
    }
}
