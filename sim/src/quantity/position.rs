//! Points in space, in fixed point. Coordinates are limited, so that no distance can overflow.

use fixed::types::{I22F10, I44F20};
use serde::{Deserialize, Serialize};

use super::decimal::{MapUnits, Meters};
use crate::Invalid;
use crate::Reason;
use crate::rejection::{narrow, require};

/// A coordinate, or a distance between two.
pub(crate) type Length = I22F10;
/// The square of a length. Rules compare these, so that no root is rounded.
pub(crate) type Area = I44F20;

const FARTHEST: Length = Length::lit("500000");

#[inline]
pub(crate) fn square(length: Length) -> Area {
    length.wide_mul(length)
}

/// Narrows a distance, given in 1024ths, to `0..=most`.
pub(crate) fn length(bits: i64, most: i32) -> Result<Length, Reason> {
    narrow(bits, 0..=Length::from_num(most).to_bits().into()).map(Length::from_bits)
}

impl Meters {
    /// For a value whose range has been checked.
    pub(crate) fn narrow(self) -> Length {
        Length::from_bits(self.bits() as i32)
    }
}

impl MapUnits {
    /// For a value whose range has been checked.
    pub(crate) fn narrow(self) -> Length {
        Meters::from_bits(self.bits()).narrow()
    }

    pub(crate) fn of(length: Length) -> Self {
        Self::from_bits(length.to_bits().into())
    }
}

impl From<Length> for Meters {
    fn from(length: Length) -> Self {
        Self::from_bits(length.to_bits().into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "[Meters; 3]", into = "[Meters; 3]")]
pub(crate) struct Position(pub [Length; 3]);

impl Position {
    #[inline]
    pub fn new(x: Meters, y: Meters, z: Meters) -> Result<Self, Reason> {
        Self::from_bits([x.bits(), y.bits(), z.bits()])
    }

    #[inline]
    pub fn from_bits([x, y, z]: [i64; 3]) -> Result<Self, Reason> {
        let most = i64::from(FARTHEST.to_bits());
        let (fits, coordinate) =
            (|it| (-most..=most).contains(&it), |it| Length::from_bits(it as i32));
        require(fits(x) && fits(y) && fits(z), Reason::OutOfRange)?;
        Ok(Self([coordinate(x), coordinate(y), coordinate(z)]))
    }

    /// The three coordinates in the low 96 bits, x highest.
    #[inline]
    pub fn packed(self) -> u128 {
        let [x, y, z] = self.0.map(|c| u128::from(c.to_bits().cast_unsigned()));
        x << 64 | y << 32 | z
    }

    #[inline]
    pub fn apart_squared(self, other: Self) -> Area {
        let ([x, y, z], [a, b, c]) = (self.0, other.0);
        square(x - a) + square(y - b) + square(z - c)
    }

    /// The distance, rounded up.
    pub fn apart(self, other: Self) -> Length {
        let squared = self.apart_squared(other).to_bits();
        let root = squared.isqrt();
        Length::from_bits((root + i64::from(root * root < squared)) as i32)
    }

    /// Moved by an offset, but no further than the edge of the world.
    pub fn shifted(self, offset: [Length; 3]) -> Self {
        Self(core::array::from_fn(|axis| (self.0[axis] + offset[axis]).clamp(-FARTHEST, FARTHEST)))
    }

    /// The offset that goes `distance` along the line from here to `goal`.
    pub fn heading(self, goal: Self, distance: Length) -> [Length; 3] {
        self.part_of_way(goal, distance, self.apart(goal))
    }

    /// The same, for one who knows how long the `whole` way is.
    fn part_of_way(self, goal: Self, part: Length, whole: Length) -> [Length; 3] {
        let (whole, part) = (i64::from(whole.to_bits()).max(1), i64::from(part.to_bits()));
        core::array::from_fn(|axis| {
            let scaled = i64::from((goal.0[axis] - self.0[axis]).to_bits()) * part;
            Length::from_bits(((scaled + scaled.signum() * (whole / 2)) / whole) as i32)
        })
    }

    /// Where a traveller stands `elapsed_ms` after setting out from here at `speed` per second.
    /// It is computed from the start each time, so rounding never bends the line or adds up.
    pub fn on_the_way(self, goal: Self, speed: Length, elapsed_ms: u64) -> Self {
        let covered = i128::from(speed.to_bits()) * i128::from(elapsed_ms) / 1000;
        match (i32::try_from(covered).map(Length::from_bits), self.apart(goal)) {
            (Ok(part), whole) if part < whole => self.shifted(self.part_of_way(goal, part, whole)),
            _ => goal,
        }
    }
}

impl TryFrom<[Meters; 3]> for Position {
    type Error = Invalid;

    fn try_from([x, y, z]: [Meters; 3]) -> Result<Self, Invalid> {
        Self::new(x, y, z).map_err(|_| Invalid::value("a coordinate is limited to ±500,000"))
    }
}

impl From<Position> for [Meters; 3] {
    fn from(position: Position) -> Self {
        position.0.map(Meters::from)
    }
}
