//! Finds the pairs that distance may have changed, without looking at the rest.
//!
//! Each point stays within [`ALLOWANCE`] of its anchor, so a pair whose anchors are more than twice
//! that from its threshold cannot change. The invariant: every other pair is watched. A point that
//! has used up its allowance gets a new anchor, and searches the ring around its thresholds again.
//! This is all a cache: it may name too many suspects, never too few.

use alloc::vec::Vec;

use super::cloud::{Cloud, Found};
use super::sets::Sets;
use super::watch::{ALLOWANCE, Watches, outlook};
use crate::quantity::{Length, Position, square};
use crate::server::roster::{Scope, Slot};
use crate::server::rule::{Layer, Pair, Radii};

/// A new anchor lies this far ahead of a moving point, which nearly doubles the way to the next.
const LEAD: Length = Length::lit("9");
/// About how many watches can be swept in the time of one search.
const WATCHES_PER_SEARCH: usize = 512;
/// Two crowds that stand a radius apart would need a watch for each of their pairs. Past this many
/// (32 MB) the index keeps none, and searches for every move instead.
const MAX_WATCHES: usize = 1 << 22;
/// After so many moves without watches, the crowds may have gone.
const MOVES_BEFORE_RETRY: usize = 1 << 20;

/// What a point stands for. Most players see from where they are seen, and one point does for both,
/// which halves the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A player on foot who is not spectating.
    Walker,
    /// The centre of a seated or spectating player.
    Eye,
    /// A spectating player on foot.
    Body,
    Vehicle,
    Pickup,
}

/// Which class may see which.
const SIGHTS: [(Class, Class, Layer); 8] = [
    (Class::Walker, Class::Walker, Layer::Players),
    (Class::Walker, Class::Body, Layer::Players),
    (Class::Walker, Class::Vehicle, Layer::Vehicles),
    (Class::Walker, Class::Pickup, Layer::Pickups),
    (Class::Eye, Class::Walker, Layer::Players),
    (Class::Eye, Class::Body, Layer::Players),
    (Class::Eye, Class::Vehicle, Layer::Vehicles),
    (Class::Eye, Class::Pickup, Layer::Pickups),
];

/// A search that a point with a new anchor owes.
#[derive(Clone, Copy, Debug)]
struct Search {
    class: Class,
    slot: Slot,
    /// How far from a threshold a changed pair can lie. `None` after a jump: anywhere within it.
    slack: Option<Length>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    clouds: [Cloud; 5],
    watches: [Watches; SIGHTS.len()],
    owed: Vec<Search>,
    found: Vec<Found>,
    is_sweep_due: bool,
    watched_after_sweep: usize,
    /// The searches made since the watches overflowed, if they have.
    unwatched_moves: Option<usize>,
}

impl Index {
    pub fn new(radii: &Radii) -> Self {
        let watches = SIGHTS
            .map(|(_, _, layer)| Watches::new(radii.limit(layer, false), radii.limit(layer, true)));
        Self { watches, ..Self::default() }
    }

    /// Whether it has gone without watches for long enough to be built again.
    pub fn wants_rebuilding(&self) -> bool {
        self.unwatched_moves.is_some_and(|moves| moves > MOVES_BEFORE_RETRY)
    }

    /// Adds a point, or moves it any distance. What it was paired with is the caller's to suspect.
    pub fn jump(&mut self, class: Class, slot: Slot, (scope, at): (Scope, Position)) {
        self.clouds[class as usize].put(slot, scope, at, at);
        self.owed.push(Search { class, slot, slack: None });
    }

    pub fn remove(&mut self, class: Class, slot: Slot) {
        self.clouds[class as usize].remove(slot);
    }

    /// Chooses how to follow a motion step: a sweep of all watches, or a search for each mover.
    pub fn expect_movers(&mut self, count: usize) {
        self.is_sweep_due =
            self.unwatched_moves.is_none() && count * WATCHES_PER_SEARCH > self.watched();
    }

