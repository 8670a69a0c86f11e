//! Quantities that people write as decimals, held as whole units. They are wide and signed: the
//! tick narrows them, so that a value out of range is a rejection and never an overflow.

use core::fmt;
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};
use core::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::rounding::{HOUR, LARGEST, Named, Scale, saturate};
use crate::Invalid;
use crate::schema::schema;

/// A quantity that is rounded on its way in.
pub(crate) trait Decimal: Copy {
    const SCALE: Scale;

    fn units(self) -> i64;
}

/// Whole-number arithmetic, so the same on every platform. It saturates, and never overflows.
macro_rules! arithmetic {
    ($type:ident) => {
        impl Add for $type {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self(saturate((self.0 + other.0).into()))
            }
        }

        impl Sub for $type {
            type Output = Self;

            fn sub(self, other: Self) -> Self {
                Self(saturate((self.0 - other.0).into()))
            }
        }

        impl Neg for $type {
            type Output = Self;

            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl Mul<i64> for $type {
            type Output = Self;

            fn mul(self, factor: i64) -> Self {
                Self(saturate(i128::from(self.0) * i128::from(factor)))
            }
        }

        /// As for integers, it rounds toward zero, and panics if the divisor is 0.
        impl Div<i64> for $type {
            type Output = Self;

            fn div(self, divisor: i64) -> Self {
                Self(self.0 / divisor)
            }
        }

        impl AddAssign for $type {
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $type {
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }

        impl Sum for $type {
            fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
                terms.fold(Self::ZERO, Self::add)
            }
        }
    };
}

macro_rules! decimal {
    ($(#[$doc:meta])* $type:ident, $scale:expr, $unit:literal, $from:ident, $to:ident, $($schema:tt)+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(i64);

        impl $type {
            /// None at all.
            pub const ZERO: Self = Self(0);

            /// A whole number of them.
            pub const fn whole(count: i32) -> Self {
                Self::$from(count as i64 * $scale.0)
            }

            #[doc = concat!("From ", $unit, ". It saturates far outside any range that a rule takes.")]
            #[inline]
            pub const fn $from(units: i64) -> Self {
                Self(if -LARGEST <= units && units <= LARGEST { units } else { units.signum() * LARGEST })
            }

            #[doc = concat!("In ", $unit, ".")]
            #[inline]
            pub const fn $to(self) -> i64 {
                self.0
            }

            /// Its size, without its sign.
            pub const fn abs(self) -> Self {
                Self(self.0.abs())
            }
        }

        impl Decimal for $type {
            const SCALE: Scale = $scale;

            fn units(self) -> i64 {
                self.0
            }
        }

        arithmetic!($type);

        /// Rounds to the nearest unit.
        impl TryFrom<f64> for $type {
            type Error = Invalid;

            fn try_from(number: f64) -> Result<Self, Invalid> {
                $scale.read_float(number).map(Self)
            }
        }

        /// For drawing and printing.
        impl From<$type> for f64 {
            fn from(quantity: $type) -> Self {
                $scale.to_float(quantity.0)
            }
        }

        impl FromStr for $type {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                $scale.read_text(text).map(Self)
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                $scale.display(self.0, f)
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($type))
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $scale.serialize(self.0, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_newtype_struct(stringify!($type), Named($scale)).map(Self)
            }
        }

        schema!($type, $($schema)+);
    };
}

/// Defines every quantity, and a way to find its scale from the name that it gives to serde.
macro_rules! decimals {
    ($({ $(#[$doc:meta])* $type:ident, $scale:expr, $($rest:tt)+ })+) => {
        $(decimal! { $(#[$doc])* $type, $scale, $($rest)+ })+

        pub(crate) fn scale_named(name: &str) -> Option<Scale> {
            [$((stringify!($type), $scale)),+].into_iter().find(|(it, _)| *it == name).map(|(_, scale)| scale)
        }
    };
}

/// What the view shows of a light.
pub(crate) const MILLIONTH: Scale = Scale(1_000_000);
const MILLI: Scale = Scale(1000);
const FINE: Scale = Scale(1 << fixed::types::I40F24::FRAC_NBITS);
const BINARY: Scale = Scale(1 << fixed::types::I22F10::FRAC_NBITS);

decimals! {
    {
        /// Game hours, kept to the millisecond. It reads `18.5` and `18:30` alike.
        Hours, HOUR, "milliseconds", from_ms, ms,
        {"type": ["number", "string"], "pattern": "^[0-9]+(:[0-5][0-9]){1,2}$", "description": "Game hours, as 18.5 or \"18:30\"."}
    }

    {
        /// A duration, kept to the millisecond.
        Seconds, MILLI, "milliseconds", from_ms, ms,
        {"type": "number", "description": "Seconds, kept to the millisecond."}
    }

    {
        /// A scale, hit points or a rate of regeneration, kept to three decimals.
        Thousandths, MILLI, "thousandths", from_thousandths, thousandths,
        {"type": "number", "description": "A number, kept to three decimals."}
    }

    {
        /// A coordinate or distance on the server, kept to 1/1024.
        Meters, BINARY, "1024ths", from_bits, bits,
        {"type": "number", "description": "Metres, kept to 1/1024."}
    }

    {
        /// A coordinate or distance on a Warcraft map, kept to 1/1024.
        MapUnits, BINARY, "1024ths", from_bits, bits,
        {"type": "number", "description": "Warcraft's own units, kept to 1/1024."}
    }

    {
        /// A number of a light model, kept to 24 binary places.
        Real, FINE, "steps of 2⁻²⁴", from_bits, bits,
        {"type": "number", "description": "A number, kept to 24 binary places."}
    }
}

impl Hours {
    /// Whether the number written was too large to keep, so that wrapping it would mislead.
    pub(crate) fn is_saturated(self) -> bool {
        self.0.abs() == LARGEST
    }
}
