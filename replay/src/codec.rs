//! How commands are packed in recordings.

use rmp_serde::decode;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::shorten;
use crate::{Digest, StateError, text};

/// The deepest nesting that any file may hold.
pub(crate) const MAX_DEPTH: usize = 64;

type Reader<'a, 'b> = decode::Deserializer<decode::ReadReader<&'a mut &'b [u8]>>;

/// Packs the commands of successive ticks. A fresh one starts each chunk of a recording, so it
/// may remember earlier ticks of that chunk. Ticks without commands never reach it.
pub trait Codec<C>: Default + Send {
    /// Written into each recording. The bytes under one name must stay readable for ever.
    const NAME: &'static str;

    /// A fresh codec for a recording that was written under `name`, if it can read one. A codec
    /// that takes another's place overrides this, so that older recordings still open.
    fn named(name: &str) -> Option<Self> {
        (name == Self::NAME).then(Self::default)
    }

    /// Appends one tick's commands to `out`.
    fn encode(&mut self, commands: &[C], out: &mut Vec<u8>);

    /// Takes one tick's commands off the front of `input`, and appends them to `out`.
    fn decode(&mut self, input: &mut &[u8], out: &mut Vec<C>) -> Result<(), StateError>;

    /// As [`decode`](Self::decode), in place of what `out` holds. That is usually the tick before,
    /// whose commands a codec may find cheaper to edit than to make anew.
    fn decode_over(&mut self, input: &mut &[u8], out: &mut Vec<C>) -> Result<(), StateError> {
        out.clear();
        self.decode(input, out)
    }
}

/// The command or field that a type lacks, if that is why it was not read. serde says so in words alone.
pub(crate) fn unknown_name(error: &StateError) -> Option<String> {
    const MAX_CHARS: usize = 64;
    let message = error.to_string();
    let rest = ["unknown variant `", "unknown field `"]
        .iter()
        .find_map(|start| message.strip_prefix(start))?;
    Some(text::safe(&text::clip(rest.split_once('`')?.0, MAX_CHARS)).into())
}

/// The codec for any command type: MessagePack with named fields. Every reader knows it, so
/// recordings made with it still open after a game takes up a codec of its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct MessagePack;

impl MessagePack {
    /// Packs a value, as [`Simulation::save`](crate::Simulation::save) may.
    ///
    /// # Panics
    ///
    /// If the value's `Serialize` fails, which a derived one never does.
    pub fn pack<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
        let mut bytes = Vec::new();
        Self::append(value, &mut bytes);
        bytes
    }

    /// Digests a value, as [`Simulation::digests`](crate::Simulation::digests) may. It panics where
    /// [`pack`](Self::pack) does.
    pub fn digest<T: Serialize + ?Sized>(value: &T) -> Digest {
        shorten(blake3::hash(&Self::pack(value)).into())
    }

    /// Unpacks a value that fills `bytes`, as [`Simulation::load`](crate::Simulation::load) may.
    pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StateError> {
        Self::unpack_with(bytes, |reader| T::deserialize(reader))
    }

    pub(crate) fn unpack_with<T>(
        mut bytes: &[u8],
        read: impl FnOnce(&mut Reader) -> Result<T, decode::Error>,
    ) -> Result<T, StateError> {
        let value = Self::take_with(&mut bytes, read)?;
        if bytes.is_empty() {
            Ok(value)
        } else {
            Err(StateError::new("stray bytes follow the value"))
        }
    }

    pub(crate) fn append<T: Serialize + ?Sized>(value: &T, out: &mut Vec<u8>) {
        rmp_serde::encode::write_named(out, value)
            .expect("a stored type serialises, and a Vec takes any bytes");
    }

    pub(crate) fn take<T: DeserializeOwned>(input: &mut &[u8]) -> Result<T, StateError> {
        Self::take_with(input, |reader| T::deserialize(reader))
    }

    fn take_with<T>(
        input: &mut &[u8],
        read: impl FnOnce(&mut Reader) -> Result<T, decode::Error>,
    ) -> Result<T, StateError> {
        let mut reader = rmp_serde::Deserializer::new(input);
        reader.set_max_depth(MAX_DEPTH);
        read(&mut reader).map_err(StateError::new)
    }
}

impl<C: Serialize + DeserializeOwned> Codec<C> for MessagePack {
    const NAME: &'static str = "msgpack";

    fn encode(&mut self, commands: &[C], out: &mut Vec<u8>) {
        Self::append(commands, out);
    }

    fn decode(&mut self, input: &mut &[u8], out: &mut Vec<C>) -> Result<(), StateError> {
        out.append(&mut Self::take(input)?);
        Ok(())
    }
}