    /// Moves a point a short way.
    #[inline]
    pub fn drift(&mut self, class: Class, slot: Slot, to: Position) {
        let cloud = &mut self.clouds[class as usize];
        let Some(anchor) = cloud.anchor(slot) else { return };
        let from = core::mem::replace(&mut cloud.spots[usize::from(slot)].at, to);
        let is_covered = self.is_sweep_due && anchor.at.apart_squared(to) <= square(ALLOWANCE);
        if !is_covered && from != to {
            self.weigh_anchor(class, slot, anchor.scope, from, to);
        }
    }

    fn weigh_anchor(
        &mut self,
        class: Class,
        slot: Slot,
        scope: Scope,
        from: Position,
        to: Position,
    ) {
        let anchor = to.shifted(from.heading(to, LEAD));
        self.clouds[class as usize].put(slot, scope, to, anchor);
        // The sets were right for `from`. Of two movers, the one further from its new anchor makes
        // a search wide enough for both.
        self.owed.push(Search { class, slot, slack: Some(2 * from.apart(anchor).max(ALLOWANCE)) });
    }

    /// Adds the pairs that have crossed a threshold. All points must have been moved by now, and
    /// `sets` must still be as they were before.
    pub fn find_suspects(&mut self, sets: &Sets, suspects: &mut Vec<Pair>) {
        // Sweeping is also what clears out the watches that are over.
        if core::mem::take(&mut self.is_sweep_due)
            || self.watched() > 2 * self.watched_after_sweep + 4096
        {
            (0..SIGHTS.len()).for_each(|sight| self.sweep(sight, 0, suspects));
            self.watched_after_sweep = self.watched();
        }
        while let Some(search) = self.owed.pop() {
            for sight in 0..SIGHTS.len() {
                self.search(sight, search, sets, suspects);
            }
            if self.unwatched_moves.is_some() || self.watched() > MAX_WATCHES {
                *self.unwatched_moves.get_or_insert(0) += 1;
                self.watches.iter_mut().for_each(Watches::clear);
            }
        }
    }

    fn watched(&self) -> usize {
        self.watches.iter().map(Watches::len).sum()
    }

    fn search(
        &mut self,
        sight: usize,
        Search { class, slot, slack }: Search,
        sets: &Sets,
        suspects: &mut Vec<Pair>,
    ) {
        let (viewers, subjects, layer) = SIGHTS[sight];
        let clouds = [&self.clouds[viewers as usize], &self.clouds[subjects as usize]];
        let others = clouds[usize::from(class == viewers)];
        if class != viewers && class != subjects || others.is_empty() {
            return;
        }
        let Some(anchor) = self.clouds[class as usize].anchor(slot) else { return };
        let watches = &mut self.watches[sight];
        let least = slack.map_or(Length::ZERO, |slack| watches.show_within - slack);
        let found = others.ring(
            anchor,
            least,
            watches.hide_past + slack.unwrap_or(2 * ALLOWANCE),
            &mut self.found,
        );
        let (sees, seen_by, start) =
            (sets.shown_to(layer, slot), sets.viewers_of(layer, slot), watches.len());
        if viewers == subjects {
            let both_ways =
                |other| outlook(sees.contains(other)) | outlook(seen_by.contains(other));
            watches.add(found, clouds, |other| {
                (slot, other, if other == slot { 0 } else { both_ways(other) })
            });
        } else if class == viewers {
            watches.add(found, clouds, |other| (slot, other, outlook(sees.contains(other))));
        } else {
            watches.add(found, clouds, |other| (other, slot, outlook(seen_by.contains(other))));
        }
        self.sweep(sight, start, suspects);
    }

    fn sweep(&mut self, sight: usize, start: usize, suspects: &mut Vec<Pair>) {
        let (viewers, subjects, layer) = SIGHTS[sight];
        let clouds = [&self.clouds[viewers as usize], &self.clouds[subjects as usize]];
        self.watches[sight].sweep(start, clouds, |viewer, subject| {
            suspects.push(Pair { layer, viewer, subject });
            if viewers == subjects {
                suspects.push(Pair { layer, viewer: subject, subject: viewer });
            }
        });
    }
}
