//! A quick test of which of many points may lie in a ring. It works on 16-bit coordinates, with
//! vector instructions on any processor that has them. It is whole-number arithmetic, so the answer
//! is the same everywhere, and it errs only toward yes.

use wide::{i16x16, u16x16};

use crate::quantity::{Length, Position};

/// The points of one block.
pub(super) const LANES: usize = 16;
/// A cell is 2¹⁴ coarse units wide, so a difference of up to two cells fits in 16 bits.
const CELL_BITS: u32 = 14;
/// Rounding three coordinates moves a distance by less than this many coarse units.
const ROUNDING: i32 = 3;

/// The low 16 bits of each coordinate. Points that wrap round to look near only cost an exact test.
#[inline]
pub(super) fn coarse(at: Position, cell_shift: u32) -> [i16; 3] {
    at.0.map(|coordinate| (coordinate.to_bits() >> (cell_shift - CELL_BITS)) as i16)
}

/// The coarse x, y and z of some points.
#[derive(Clone, Debug, Default)]
pub(super) struct Block([i16x16; 3]);

impl Block {
    pub fn set(&mut self, lane: usize, at: [i16; 3]) {
        for (axis, coordinate) in self.0.iter_mut().zip(at) {
            axis.as_mut_array()[lane] = coordinate;
        }
    }
}

/// Its bounds are squared distances, less their low 16 bits. All lanes hold the same.
pub(super) struct Ring {
    centre: [i16x16; 3],
    least: u16x16,
    width: u16x16,
}

impl Ring {
    pub fn new(centre: Position, least: Length, most: Length, cell_shift: u32) -> Self {
        let [least, most] = [least, most].map(|it| it.to_bits() >> (cell_shift - CELL_BITS));
        let high_square = |units: i32| (units.max(0).pow(2) >> 16) as u16;
        let (least, most) = match most + ROUNDING {
            // Each of the three squares may lose up to 1 with its low bits.
            most @ ..=0x7fff => {
                (high_square(least - ROUNDING).saturating_sub(3), high_square(most))
            }
            _ => (0, u16::MAX),
        };
        let centre = coarse(centre, cell_shift).map(i16x16::splat);
        Self { centre, least: u16x16::splat(least), width: u16x16::splat(most - least) }
    }

    /// A bit for each lane, of up to four blocks, that may lie in the ring.
    #[inline]
    pub fn lanes_within(&self, blocks: &[Block]) -> u64 {
        blocks.iter().rev().fold(0, |lanes, Block(axes)| {
            let square = |axis: usize| {
                let gap = axes[axis] - self.centre[axis];
                gap.mul_keep_high(gap).cast_unsigned()
            };
            let (x, y, z) = (square(0), square(1), square(2));
            lanes << LANES | u64::from((x + y + z - self.least).simd_le(self.width).to_bitmask())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quantity::square;
    use crate::random::{Random, Stream};

    /// The plain twin of `lanes_within`, for one point.
    fn may_hold(ring: &Ring, at: [i16; 3]) -> bool {
        let high_square = |(to, from): (i16, i16)| i32::from(to.wrapping_sub(from)).pow(2) >> 16;
        let centre = ring.centre.map(|axis| axis.to_array()[0]);
        let [least, width] = [ring.least, ring.width].map(|it| i32::from(it.to_array()[0]));
        let apart: i32 = at.into_iter().zip(centre).map(high_square).sum();
        (least..=least + width).contains(&apart)
    }

    #[test]
    fn it_finds_all_that_the_exact_test_does_and_few_more() {
        let (mut random, mut exact, mut quick) = (Random::new(1, Stream::World, 0), 0, 0);
        for round in 0..3000 {
            let cell_shift = 17 + round % 8;
            let mut near = |Position(from): Position, most: u32| {
                let mut offset = || Length::from_bits(random.up_to(2 * most) as i32 - most as i32);
                Position(from.map(|coordinate| coordinate + offset()))
            };
            let centre = near(Position::default(), 400_000_000);
            let points: [_; 4 * LANES] =
                core::array::from_fn(|_| near(centre, 3 << (cell_shift - 1)));
            // Two of the points lie on the very edges of the ring.
            let mut edges = [points[0], points[1]].map(|point| centre.apart(point));
            edges.sort();
            let (least, most) = (edges[0] - Length::DELTA, edges[1]);
            let mut blocks: [Block; 4] = Default::default();
            for (lane, &point) in points.iter().enumerate() {
                blocks[lane / LANES].set(lane % LANES, coarse(point, cell_shift));
            }
            let ring = Ring::new(centre, least, most, cell_shift);
            let lanes = ring.lanes_within(&blocks);
            for (lane, &point) in points.iter().enumerate() {
                assert_eq!(lanes >> lane & 1 == 1, may_hold(&ring, coarse(point, cell_shift)));
                let is_within =
                    (square(least)..=square(most)).contains(&centre.apart_squared(point));
                assert!(!is_within || lanes >> lane & 1 == 1, "round {round}, lane {lane}");
                if most.to_bits() < 3 << (cell_shift - 1) {
                    (exact, quick) = (exact + u64::from(is_within), quick + (lanes >> lane & 1));
                }
            }
        }
        assert!(exact > 5000 && quick < exact + exact / 20, "{quick} for {exact}");
    }
}
