//! Players by scope, by strip from south to north, and from west to east within a strip. Those near
//! a point are a few runs of these lists, however dense the crowd is.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::grid::{band, sort_key};
use crate::quantity::{Length, Position};
use crate::server::roster::{Scope, Slot};

/// Strips of 16 m, until a crowd has shown what suits it.
const FIRST_SHIFT: u32 = 4 + Length::FRAC_NBITS;

#[derive(Clone, Debug)]
pub(super) struct Strips {
    strips: BTreeMap<u128, Vec<(Position, Slot)>>,
    /// A strip is 2 to this power high, in the bits of a length.
    shift: u32,
}

impl Default for Strips {
    fn default() -> Self {
        Self { strips: BTreeMap::new(), shift: FIRST_SHIFT }
    }
}

impl Strips {
    pub fn is_empty(&self) -> bool {
        self.strips.is_empty()
    }

    /// Neighbours come close together.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.strips.values().flatten().map(|&(_, slot)| slot)
    }

    /// Takes all the players afresh, in strips that suit searches which reach about 2 to the `shift`.
    pub fn fill(&mut self, shift: u32, players: impl Iterator<Item = (Slot, Scope, Position)>) {
        self.shift = shift;
        self.strips.values_mut().for_each(Vec::clear);
        players.for_each(|(slot, scope, at)| self.strip(scope, at).push((at, slot)));
        self.strips.retain(|_, strip| {
            strip.sort_unstable_by_key(|(at, _)| at.0[0].to_bits());
            !strip.is_empty()
        });
    }

    pub fn insert(&mut self, slot: Slot, scope: Scope, at: Position) {
        let strip = self.strip(scope, at);
        strip.insert(west_of(at.0[0], strip), (at, slot));
    }

    pub fn remove(&mut self, slot: Slot, scope: Scope, at: Position) {
        let strip = self.strip(scope, at);
        strip.retain(|&(_, other)| other != slot);
        if strip.is_empty() {
            self.strips.remove(&self.key(scope, at.0[1]));
        }
    }

    /// Every player within `reach`, and some beyond it.
    #[inline]
    pub fn runs(
        &self,
        scope: Scope,
        Position([x, y, _]): Position,
        reach: Length,
    ) -> impl Iterator<Item = &[(Position, Slot)]> {
        let north = self.key(scope, y + reach);
        let strips = self.strips.range(self.key(scope, y - reach)..);
        strips.take_while(move |&(&key, _)| key <= north).map(move |(_, strip)| {
            &strip[west_of(x - reach, strip)..west_of(x + reach + Length::DELTA, strip)]
        })
    }

    fn strip(&mut self, scope: Scope, at: Position) -> &mut Vec<(Position, Slot)> {
        self.strips.entry(self.key(scope, at.0[1])).or_default()
    }

    #[inline]
    fn key(&self, scope: Scope, y: Length) -> u128 {
        sort_key([0, scope.world, scope.interior, band(y, self.shift)])
    }
}

/// How many of a strip's players lie west of `x`.
#[inline]
fn west_of(x: Length, strip: &[(Position, Slot)]) -> usize {
    strip.partition_point(|(at, _)| at.0[0].to_bits() < x.to_bits())
}
