//! Points of one class, each with an anchor near it, and a grid of the anchors.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use wide::u32x8;

use super::ring::{Block, LANES, Ring, coarse};
use super::sets::grown_to;
use crate::quantity::{Area, Length, Position, square};
use crate::server::columns::{GROUP, Group};
use crate::server::roster::{Scope, Slot};

/// How far a point may stray from its anchor. More means fewer searches and more pairs to watch;
/// at running speeds the two costs meet here.
pub(super) const ALLOWANCE: Length = Length::lit("26");
/// Cells of less than 128 m would mostly be empty.
const SMALLEST_CELL_SHIFT: u32 = 7 + Length::FRAC_NBITS;

/// From its highest bits down: the interior, the column, the world and the row. So a search reads a
/// run of each column, in one world or in all.
type CellKey = u128;

/// Where a point is now. A watch reads only these, so they are kept small and together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    pub at: Position,
    /// Rises with each new anchor, which ends the watches that were set from the old one.
    pub epoch: u16,
    /// The most that it moves in one motion step while it keeps its anchor, in 1024ths of a metre.
    pub pace: u16,
}

/// Where the grid keeps an anchor.
#[derive(Clone, Copy, Debug, Default)]
struct Filing {
    scope: Scope,
    place_in_cell: u16,
}

/// The anchors and the squared paces of a group of slots. One with no anchor has no pace.
#[derive(Clone, Copy, Debug, Default)]
struct Leashes {
    anchors: Group,
    paces: u32x8,
}

/// A point that a search found, and how far its anchor is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Found {
    pub slot: Slot,
    pub apart: Area,
}

