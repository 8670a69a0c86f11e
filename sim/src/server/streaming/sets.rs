//! The shown sets, as rows of bits that can be read from either side.
//!
//! One bit for each possible pair is at most 64 MB for the players, and a change costs the same
//! however large a set is. A row is only as long as the highest slot that it has held.

use alloc::vec::Vec;

use crate::server::roster::Slot;
use crate::server::rule::{LAYERS, Layer, Pair};

/// The slots that one thing is paired with.
#[derive(Clone, Copy)]
pub(in crate::server) struct Row<'a>(&'a [u64]);

impl Row<'_> {
    #[inline]
    pub fn contains(self, slot: Slot) -> bool {
        self.0.get(usize::from(slot / 64)).is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }

    pub fn iter(self) -> impl Iterator<Item = Slot> {
        self.0.iter().enumerate().flat_map(|(at, &word)| {
            let rests =
                core::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| at as Slot * 64 + rest.trailing_zeros() as Slot)
        })
    }
}

#[derive(Clone, Debug, Default)]
struct Rows(Vec<Vec<u64>>);

impl Rows {
    #[inline]
    fn get(&self, slot: Slot) -> Row<'_> {
        Row(self.0.get(usize::from(slot)).map_or(&[], Vec::as_slice))
    }

    #[inline]
    fn flip(&mut self, row: Slot, column: Slot) {
        *grown_to(grown_to(&mut self.0, row.into()), (column / 64).into()) ^= 1 << (column % 64);
    }
}

/// The item at an index, after filling up to it with defaults.
#[inline]
pub(super) fn grown_to<T: Default>(items: &mut Vec<T>, at: usize) -> &mut T {
    if at >= items.len() {
        items.resize_with(at + 1, T::default);
    }
    &mut items[at]
}

#[derive(Clone, Debug, Default)]
pub(in crate::server) struct Sets {
    by_viewer: [Rows; 3],
    by_subject: [Rows; 3],
}

impl Sets {
    #[inline]
    pub fn contains(&self, pair: Pair) -> bool {
        self.shown_to(pair.layer, pair.viewer).contains(pair.subject)
    }

    #[inline]
    pub fn shown_to(&self, layer: Layer, viewer: Slot) -> Row<'_> {
        self.by_viewer[layer as usize].get(viewer)
    }

    #[inline]
    pub fn viewers_of(&self, layer: Layer, subject: Slot) -> Row<'_> {
        self.by_subject[layer as usize].get(subject)
    }

    /// All that is shown to a player.
    pub fn pairs_of(&self, viewer: Slot) -> impl Iterator<Item = Pair> {
        let pairs = move |layer| {
            self.shown_to(layer, viewer).iter().map(move |subject| Pair { layer, viewer, subject })
        };
        LAYERS.into_iter().flat_map(pairs)
    }

    #[inline]
    pub(super) fn flip(&mut self, Pair { layer, viewer, subject }: Pair) {
        self.by_viewer[layer as usize].flip(viewer, subject);
        self.by_subject[layer as usize].flip(subject, viewer);
    }
}
