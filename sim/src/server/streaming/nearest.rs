//! The players shown to a player when config caps how many there may be: those of the best
//! [`Rank`]. The work for one viewer follows the cap, not the size of the crowd around it.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use super::sets::{Sets, grown_to};
use super::strips::Strips;
use crate::quantity::{Area, Length, Position, square};
use crate::server::roster::{Scope, Slot};
use crate::server::rule::{Radii, Rank, Verdict, judge};
use crate::server::scene::{Layer, Pair, Scene};

/// With so many movers, sorting and ranking everyone is cheaper than following each mover.
const MANY_MOVERS: usize = 128;
/// Making the index afresh costs about as much as ranking this many times for each player.
const RANKINGS_PER_REBUILD: usize = 8;

/// What every ranking reads of each player around its viewer.
#[derive(Clone, Copy, Debug, Default)]
struct Spot {
    at: Position,
    /// The latest ranking in which it has been weighed, or was the viewer.
    stamp: u32,
}

/// What else ranking needs to know of a player as a subject.
#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    scope: Scope,
    id: u32,
    /// Which of the two `places` holds it, if it has spawned.
    group: Option<u8>,
    /// It has spawned, is on foot, and has the usual radius.
    is_plain: bool,
}

#[derive(Clone, Debug, Default)]
struct Viewer {
    /// Absent until it has spawned.
    centre: Option<(Scope, Position)>,
    /// No hidden player further off can take a place.
    admits: Area,
    /// As its row of the sets, which takes longer to read through.
    shown: Vec<Slot>,
    /// Only their distances can hide any of those.
    are_plain: bool,
    is_stale: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Nearest {
    /// Those shown within a usual radius, and those with one of their own. With each is the distance
    /// past which none of them is shown.
    places: [(Strips, Length); 2],
    spots: Vec<Spot>,
    marks: Vec<Mark>,
    viewers: Vec<Viewer>,
    moved: Vec<Slot>,
    /// So many have that `moved` need not list them.
    have_many_moved: bool,
    stale: Vec<Slot>,
    /// Since it was last asked whether the cap still bites.
    rankings: usize,
    /// Scratch space.
    ranked: Vec<Rank>,
    weights: Vec<i64>,
    picks: Vec<Slot>,
    stamp: u32,
}

impl Nearest {
    /// Every player must be touched before the first changes.
    pub fn new(scene: &Scene, sets: &Sets) -> Self {
        let mut nearest = Self::default();
        for (slot, _) in scene.players.iter() {
            grown_to(&mut nearest.viewers, slot.into()).shown =
                sets.shown_to(Layer::Players, slot).iter().collect();
        }
        nearest
    }

    /// Gives whether a motion step has so many movers that they need not be touched.
    pub fn expect_movers(&mut self, count: usize) -> bool {
        self.have_many_moved |= count >= MANY_MOVERS;
        self.have_many_moved
    }

    /// A player may be somewhere else.
    #[inline]
    pub fn touch(&mut self, slot: Slot) {
        self.moved.push(slot);
        self.rank_again(slot);
    }

    /// More than a distance may have changed between a viewer and some player.
    #[inline]
    pub fn judge_again(&mut self, viewer: Slot) {
        self.rank_again(viewer);
        self.viewers[usize::from(viewer)].are_plain = false;
    }

    #[inline]
    pub fn rank_again(&mut self, viewer: Slot) {
        if !core::mem::replace(&mut grown_to(&mut self.viewers, viewer.into()).is_stale, true) {
            self.stale.push(viewer);
        }
    }

    /// Whether everyone is well under the cap. It says so only after enough work to pay for a change
    /// of method, so a crowd that keeps touching the cap cannot make every tick dear.
    pub fn is_needless(&mut self, radii: &Radii) -> bool {
        if self.rankings <= RANKINGS_PER_REBUILD * self.viewers.len() {
            return false;
        }
        self.rankings = 0;
        let cap = radii.cap.map_or(0, usize::from);
        self.viewers.iter().all(|viewer| viewer.shown.len() < cap - cap / 8)
    }

    /// Gives each pair that must change, and whether it is to be shown. The shown vehicles must be
    /// up to date.
    pub fn changes(&mut self, scene: &Scene, radii: &Radii, sets: &Sets) -> Vec<(Pair, bool)> {
        let (moved, mut changes) = (core::mem::take(&mut self.moved), Vec::new());
        if core::mem::take(&mut self.have_many_moved) || moved.len() >= MANY_MOVERS {
            scene.players.iter().for_each(|(slot, _)| _ = self.mark(slot, scene, radii));
            self.sort_places();
            // One after another, neighbours read the same players while those are in the cache.
            let spawned = Vec::from_iter(self.places.iter().flat_map(|(it, _)| it.slots()));
            spawned.into_iter().for_each(|viewer| self.rank_again(viewer));
        } else {
            moved.into_iter().for_each(|slot| self.follow(slot, scene, radii, sets));
        }
        self.rankings += self.stale.len();
        while let Some(viewer) = self.stale.pop() {
            self.rank_for(viewer, scene, radii, sets, &mut changes);
        }
        changes
    }

