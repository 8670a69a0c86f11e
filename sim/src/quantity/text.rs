//! Strings of limited length. Clones share their bytes, so millions of events may carry one.

use alloc::string::String;
use alloc::sync::Arc;
use core::borrow::Borrow;
use core::fmt;
use core::ops::Deref;
use core::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Invalid;
use crate::schema::schema;

macro_rules! text {
    ($(#[$doc:meta])* $type:ident, $longest:literal, $too_long:literal, $about:literal) => {
        $(#[$doc])*
        // A thin pointer keeps events small, and the empty string costs no count.
        #[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $type(Option<Arc<String>>);

        impl $type {
            /// The most bytes that it holds.
            pub const LONGEST: usize = $longest;
        }

        impl FromStr for $type {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                match text.len() {
                    0 => Ok(Self(None)),
                    1..=$longest => Ok(Self(Some(Arc::new(text.into())))),
                    _ => Err(Invalid::value($too_long)),
                }
            }
        }

        impl Deref for $type {
            type Target = str;

            fn deref(&self) -> &str {
                self.0.as_ref().map_or("", |text| text.as_str())
            }
        }

        impl Borrow<str> for $type {
            fn borrow(&self) -> &str {
                self
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&**self, f)
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&**self, f)
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }

        schema!($type, {"type": "string", "maxLength": $longest, "description": $about});
    };
}

text! {
    /// The name of a trigger, a timer, an ability and the like. Make one with `"ambush".parse()`.
    Name, 64, "a name is limited to 64 bytes", "A name of up to 64 bytes."
}

text! {
    /// Free text, such as a chat line or a path. Make one with `"Hello".parse()`.
    Text, 1024, "a text is limited to 1,024 bytes", "Text of up to 1,024 bytes."
}
