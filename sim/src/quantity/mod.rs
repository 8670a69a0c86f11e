//! The values that commands and config are made of. Each has its own type, and cannot be built
//! outside its limits.

mod decimal;
mod id;
mod position;
mod rounding;
mod skills;
mod text;
mod time;
mod worlds;

pub(crate) use decimal::{Decimal, MILLIONTH, scale_named};
pub use decimal::{Hours, MapUnits, Meters, Real, Seconds, Thousandths};
pub use id::{CauseId, PickupId, PlayerId, UnitId, VehicleId, WeaponId};
pub(crate) use position::{Area, Length, Position, length, square};
pub(crate) use rounding::{Scale, divide_rounded};
pub(crate) use skills::HIGHEST_LEVEL;
pub use skills::Skills;
pub use text::{Name, Text};
pub(crate) use time::{HOUR_MS, MINUTE_MS, YEAR_MS, clock_face, duration_ms, format_time};
pub use worlds::Worlds;