    /// Brings a player's mark up to date. Gives how far off it may be shown.
    fn mark(&mut self, slot: Slot, scene: &Scene, radii: &Radii) -> Length {
        let player = &scene.players[slot];
        let (own, reach) = match scene.vehicle_of(player).map(|it| scene.vehicles[it].radius) {
            Some(own) => (own, radii.limit(Layer::Vehicles, own, true)),
            None => (player.radius, radii.limit(Layer::Players, player.radius, false)),
        };
        let (_, widest) = &mut self.places[usize::from(own.is_some())];
        *widest = reach.max(*widest);
        grown_to(&mut self.spots, slot.into()).at = scene.players.at(slot);
        *grown_to(&mut self.marks, slot.into()) = Mark {
            scope: player.scope,
            id: player.id,
            group: player.spawned.then_some(own.is_some().into()),
            is_plain: player.spawned && player.seat.is_none() && own.is_none(),
        };
        reach
    }

    fn sort_places(&mut self) {
        let viewers = self.viewers.iter().filter(|viewer| viewer.centre.is_some());
        for (group, (strips, widest)) in (0..).zip(&mut self.places) {
            let bits =
                |viewer: &Viewer| viewer.admits.min(square(*widest)).to_bits().max(1).ilog2();
            let mean_bits =
                viewers.clone().map(bits).sum::<u32>() / viewers.clone().count().max(1) as u32;
            let marks = (0..).zip(&self.marks).filter(|(_, mark)| mark.group == Some(group));
            let shift = mean_bits.div_ceil(2).max(Length::FRAC_NBITS);
            strips.fill(
                shift,
                marks.map(|(it, mark)| (it, mark.scope, self.spots[usize::from(it)].at)),
            );
        }
    }

