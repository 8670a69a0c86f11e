//! Positions by slot, laid out so that vector instructions can take several at once.

use alloc::vec::Vec;

use wide::{i16x8, i32x8, u32x8};

use crate::quantity::{Length, Position};

/// The slots of one group.
pub(super) const GROUP: usize = 8;

/// The x, y and z of some slots in a row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Group([i32x8; 3]);

impl Group {
    /// [`Group::apart_squared`] is exact up to this distance, and more than its square past it.
    pub const EXACT: Length = Length::from_bits(i16::MAX as i32 - 1);

    #[inline]
    pub fn get(&self, lane: usize) -> Position {
        let along = |axis: usize| Length::from_bits(self.0[axis].as_array()[lane]);
        Position([along(0), along(1), along(2)])
    }

    #[inline]
    pub fn set(&mut self, lane: usize, at: Position) {
        for (axis, coordinate) in self.0.iter_mut().zip(at.0) {
            axis.as_mut_array()[lane] = coordinate.to_bits();
        }
    }

    /// The bits of each lane's squared distance.
    #[inline]
    pub fn apart_squared(&self, other: &Self) -> u32x8 {
        let square = |axis: usize| {
            let gap = i16x8::from_i32x8_saturate(self.0[axis] - other.0[axis]);
            gap.widening_mul(gap).cast_unsigned()
        };
        square(0) + square(1) + square(2)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Columns(pub Vec<Group>);

impl Columns {
    #[inline]
    pub fn get(&self, slot: u16) -> Position {
        self.0[usize::from(slot) / GROUP].get(usize::from(slot) % GROUP)
    }

    #[inline]
    pub fn set(&mut self, slot: u16, at: Position) {
        self.0[usize::from(slot) / GROUP].set(usize::from(slot) % GROUP, at);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quantity::square;

    #[test]
    fn distances_are_those_of_positions_or_else_past_the_exact_ones() {
        let edge = Group::EXACT.to_bits();
        let gaps = [0, 1, -700, edge, -edge, edge + 1, -edge - 2, 1 << 16, -1_000_000_000];
        let from = Position([500_000_000, -3, 77].map(Length::from_bits));
        let pairs = gaps.into_iter().flat_map(|x| gaps.map(|y| (x, y)));
        for (lane, gap) in pairs.flat_map(|(x, y)| gaps.map(|z| [x, y, z])).enumerate() {
            let (lane, to) = (lane % GROUP, from.shifted(gap.map(Length::from_bits)));
            let [mut ours, mut theirs] = [Group::default(); 2];
            ours.set(lane, from);
            theirs.set(lane, to);
            let past = square(Group::EXACT).to_bits() + 1;
            let quick = i64::from(ours.apart_squared(&theirs).to_array()[lane]);
            assert_eq!(quick.min(past), from.apart_squared(to).to_bits().min(past), "{gap:?}");
        }
    }
}
