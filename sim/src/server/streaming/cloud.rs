//! Points of one class, each with an anchor near it, and a grid of the anchors.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::sets::grown_to;
use crate::quantity::{Area, Length, Position, square};
use crate::server::roster::{Scope, Slot};

/// Cells are 256 m: about half of the usual radius, which balances cells visited against points
/// tested.
const CELL_SHIFT: u32 = 8 + Length::FRAC_NBITS;

type Cell = (Scope, i32, i32);

/// Where a point is now. A sweep reads only these, so they are kept small and together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    pub at: Position,
    /// Rises with each new anchor, which ends the watches that were set from the old one.
    pub epoch: u16,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub at: Position,
    pub scope: Scope,
    place_in_cell: u16,
}

/// An anchor as the grid holds it.
#[derive(Clone, Copy, Debug)]
struct Mark {
    at: Position,
    slot: Slot,
}

/// A point that a search found, and how far its anchor is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Found {
    pub slot: Slot,
    pub apart: Area,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cloud {
    pub spots: Vec<Spot>,
    anchors: Vec<Option<Anchor>>,
    cells: BTreeMap<Cell, Vec<Mark>>,
}

fn cell_along(coordinate: Length) -> i32 {
    coordinate.to_bits() >> CELL_SHIFT
}

fn cell_of(scope: Scope, Position([x, y, _]): Position) -> Cell {
    (scope, cell_along(x), cell_along(y))
}

impl Cloud {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    #[inline]
    pub fn anchor(&self, slot: Slot) -> Option<Anchor> {
        *self.anchors.get(usize::from(slot))?
    }

    /// Adds a point, or gives it a new anchor.
    pub fn put(&mut self, slot: Slot, scope: Scope, at: Position, anchor: Position) {
        self.remove(slot);
        grown_to(&mut self.spots, slot.into()).at = at;
        let marks = self.cells.entry(cell_of(scope, anchor)).or_default();
        let place_in_cell = marks.len() as u16;
        marks.push(Mark { at: anchor, slot });
        *grown_to(&mut self.anchors, slot.into()) =
            Some(Anchor { at: anchor, scope, place_in_cell });
    }

    pub fn remove(&mut self, slot: Slot) {
        let Some(anchor) = self.anchors.get_mut(usize::from(slot)).and_then(Option::take) else {
            return;
        };
        let epoch = &mut self.spots[usize::from(slot)].epoch;
        *epoch = epoch.wrapping_add(1);
        let cell = cell_of(anchor.scope, anchor.at);
        let marks = self.cells.get_mut(&cell).expect("every anchor is marked in its cell");
        marks.swap_remove(anchor.place_in_cell.into());
        if let Some(swapped) = marks.get(usize::from(anchor.place_in_cell)) {
            let swapped = self.anchors[usize::from(swapped.slot)]
                .as_mut()
                .expect("every mark has its anchor");
            swapped.place_in_cell = anchor.place_in_cell;
        } else if marks.is_empty() {
            self.cells.remove(&cell);
        }
    }

    /// The points whose anchors lie from `least` to `most` away. `buffer` is scratch space.
    pub fn ring<'a>(
        &self,
        from: Anchor,
        least: Length,
        most: Length,
        buffer: &'a mut Vec<Found>,
    ) -> &'a [Found] {
        let Position([x, y, _]) = from.at;
        let least_squared = square(least.max(Length::ZERO)).to_bits();
        let width = (square(most).to_bits() - least_squared).cast_unsigned();
        let mut count = 0;
        for column in cell_along(x - most)..=cell_along(x + most) {
            let cells = (from.scope, column, cell_along(y - most))
                ..=(from.scope, column, cell_along(y + most));
            for (_, marks) in self.cells.range(cells) {
                grown_to(buffer, count + marks.len());
                // Always written and only sometimes kept: a branch here would be guessed wrong.
                for mark in marks {
                    let apart = from.at.apart_squared(mark.at);
                    buffer[count] = Found { slot: mark.slot, apart };
                    count +=
                        usize::from((apart.to_bits() - least_squared).cast_unsigned() <= width);
                }
            }
        }
        &buffer[..count]
    }
}
