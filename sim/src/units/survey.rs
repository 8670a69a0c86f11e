//! A k-d tree over the units as they stand, for the two questions that would otherwise take every
//! pair. Ranges differ from kind to kind by any factor, which no one size of grid would suit.

use alloc::vec::Vec;
use core::ops::Range;

use super::unit::Unit;
use crate::quantity::{Area, Length, Position, square};

const LEAF_UNITS: usize = 12;

/// What a search needs to know of one unit, or of all those under a node. Sides are bits.
#[derive(Clone, Copy)]
struct Summary {
    low: [Length; 2],
    high: [Length; 2],
    sight: Length,
    sides: u32,
    sides_with_true_sight: u32,
    sides_awake: u32,
    /// The lowest place in id order.
    first: u32,
}

struct Node {
    summary: Summary,
    units: Range<usize>,
    /// The node after all those under this one. A leaf's is the very next.
    skip: usize,
}

pub(super) struct Survey {
    units: Vec<Summary>,
    nodes: Vec<Node>,
}

impl Summary {
    fn of(first: u32, unit: &Unit, is_night: bool) -> Self {
        let (Position([x, y, _]), sides) = (unit.position, 1 << unit.side);
        let (sides_with_true_sight, sides_awake) =
            (sides * u32::from(unit.stats.true_sight), sides * u32::from(!unit.asleep));
        Self {
            low: [x, y],
            high: [x, y],
            sight: unit.sight(is_night),
            sides,
            sides_with_true_sight,
            sides_awake,
            first,
        }
    }

    fn merge(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
            sight: self.sight.max(other.sight),
            sides: self.sides | other.sides,
            sides_with_true_sight: self.sides_with_true_sight | other.sides_with_true_sight,
            sides_awake: self.sides_awake | other.sides_awake,
            first: self.first.min(other.first),
        }
    }

    /// The squared distance to the nearest point of its box.
    fn apart_squared(&self, Position(point): Position) -> Area {
        let gap = |axis: usize| point[axis] - point[axis].max(self.low[axis]).min(self.high[axis]);
        square(gap(0)) + square(gap(1))
    }
}

impl Survey {
    /// Takes the units in id order. Answers are places in that order.
    pub fn new<'a>(units: impl Iterator<Item = &'a Unit>, is_night: bool) -> Self {
        let units =
            Vec::from_iter((0..).zip(units).map(|(at, unit)| Summary::of(at, unit, is_night)));
        let mut survey = Self { nodes: Vec::with_capacity(units.len() / 3), units };
        if let Some(all) = survey.units.iter().copied().reduce(Summary::merge) {
            survey.grow(0..survey.units.len(), [0, 1].map(|axis| all.high[axis] - all.low[axis]));
        }
        survey
    }

    /// Whether any unit of `side` [sees](Unit::sees) `other`.
    pub fn is_seen_by(&self, side: u8, other: &Unit) -> bool {
        let may_see = |summary: &Summary| {
            let sides = if other.melded { summary.sides_with_true_sight } else { summary.sides };
            sides >> side & 1 == 1 && summary.apart_squared(other.position) <= square(summary.sight)
        };
        let mut at = if side == other.side { self.nodes.len() } else { 0 };
        while let Some(node) = self.nodes.get(at) {
            if !may_see(&node.summary) {
                at = node.skip;
            } else if node.skip == at + 1 && self.units[node.units.clone()].iter().any(may_see) {
                return true;
            } else {
                at += 1;
            }
        }
        false
    }

    /// The nearest in acquisition range that `is_seen`, lowest id first.
    pub fn nearest_awake_enemy(
        &self,
        unit: &Unit,
        is_seen: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let mut best = (square(unit.stats.acquire), u32::MAX);
        self.improve(0, unit, &is_seen, &mut best);
        (best.1 != u32::MAX).then_some(best.1 as usize)
    }

    fn improve(
        &self,
        at: usize,
        unit: &Unit,
        is_seen: &impl Fn(usize) -> bool,
        best: &mut (Area, u32),
    ) {
        let rank = |summary: &Summary| (summary.apart_squared(unit.position), summary.first);
        let may_beat = |summary: &Summary, best| {
            summary.sides_awake & !(1 << unit.side) != 0 && rank(summary) < best
        };
        let node = &self.nodes[at];
        if !may_beat(&node.summary, *best) {
            return;
        }
        if node.skip == at + 1 {
            for other in &self.units[node.units.clone()] {
                if may_beat(other, *best) && is_seen(other.first as usize) {
                    *best = rank(other);
                }
            }
            return;
        }
        let mut halves = [at + 1, self.nodes[at + 1].skip];
        halves.sort_by_key(|&half| rank(&self.nodes[half].summary));
        halves.into_iter().for_each(|half| self.improve(half, unit, is_seen, best));
    }

    /// Adds a node over `units`, which lie in a box of about `extent`, and those under it.
    fn grow(&mut self, units: Range<usize>, mut extent: [Length; 2]) -> Summary {
        let at = self.nodes.len();
        self.nodes.push(Node { summary: self.units[units.start], units: units.clone(), skip: 0 });
        let summary = if units.len() <= LEAF_UNITS {
            self.units[units].iter().copied().fold(self.nodes[at].summary, Summary::merge)
        } else {
            let (axis, half) = (usize::from(extent[1] > extent[0]), units.len() / 2);
            self.units[units.clone()].select_nth_unstable_by_key(half, |unit| unit.low[axis]);
            extent[axis] /= 2;
            self.grow(units.start..units.start + half, extent)
                .merge(self.grow(units.start + half..units.end, extent))
        };
        (self.nodes[at].summary, self.nodes[at].skip) = (summary, self.nodes.len());
        summary
    }
}
