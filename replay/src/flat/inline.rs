//! Marks the variant of a `Command` or an `Event` that wraps another game's.
//!
//! Scripts and JSON then show the wrapped variants as if they were the outer enum's own. The mark
//! changes nothing in saves and recordings. If both enums have a command of one name, a script
//! means the outer one, so give yours other names.
//!
//! ```
//! use daystep_replay::{flat, script};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Serialize, Deserialize)]
//! #[serde(rename_all = "snake_case")]
//! enum Sky {
//!     SetWeather { weather: u8 },
//! }
//!
//! #[derive(Serialize, Deserialize)]
//! #[serde(rename_all = "snake_case")]
//! enum Command {
//!     Build { cost: u32 },
//!     #[serde(with = "flat::inline")]
//!     Sky(Sky),
//! }
//!
//! let command = Command::Sky(Sky::SetWeather { weather: 3 });
//! assert_eq!(script::format::command(&command), "set_weather weather=3");
//! ```

use std::fmt;
use std::marker::PhantomData;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The mark is a newtype struct of this name, which other formats pass through.
pub(crate) const NAME: &str = "$daystep::inline";

/// Writes the wrapped value. `#[serde(with)]` calls it.
pub fn serialize<T: Serialize, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_newtype_struct(NAME, value)
}

/// Reads the wrapped value. `#[serde(with)]` calls it.
pub fn deserialize<'de, T, D>(deserializer: D) -> Result<T, D::Error>
where
    T: Deserialize<'de>,
    D: Deserializer<'de>,
{
    deserializer.deserialize_newtype_struct(NAME, Wrapped(PhantomData))
}

struct Wrapped<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Wrapped<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a command or an event")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, content: D) -> Result<T, D::Error> {
        T::deserialize(content)
    }
}
