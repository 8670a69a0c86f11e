//! The values that commands and config are made of. Each has its own type, and cannot be built
//! outside its limits.

mod decimal;
mod id;
mod position;
mod rounding;
mod text;

use core::fmt;

pub(crate) use decimal::{Decimal, MILLIONTH, scale_named};
pub use decimal::{Hours, MapUnits, Meters, Real, Seconds, Thousandths};
pub use id::{CauseId, PickupId, PlayerId, UnitId, VehicleId, WeaponId};
pub(crate) use position::{Area, Length, Position, length, square};
pub(crate) use rounding::{Scale, divide_rounded};
pub use text::{Name, Text};

pub(crate) const MINUTE_MS: u64 = 60_000;
pub(crate) const HOUR_MS: u64 = 60 * MINUTE_MS;
/// The longest duration.
pub(crate) const YEAR_MS: i64 = 365 * 24 * 3_600_000;

/// A time of day as `HH:MM`, cut to its minute.
pub(crate) fn clock_face(ms: u64) -> alloc::string::String {
    alloc::format!("{:02}:{:02}", ms / HOUR_MS, ms % HOUR_MS / MINUTE_MS)
}

/// A value that its type cannot hold. The message names the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidValue(pub(crate) &'static str);

impl fmt::Display for InvalidValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl core::error::Error for InvalidValue {}

/// Gives a type the JSON Schema that is written out after it.
macro_rules! schema {
    ($type:ident, $($schema:tt)+) => {
        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $type {
            fn schema_name() -> alloc::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($($schema)+)
            }
        }
    };
}
pub(crate) use schema;
