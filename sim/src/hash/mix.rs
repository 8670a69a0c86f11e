//! Running sums, which let a collection's hash follow each change without reading the rest.
//! They guard against accidents, not forgery: BLAKE3 for each move would cost more than the tick.

use crate::quantity::Position;

/// The first 128 bits of the fraction of π.
const START: u128 = 0x243f_6a88_85a3_08d3_1319_8a2e_0370_7344;
/// The first 128 bits of the fraction of the golden ratio, made odd.
const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
const ROUNDS: usize = 3;

/// The 128-bit mix of one entry, but for its last multiplication. That distributes over a sum, and
/// so is done once for all its entries.
#[derive(Clone, Copy)]
pub(crate) struct Mix(u128);

impl Mix {
    /// Times the multiplier, this is [`START`].
    pub(super) const EMPTY: Self = Self(0x69fe_9dbe_17c9_60a8_2f4f_be7c_c182_b6b4);

    #[inline]
    pub fn of_word(word: u128) -> Self {
        let mut mix = Self::EMPTY;
        mix.absorb(word);
        mix
    }

    /// The origin is a position's default, and adds nothing.
    #[inline]
    pub fn of_place(id: u32, position: Position) -> Self {
        let packed = position.packed();
        if packed == 0 { Self(0) } else { Self::of_word(u128::from(id) << 96 | packed) }
    }

    /// Each round can be undone, so entries that differ in one word never mix alike.
    #[inline]
    pub(super) fn absorb(&mut self, word: u128) {
        let fold = |mix: u128| mix ^ (mix >> 64);
        self.0 = fold(self.0.wrapping_mul(MULTIPLIER) ^ word);
        for _ in 1..ROUNDS {
            self.0 = fold(self.0.wrapping_mul(MULTIPLIER));
        }
    }
}

const _: () = assert!(Mix::EMPTY.0.wrapping_mul(MULTIPLIER) == START);

/// The wrapping sum of the mixes of a collection's entries, whatever their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sum(u128);

impl Sum {
    #[inline]
    pub fn add(&mut self, entry: Mix) {
        self.0 = self.0.wrapping_add(entry.0);
    }

    #[inline]
    pub fn remove(&mut self, entry: Mix) {
        self.0 = self.0.wrapping_sub(entry.0);
    }

    #[inline]
    pub fn add_or_remove(&mut self, entry: Mix, adds: bool) {
        let term = core::hint::select_unpredictable(adds, entry.0, entry.0.wrapping_neg());
        self.0 = self.0.wrapping_add(term);
    }
}

impl From<Sum> for u128 {
    fn from(sum: Sum) -> Self {
        sum.0.wrapping_mul(MULTIPLIER)
    }
}