    /// Files one mover, and finds those that it is shown to or for whom it may now take a place.
    fn follow(&mut self, mover: Slot, scene: &Scene, radii: &Radii, sets: &Sets) {
        let index = usize::from(mover);
        if let Some(&Mark { scope, group: Some(group), .. }) = self.marks.get(index) {
            self.places[usize::from(group)].0.remove(mover, scope, self.spots[index].at);
        }
        let reach = self.mark(mover, scene, radii);
        let (Mark { scope, group, .. }, at) = (self.marks[index], self.spots[index].at);
        if let Some(group) = group {
            self.places[usize::from(group)].0.insert(mover, scope, at);
        }
        let admits = |viewer: &Viewer| {
            viewer.centre.is_some_and(|(own, centre)| {
                centre.apart_squared(at) <= viewer.admits.min(square(reach)) && own == scope
            })
        };
        let near = (0..).zip(&self.viewers).filter(|(_, viewer)| admits(viewer));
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
        let (scope, centre, target) = (player.scope, scene.centre(viewer), scene.target_of(player));
        self.stamp = self.stamp.checked_add(1).unwrap_or_else(|| {
            self.spots.iter_mut().for_each(|spot| spot.stamp = 0);
            1
        });
        self.picks.resize(self.marks.len() + 1, 0);
        let Self { spots, marks, ranked, weights, picks, .. } = self;
        let from = Spot { at: centre, stamp: self.stamp };
        let own = &mut self.viewers[usize::from(viewer)];
        let pair = |subject| Pair { layer: Layer::Players, viewer, subject };
        // Between plain players, the rule comes down to their scopes and their distance.
        let is_ordinary = player.spawned && target.is_none();
        let is_plain = |subject: Slot| {
            let mark = &marks[usize::from(subject)];
            is_ordinary && mark.is_plain && mark.scope == scope
        };
        let limit = |is_shown| square(radii.limit(Layer::Players, None, is_shown));
        let id = |subject: Slot| marks[usize::from(subject)].id;
        let rank = |spots: &mut [Spot], subject: Slot, is_shown| {
            let apart = from.stamp(&mut spots[usize::from(subject)]);
            let verdict = match is_plain(subject) {
                true if apart <= limit(is_shown) => Verdict::Near,
                true => Verdict::Far,
                false => judge(scene, radii, &|pair| sets.contains(pair), pair(subject)),
            };
            Rank::of(verdict, apart, is_shown, id(subject), subject)
        };

        spots[usize::from(viewer)].stamp = from.stamp;
        let worst = own.are_plain.then(|| from.weigh(&own.shown, spots, weights));
        let worst = worst.filter(|&worst| worst <= Rank::weight_if_shown(limit(true)));
        let mut worst = worst.unwrap_or_else(|| {
            weights.clear();
            own.shown.retain(|&subject| {
                let found = rank(spots, subject, true);
                weights.extend(found.map(Rank::weight));
                changes.extend(found.is_none().then(|| (pair(subject), false)));
                found.is_some()
            });
            own.are_plain = own.shown.iter().all(|&subject| is_plain(subject));
            weights.iter().fold(0, |worst, &weight| weight.max(worst))
        });
        let admitted = |count, worst| if count < cap { Area::MAX } else { Rank::admitted(worst) };
        let admits = admitted(own.shown.len(), worst);

        // The hidden players that may take a place.
        ranked.clear();
        let ridden = [Some(viewer), target].into_iter().flatten();
        let ridden = ridden.filter_map(|it| scene.vehicle_of(&scene.players[it]));
        for subject in ridden.flat_map(|it| &scene.vehicles[it].occupants).copied().chain(target) {
            if spots[usize::from(subject)].stamp != from.stamp {
                ranked.extend(rank(spots, subject, false));
            }
        }
        for (strips, widest) in &self.places {
            if player.spawned && admits >= 0 && !strips.is_empty() {
                let admits = admits.min(square(*widest));
                let reach = Length::from_bits(admits.to_bits().isqrt() as i32);
                for run in strips.runs(scope, centre, reach) {
                    let found = from.pick_unstamped(run, admits, spots, picks);
                    ranked.extend(found.iter().filter_map(|&it| rank(spots, it, false)));
                }
            }
        }

        // Those that are shown and weigh more than the best of them must compete with them.
        if own.shown.len() + ranked.len() > cap {
            let best = ranked.iter().map(|rank| rank.weight()).min();
            let safe = best.filter(|_| own.shown.len() <= cap).unwrap_or(i64::MIN);
            let (picks, mut count) = (&mut picks[..], 0);
            for (place, &weight) in (0..).zip(&*weights) {
                picks[count] = place;
                count += usize::from(weight > safe);
            }
            ranked.extend(picks[..count].iter().rev().map(|&place| {
                let subject = own.shown.swap_remove(place.into());
                Rank::new(weights[usize::from(place)], true, id(subject), subject)
            }));
            let places = cap - own.shown.len();
            ranked.select_nth_unstable(places);
            let losers = ranked.drain(places..).filter(|rank| rank.is_shown());
            changes.extend(losers.map(|rank| (pair(rank.slot()), false)));
            worst = worst.min(safe).max(0);
        }
        for rank in ranked {
            changes.extend((!rank.is_shown()).then(|| (pair(rank.slot()), true)));
            own.shown.push(rank.slot());
            own.are_plain &= is_plain(rank.slot());
            worst = worst.max(rank.once_shown());
        }
        own.admits = admitted(own.shown.len(), worst);
        (own.centre, own.is_stale) = (player.spawned.then_some((scope, centre)), false);
    }
}

/// As the spot that a ranking looks from. Its two loops are most of the work, and are quicker with
/// the processor's registers to themselves.
impl Spot {
    /// Stamps another, and gives how far off that is.
    #[inline]
    fn stamp(self, other: &mut Self) -> Area {
        other.stamp = self.stamp;
        self.at.apart_squared(other.at)
    }

    /// Stamps and weighs players that are `shown` for being near. Gives the greatest weight.
    #[inline(never)]
    fn weigh(self, shown: &[Slot], spots: &mut [Self], weights: &mut Vec<i64>) -> i64 {
        weights.resize(shown.len(), 0);
        weights.iter_mut().zip(shown).fold(0, |worst, (weight, &slot)| {
            *weight = Rank::weight_if_shown(self.stamp(&mut spots[usize::from(slot)]));
            worst.max(*weight)
        })
    }

    /// Those of a `run` that are `within` a distance and have no stamp.
    #[inline(never)]
    fn pick_unstamped<'a>(
        self,
        run: &[(Position, Slot)],
        within: Area,
        spots: &[Self],
        picks: &'a mut [Slot],
    ) -> &'a [Slot] {
        let mut count = 0;
        for &(at, slot) in run {
            // Nearly all that are near are stamped, so one branch on the two is seldom guessed wrong.
            let is_stamped = spots[usize::from(slot)].stamp == self.stamp;
            let apart = select_unpredictable(is_stamped, Area::MAX, self.at.apart_squared(at));
            if apart <= within {
                (picks[count], count) = (slot, count + 1);
            }
        }
        &picks[..count]
    }
}
