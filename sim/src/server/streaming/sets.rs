//! The shown sets, as rows of bits that can be read from either side.
//!
//! One bit for each possible pair is at most 64 MB for the players, and a change costs the same
//! however large a set is. A row is little longer than the highest slot that it has held.

use alloc::vec::Vec;

use crate::server::roster::Slot;
use crate::server::scene::{LAYERS, Layer, Pair};

/// The slots that one thing is paired with: every `stride`th of these words.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    words: &'a [u64],
    stride: usize,
}

impl Row<'_> {
    #[inline]
    pub fn contains(self, slot: Slot) -> bool {
        self.word(slot) >> (slot % 64) & 1 == 1
    }

    /// The one that holds a slot's bit.
    #[inline]
    fn word(self, slot: Slot) -> u64 {
        self.words.get(usize::from(slot / 64) * self.stride).copied().unwrap_or(0)
    }

    /// As [`Sets::prefetch`].
    #[inline]
    pub(super) fn prefetch(self, slots: impl Iterator<Item = Slot>) {
        core::hint::black_box(slots.fold(0, |bits, slot| bits | self.word(slot)));
    }

    pub fn count(self) -> usize {
        self.words.iter().step_by(self.stride).map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Slot> {
        let (mut next, mut rest) = (0, 0_u64);
        core::iter::from_fn(move || {
            while rest == 0 {
                rest = *self.words.get(next * self.stride)?;
                next += 1;
            }
            let bit = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(((next - 1) * 64 + bit) as Slot)
        })
    }
}

/// The item at an index, after filling up to it with defaults.
#[inline]
pub(super) fn grown_to<T: Default>(items: &mut Vec<T>, at: usize) -> &mut T {
    #[cold]
    fn grow<T: Default>(items: &mut Vec<T>, at: usize) {
        items.resize_with(at + 1, T::default);
    }

    if at >= items.len() {
        grow(items, at);
    }
    &mut items[at]
}

/// Where one side of a layer keeps its rows.
#[derive(Clone, Copy)]
struct Side {
    table: usize,
    first_word: usize,
    stride: usize,
}

/// By layer: the viewers' side, then the subjects'. A player's two rows are interleaved, since the
/// two directions of a pair nearly always change together, and each cache line fetched is dear.
const SIDES: [[Side; 2]; 3] = {
    const fn alone(table: usize) -> Side {
        Side { table, first_word: 0, stride: 1 }
    }
    let shared = Side { table: 0, first_word: 0, stride: 2 };
    [[shared, Side { first_word: 1, ..shared }], [alone(1), alone(2)], [alone(3), alone(4)]]
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Sets([Vec<Vec<u64>>; 5]);

impl Sets {
    #[inline]
    pub fn contains(&self, pair: Pair) -> bool {
        self.shown_to(pair.layer, pair.viewer).contains(pair.subject)
    }

    #[inline]
    pub fn shown_to(&self, layer: Layer, viewer: Slot) -> Row<'_> {
        self.row(SIDES[layer as usize][0], viewer)
    }

    #[inline]
    pub fn viewers_of(&self, layer: Layer, subject: Slot) -> Row<'_> {
        self.row(SIDES[layer as usize][1], subject)
    }

    /// All that is shown to a player.
    pub fn pairs_of(&self, viewer: Slot) -> impl Iterator<Item = Pair> {
        let pairs = move |layer| {
            self.shown_to(layer, viewer).iter().map(move |subject| Pair { layer, viewer, subject })
        };
        LAYERS.into_iter().flat_map(pairs)
    }

    /// Reads the pairs' bits in a loop so tight that the fetches from memory overlap, where judging
    /// the pairs would wait for one after another.
    pub(super) fn prefetch(&self, pairs: impl Iterator<Item = Pair>) {
        core::hint::black_box(pairs.filter(|&pair| self.contains(pair)).count());
    }

    /// The same, for the rows of two players.
    #[inline]
    pub(super) fn prefetch_both_ways(&self, pairs: impl Iterator<Item = (Slot, Slot)>) {
        let word = |row, column| self.shown_to(Layer::Players, row).word(column);
        core::hint::black_box(pairs.fold(0, |bits, (a, b)| bits | word(a, b) | word(b, a)));
    }

    /// Shows two players to each other, or hides them. Gives whether that changed what the first is
    /// shown, and what the second is.
    #[inline]
    pub(super) fn set_both_ways(&mut self, first: Slot, second: Slot, shows: bool) -> [bool; 2] {
        let mut set = |row: Slot, column: Slot| {
            let (words, at) = (grown_to(&mut self.0[0], row.into()), usize::from(column / 64) * 2);
            let (bit, fill) = (1 << (column % 64), u64::from(shows).wrapping_neg());
            if at + 1 >= words.len() {
                // Ahead of a crowd that is arriving, so that its next words can be fetched early.
                words.resize(at + 2 + at / 8 * 2, 0);
            }
            let seen_by = &mut words[at + 1];
            *seen_by ^= (*seen_by ^ fill) & bit;
            let change = (words[at] ^ fill) & bit;
            words[at] ^= change;
            change != 0
        };
        [set(first, second), set(second, first)]
    }

    #[inline]
    pub(super) fn flip(&mut self, Pair { layer, viewer, subject }: Pair) {
        for (side, (row, column)) in
            SIDES[layer as usize].into_iter().zip([(viewer, subject), (subject, viewer)])
        {
            let words = grown_to(&mut self.0[side.table], row.into());
            *grown_to(words, usize::from(column / 64) * side.stride + side.first_word) ^=
                1 << (column % 64);
        }
    }

    #[inline]
    fn row(&self, side: Side, slot: Slot) -> Row<'_> {
        let words = self.0[side.table]
            .get(usize::from(slot))
            .and_then(|words| words.get(side.first_word..));
        Row { words: words.unwrap_or_default(), stride: side.stride }
    }
}