#[derive(Clone, Debug, Default)]
struct Cell {
    anchors: Vec<(Position, Slot)>,
    /// The same anchors, laid out for vector instructions.
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(super) struct SpatialGrid {
    pub points: Vec<Point>,
    anchors: Vec<Option<Position>>,
    leashes: Vec<Leashes>,
    filings: Vec<Filing>,
    /// In place of their filings, for the points that are in several worlds.
    scopes: BTreeMap<Slot, Vec<Scope>>,
    cells: BTreeMap<CellKey, Cell>,
    cell_shift: u32,
}

impl SpatialGrid {
    /// A search that reaches as far as `reach` visits at most nine cells.
    pub fn new(reach: Length) -> Self {
        let cell_shift = reach.to_bits().unsigned_abs().next_power_of_two().ilog2();
        let cell_shift = cell_shift.max(SMALLEST_CELL_SHIFT);
        let (points, anchors, leashes, filings, scopes, cells) = Default::default();
        Self { points, anchors, leashes, filings, scopes, cells, cell_shift }
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    #[inline]
    pub fn anchor(&self, slot: Slot) -> Option<Position> {
        *self.anchors.get(usize::from(slot))?
    }

    /// For a point that has an anchor.
    pub fn scope(&self, slot: Slot) -> Scope {
        self.filings[usize::from(slot)].scope
    }

    /// Moves a point if that keeps it within its allowance and its pace, and tells whether it has.
    pub fn glide(&mut self, slot: Slot, to: Position) -> bool {
        let Some(anchor) = self.anchor(slot) else { return false };
        let point = &mut self.points[usize::from(slot)];
        let glides = anchor.apart_squared(to) <= square(ALLOWANCE)
            && point.at.apart_squared(to) <= square(Length::from_bits(point.pace.into()));
        if glides {
            point.at = to;
        }
        glides
    }

    /// The same for every slot, which is `from` where it is now. Gives those that have not glided,
    /// though they move.
    #[inline(never)]
    pub fn glide_all(&mut self, from: &[Group], to: &[Group]) -> Vec<Slot> {
        const _: () = assert!(ALLOWANCE.to_bits() <= Group::EXACT.to_bits());
        let allowance = u32x8::splat(square(ALLOWANCE).to_bits() as u32);
        grown_to(&mut self.leashes, to.len());
        grown_to(&mut self.points, to.len() * GROUP);
        let groups = self.points.as_chunks_mut::<GROUP>().0.iter_mut().zip(&self.leashes);
        let mut left = Vec::new();
        for (number, ((points, leashes), (from, to))) in groups.zip(from.iter().zip(to)).enumerate()
        {
            let step = from.apart_squared(to);
            let strays = leashes.anchors.apart_squared(to).simd_gt(allowance);
            let stays = step.simd_eq(u32x8::ZERO);
            let mut lanes = (step.simd_gt(leashes.paces) | strays & !stays).to_bitmask();
            for (lane, point) in points.iter_mut().enumerate() {
                point.at = to.get(lane);
            }
            while let lane @ ..GROUP = lanes.trailing_zeros() as usize {
                points[lane].at = from.get(lane);
                left.push((number * GROUP + lane) as Slot);
                lanes &= lanes - 1;
            }
        }
        left
    }

    /// Adds a point, or gives it a new anchor.
    pub fn put(&mut self, slot: Slot, scope: Scope, at: Position, anchor: Position, pace: u16) {
        let key = self.key(scope, anchor);
        let old = self.anchor(slot).filter(|&old| self.key(self.scope(slot), old) == key);
        let kept_place = old.map(|_| self.filings[usize::from(slot)].place_in_cell.into());
        if kept_place.is_none() {
            self.remove(slot);
        }
        let point = grown_to(&mut self.points, slot.into());
        *point = Point { at, epoch: point.epoch.wrapping_add(1), pace };
        let cell = self.cells.entry(key).or_default();
        let place = kept_place.unwrap_or(cell.anchors.len());
        cell.set(place, anchor, slot, self.cell_shift);
        *grown_to(&mut self.anchors, slot.into()) = Some(anchor);
        *grown_to(&mut self.filings, slot.into()) = Filing { scope, place_in_cell: place as u16 };
        self.leash(slot, anchor, pace);
    }

    fn leash(&mut self, slot: Slot, anchor: Position, pace: u16) {
        let (group, lane) = (usize::from(slot) / GROUP, usize::from(slot) % GROUP);
        let Leashes { anchors, paces } = grown_to(&mut self.leashes, group);
        anchors.set(lane, anchor);
        let pace = Length::from_bits(pace.into()).min(Group::EXACT);
        paces.as_mut_array()[lane] = square(pace).to_bits() as u32;
    }

    /// Adds a point that never moves, to be found in each of some worlds.
    pub fn put_in_worlds(&mut self, slot: Slot, scopes: Vec<Scope>, at: Position) {
        for &scope in &scopes {
            let key = self.key(scope, at);
            let cell = self.cells.entry(key).or_default();
            cell.set(cell.anchors.len(), at, slot, self.cell_shift);
        }
        grown_to(&mut self.points, slot.into()).at = at;
        *grown_to(&mut self.anchors, slot.into()) = Some(at);
        grown_to(&mut self.filings, slot.into());
        self.scopes.insert(slot, scopes);
    }

    /// Every scope that a point with an anchor is filed under.
    pub fn scopes(&self, slot: Slot) -> &[Scope] {
        let only = || core::slice::from_ref(&self.filings[usize::from(slot)].scope);
        self.scopes.get(&slot).map_or_else(only, Vec::as_slice)
    }

    pub fn remove(&mut self, slot: Slot) {
        let Some(anchor) = self.anchors.get_mut(usize::from(slot)).and_then(Option::take) else {
            return;
        };
        self.leash(slot, anchor, 0);
        let epoch = &mut self.points[usize::from(slot)].epoch;
        *epoch = epoch.wrapping_add(1);
        let Some(scopes) = self.scopes.remove(&slot) else {
            let Filing { scope, place_in_cell } = self.filings[usize::from(slot)];
            return self.unfile(self.key(scope, anchor), |_| place_in_cell.into());
        };
        for scope in scopes {
            let place = |cell: &Cell| cell.anchors.iter().take_while(|it| it.1 != slot).count();
            self.unfile(self.key(scope, anchor), place);
        }
    }

    fn unfile(&mut self, key: CellKey, place: impl Fn(&Cell) -> usize) {
        let cell = self.cells.get_mut(&key).expect("every anchor is in its cell");
        let place = place(cell);
        let (last_at, last) = cell.anchors.pop().expect("no cell is empty");
        if place < cell.anchors.len() {
            self.filings[usize::from(last)].place_in_cell = place as u16;
            cell.set(place, last_at, last, self.cell_shift);
        }
        cell.blocks.truncate(cell.anchors.len().div_ceil(LANES));
        if cell.anchors.is_empty() {
            self.cells.remove(&key);
        }
    }

    /// Adds every point whose anchor lies from `least` to `most` away, and a few others. They are of
    /// one interior, and of one world unless that is absent.
    pub fn find(
        &self,
        (world, interior, from): (Option<u32>, u32, Position),
        [least, most]: [Length; 2],
        found: &mut Vec<Found>,
    ) {
        let (Position([x, y, _]), ring) = (from, Ring::new(from, least, most, self.cell_shift));
        let [south, north] = [y - most, y + most].map(|y| self.along(y));
        for column in self.along(x - most)..=self.along(x + most) {
            let first = sort_key([interior, column, world.unwrap_or(0), south]);
            let last = sort_key([interior, column, world.unwrap_or(u32::MAX), north]);
            let cells = self.cells.range(first..).take_while(|&(&key, _)| key <= last);
            for (_, cell) in cells.filter(|&(&key, _)| (south..=north).contains(&(key as u32))) {
                cell.find(&ring, from, found);
            }
        }
    }

    fn along(&self, coordinate: Length) -> u32 {
        band(coordinate, self.cell_shift)
    }

    fn key(&self, scope: Scope, Position([x, y, _]): Position) -> CellKey {
        sort_key([scope.interior, self.along(x), scope.world, self.along(y)])
    }
}

/// Numbers bands that are 2 to the `shift` wide, in the order of their coordinates.
#[inline]
pub(super) fn band(coordinate: Length, shift: u32) -> u32 {
    (coordinate.to_bits().cast_unsigned() ^ 1 << 31) >> shift
}

/// It sorts as its parts would, and is quicker to compare.
#[inline]
pub(super) fn sort_key(parts: [u32; 4]) -> u128 {
    parts.into_iter().fold(0, |key, part| key << 32 | u128::from(part))
}

impl Cell {
    #[inline(never)]
    fn find(&self, ring: &Ring, from: Position, found: &mut Vec<Found>) {
        let (mut blocks, mut anchors) = (&self.blocks[..], &self.anchors[..]);
        loop {
            let mut lanes = ring.lanes_within(&blocks[..blocks.len().min(4)]);
            while let Some(&(at, slot)) =
                anchors.get(lanes.trailing_zeros() as usize).filter(|_| lanes != 0)
            {
                found.push(Found { slot, apart: from.apart_squared(at) });
                lanes &= lanes - 1;
            }
            let Some(rest @ [_, ..]) = blocks.get(4..) else { return };
            (blocks, anchors) = (rest, &anchors[4 * LANES..]);
        }
    }

    fn set(&mut self, place: usize, at: Position, slot: Slot, cell_shift: u32) {
        *grown_to(&mut self.anchors, place) = (at, slot);
        if self.blocks.is_empty() {
            // Most cells of a sparse world never need a second block.
            self.blocks.reserve_exact(1);
        }
        grown_to(&mut self.blocks, place / LANES).set(place % LANES, coarse(at, cell_shift));
    }
}
