//! The players shown to a player when config caps how many there may be: those of the best
//! [`Rank`]. The work for one viewer follows the cap, not the size of the crowd around it.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::sets::{Sets, grown_to};
use crate::quantity::{Area, Length, Position, square};
use crate::server::roster::{Scope, Slot};
use crate::server::rule::{Layer, Pair, Radii, Rank, Verdict, judge};
use crate::server::scene::Scene;

/// Places are filed by cells of 4 m.
const CELL_SHIFT: u32 = 2 + Length::FRAC_NBITS;
/// With so many movers, ranking for everyone is cheaper than finding out whom each mover concerns.
const MANY_MOVERS: usize = 512;

type Entry = (Scope, u64, Slot);

/// Players in Z-order, in which a square of any size, aligned to that size, is one range.
#[derive(Clone, Debug, Default)]
struct Places {
    entries: BTreeSet<Entry>,
    /// No player here is shown from further away.
    reach: Length,
}

#[derive(Clone, Copy, Debug)]
struct Viewer {
    scope: Scope,
    centre: Position,
    /// No hidden player further off can take a place.
    admits: Area,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Nearest {
    /// Those shown within a usual radius, and those with one of their own.
    places: [Places; 2],
    /// By slot: which of `places` holds the player, and under what.
    filed: Vec<Option<(usize, Entry)>>,
    viewers: Vec<Option<Viewer>>,
    /// The players that have moved, and how far off each may be shown.
    moved: Vec<(Slot, Length)>,
    stale: Vec<Slot>,
    is_stale: Vec<bool>,
    /// Scratch space.
    ranked: Vec<(Rank, Slot)>,
}

fn cell_along(coordinate: Length) -> u32 {
    (coordinate.to_bits().cast_unsigned() ^ 1 << 31) >> CELL_SHIFT
}

/// The bits of `x` and `y` in turn.
fn z_order(x: u32, y: u32) -> u64 {
    let spread = |bits: u32| {
        let steps = [
            (16, 0x0000_ffff_0000_ffff),
            (8, 0x00ff_00ff_00ff_00ff),
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
        ];
        steps.into_iter().fold(u64::from(bits), |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    spread(x) << 1 | spread(y)
}

impl Places {
    /// Visits every player within `reach`, and some beyond it.
    fn visit(
        &self,
        scope: Scope,
        Position([x, y, _]): Position,
        reach: Length,
        mut visit: impl FnMut(Slot),
    ) {
        let level = (reach.to_bits().unsigned_abs() >> CELL_SHIFT).next_power_of_two().ilog2();
        let squares =
            |along: Length| cell_along(along - reach) >> level..=cell_along(along + reach) >> level;
        for (column, row) in squares(x).flat_map(|column| squares(y).map(move |row| (column, row)))
        {
            let first = z_order(column, row) << (2 * level);
            let square =
                self.entries.range((scope, first, 0)..(scope, first + (1 << (2 * level)), 0));
            square.for_each(|&(.., slot)| visit(slot));
        }
    }
}

impl Nearest {
    /// Anything about a player's place may have changed.
    pub fn touch(&mut self, scene: &Scene, radii: &Radii, slot: Slot) {
        let player = &scene.players[slot];
        let (own, reach) =
            match scene.vehicle_of(player).map(|vehicle| scene.vehicles[vehicle].radius) {
                Some(own) => (own, radii.limit(Layer::Vehicles, own, true)),
                None => (player.radius, radii.limit(Layer::Players, player.radius, false)),
            };
        let Position([x, y, _]) = scene.players.at(slot);
        let entry = (player.scope, z_order(cell_along(x), cell_along(y)), slot);
        let new = player.spawned.then_some((usize::from(own.is_some()), entry));
        let old = core::mem::replace(grown_to(&mut self.filed, slot.into()), new);
        if old != new {
            old.map(|(group, entry)| self.places[group].entries.remove(&entry));
            new.map(|(group, entry)| self.places[group].entries.insert(entry));
        }
        let places = &mut self.places[usize::from(own.is_some())];
        places.reach = places.reach.max(reach);
        self.moved.push((slot, reach));
        self.rank_again(slot);
    }

    pub fn rank_again(&mut self, viewer: Slot) {
        if !core::mem::replace(grown_to(&mut self.is_stale, viewer.into()), true) {
            self.stale.push(viewer);
        }
    }

    /// Gives each pair that must change, and whether it is to be shown. The shown vehicles must be
    /// up to date.
    pub fn changes(&mut self, scene: &Scene, radii: &Radii, sets: &Sets) -> Vec<(Pair, bool)> {
        let (moved, mut changes) = (core::mem::take(&mut self.moved), Vec::new());
        if moved.len() >= MANY_MOVERS {
            scene.players.iter().for_each(|(viewer, _)| self.rank_again(viewer));
        } else {
            moved
                .into_iter()
                .for_each(|(slot, reach)| self.find_concerned(scene, sets, slot, reach));
        }
        while let Some(viewer) = self.stale.pop() {
            self.is_stale[usize::from(viewer)] = false;
            self.rank_for(viewer, scene, radii, sets, &mut changes);
        }
        changes
    }

    /// Those that a mover is shown to, and those for whom it may now take a place.
    fn find_concerned(&mut self, scene: &Scene, sets: &Sets, mover: Slot, reach: Length) {
        let (scope, at) = scene.players.place_of(mover);
        let admits = |viewer: &Viewer| {
            viewer.centre.apart_squared(at) <= viewer.admits.min(square(reach))
                && viewer.scope == scope
        };
        let near =
            (0..).zip(&self.viewers).filter(|(_, viewer)| viewer.as_ref().is_some_and(admits));
        let concerned =
            near.map(|(slot, _)| slot).chain(sets.viewers_of(Layer::Players, mover).iter());
        Vec::from_iter(concerned).into_iter().for_each(|viewer| self.rank_again(viewer));
    }

    fn rank_for(
        &mut self,
        viewer: Slot,
        scene: &Scene,
        radii: &Radii,
        sets: &Sets,
        changes: &mut Vec<(Pair, bool)>,
    ) {
        let (player, cap) = (&scene.players[viewer], usize::from(radii.cap.unwrap_or(u16::MAX)));
        let (scope, centre, shown) =
            (player.scope, scene.centre(viewer), sets.shown_to(Layer::Players, viewer));
        let pair = |subject| Pair { layer: Layer::Players, viewer, subject };
        let verdict = |subject| judge(scene, radii, &|pair| sets.contains(pair), pair(subject));
        let apart = |subject: Slot| centre.apart_squared(scene.players.at(subject));
        let rank = |subject, verdict| {
            Rank::of(verdict, apart(subject), shown.contains(subject), scene.players.id(subject))
        };
        let ranked = &mut self.ranked;
        ranked.clear();
        for subject in shown.iter() {
            match rank(subject, verdict(subject)) {
                Some(rank) => ranked.push((rank, subject)),
                None => changes.push((pair(subject), false)),
            }
        }
        let admits = Rank::admitted(ranked.iter().map(|&(rank, _)| rank), cap);

        let target = scene.target_of(player);
        let ridden = [Some(viewer), target]
            .into_iter()
            .flatten()
            .filter_map(|it| scene.vehicle_of(&scene.players[it]));
        let tied = BTreeSet::from_iter(
            ridden.flat_map(|it| &scene.vehicles[it].occupants).copied().chain(target),
        );
        let tied = tied.into_iter().filter(|&subject| !shown.contains(subject));
        ranked.extend(tied.filter_map(|subject| Some((rank(subject, verdict(subject))?, subject))));
        for places in
            self.places.iter().filter(|it| player.spawned && admits >= 0 && !it.entries.is_empty())
        {
            let reach = admits.min(square(places.reach)).to_bits().isqrt();
            places.visit(scope, centre, Length::from_bits(reach as i32), |subject| {
                if apart(subject) <= admits
                    && !shown.contains(subject)
                    && verdict(subject) == Verdict::Near
                {
                    ranked.extend(rank(subject, Verdict::Near).map(|rank| (rank, subject)));
                }
            });
        }

        if ranked.len() > cap {
            ranked.select_nth_unstable(cap);
        }
        for (place, &(rank, subject)) in ranked.iter().enumerate() {
            if rank.is_shown() != (place < cap) {
                changes.push((pair(subject), place < cap));
            }
        }
        let admits =
            Rank::admitted(ranked.iter().take(cap).map(|(rank, _)| rank.once_shown()), cap);
        *grown_to(&mut self.viewers, viewer.into()) =
            player.spawned.then_some(Viewer { scope, centre, admits });
    }
}
