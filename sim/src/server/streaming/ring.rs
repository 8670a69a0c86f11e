//! A quick test of which of many points may lie in a ring. It works on 16-bit coordinates in fixed
//! arrays, which the compiler turns into vector instructions on any processor that has them. It is
//! whole-number arithmetic, so the answer is the same everywhere, and it errs only toward yes.

use crate::quantity::{Length, Position};

pub(super) const LANES: usize = 64;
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
#[derive(Clone, Debug)]
pub(super) struct Block([[i16; LANES]; 3]);

impl Default for Block {
    fn default() -> Self {
        Self([[0; LANES]; 3])
    }
}

impl Block {
    pub fn set(&mut self, lane: usize, at: [i16; 3]) {
        self.0.iter_mut().zip(at).for_each(|(axis, coordinate)| axis[lane] = coordinate);
    }
}

/// Its bounds are squared distances, less their low 16 bits.
pub(super) struct Ring {
    centre: [i16; 3],
    least: u16,
    width: u16,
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
        Self { centre: coarse(centre, cell_shift), least, width: most - least }
    }

    /// A bit for each lane that may lie in the ring.
    #[inline(never)]
    pub fn lanes_within(&self, Block([xs, ys, zs]): &Block) -> u64 {
        let high_square = |from: i16, to: i16| {
            let gap = i32::from(to.wrapping_sub(from));
            ((gap * gap) >> 16) as u16
        };
        let ([x, y, z], mut flags) = (self.centre, [0_u8; LANES]);
        for lane in 0..LANES {
            let apart = high_square(x, xs[lane])
                .wrapping_add(high_square(y, ys[lane]))
                .wrapping_add(high_square(z, zs[lane]));
            flags[lane] = u8::from(apart.wrapping_sub(self.least) <= self.width);
        }
        // The product gathers the low bit of each of eight bytes in its top byte.
        let gather =
            |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |lanes, eight| lanes << 8 | gather(eight))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quantity::square;
    use crate::random::{Random, Stream};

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
            let points: [_; LANES] = core::array::from_fn(|_| near(centre, 3 << (cell_shift - 1)));
            // Two of the points lie on the very edges of the ring.
            let mut edges = [points[0], points[1]].map(|point| centre.apart(point));
            edges.sort();
            let (least, most, mut block) = (edges[0] - Length::DELTA, edges[1], Block::default());
            (0..LANES).for_each(|lane| block.set(lane, coarse(points[lane], cell_shift)));
            let lanes = Ring::new(centre, least, most, cell_shift).lanes_within(&block);
            for (lane, &point) in points.iter().enumerate() {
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
