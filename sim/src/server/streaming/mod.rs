//! Keeps the shown sets exact. Whatever changes the scene says here what it touched; `settle` then
//! puts the pairs that may have changed to the rule, and reports those that did.

mod changes;
mod grid;
mod index;
mod nearest;
mod ring;
mod sets;
mod strips;
mod watch;
mod wheel;

use alloc::vec::Vec;

use changes::Changes;
use index::{Candidates, Index, Subject};
use nearest::Nearest;
use sets::Sets;
use watch::Crossing;

use super::roster::{Kind, Roster, Slot};
use super::rule::{Radii, Verdict, judge};
use super::scene::{Layer, Pair, Scene};
use crate::hash::{Fields, Hashed, Mix, Sum};
use crate::quantity::{Length, Position, square};
use crate::step::Step;

/// A longer move in one tick is handled as a teleport, which is cheaper than so wide a ring.
const LONGEST_DRIFT: Length = Length::lit("60");
/// Pairs are fetched so many at a time that they are still in the cache when they are used.
const BATCH: usize = 256;

#[derive(Clone, Debug, Default)]
pub(crate) struct Streaming {
    sets: Sets,
    sum: Sum,
    /// The radii have changed since the sets were settled, and the next tick must begin with that.
    pub is_outdated: bool,
    radii: Radii,
    index: Index,
    /// While a cap bites, this decides the pairs of two players, in place of the index.
    nearest: Option<Nearest>,
    candidates: Candidates,
    changes: Changes,
}

fn subject(layer: Layer, slot: Slot, roster: &Roster<impl Kind>) -> Subject<'static> {
    let (place, radius) = (roster.place_of(slot), roster[slot].radius);
    Subject { layer, slot, place, radius, worlds: None }
}

impl Streaming {
    pub fn sets(&self) -> &Sets {
        &self.sets
    }

    pub fn radii(&self) -> &Radii {
        &self.radii
    }

    #[inline]
    pub fn verdict(&self, scene: &Scene, pair: Pair) -> Verdict {
        judge(scene, &self.radii, &|pair| self.sets.contains(pair), pair)
    }

    /// Anything about a player's place may have changed: position, scope, radius, seat or target.
    pub fn touch_player(&mut self, scene: &Scene, slot: Slot) {
        for slot in scene.spectators(slot).chain([slot]) {
            self.place_player(scene, slot);
            self.candidates.pairs.extend(self.sets.pairs_of(slot));
        }
        self.recheck_viewers(Layer::Players, slot);
    }

    pub fn touch_vehicle(&mut self, scene: &Scene, slot: Slot) {
        self.index.add_subject(subject(Layer::Vehicles, slot, &scene.vehicles));
        self.recheck_viewers(Layer::Vehicles, slot);
        for &occupant in &scene.vehicles[slot].occupants {
            self.touch_player(scene, occupant);
        }
    }

    pub fn touch_pickup(&mut self, scene: &Scene, slot: Slot) {
        self.place_pickup(scene, slot);
        self.recheck_viewers(Layer::Pickups, slot);
    }

    /// Hides a thing that is about to be removed from the scene.
    pub fn withdraw(&mut self, scene: &Scene, layer: Layer, subject: Slot) {
        self.index.remove_subject(layer, subject);
        for viewer in Vec::from_iter(self.sets.viewers_of(layer, subject).iter()) {
            self.flip(scene, Pair { layer, viewer, subject }, false);
        }
    }

    /// The motion step: moves all that has been aimed somewhere in this tick.
    pub fn make_moves(&mut self, scene: &mut Scene) {
        self.index.expect_movers(scene.mover_count());
        // Nearly every move is a walker's short step, which concerns only its own point.
        let movers = scene.players.mover_count();
        let tells_each = self.nearest.as_mut().is_some_and(|it| !it.expect_movers(movers));
        let ways = scene.players.ways().filter(|_| !tells_each);
        let mut others = ways.and_then(|ways| self.index.glide(ways));
        others
            .iter_mut()
            .for_each(|it| it.extend(scene.audiences.iter().map(|&(target, _)| target)));
        for (slot, from) in scene.players.make_moves(others) {
            self.follow_player(scene, slot, from);
        }
        for (slot, from) in scene.vehicles.make_moves(None) {
            scene.carry(slot);
            self.follow_vehicle(scene, slot, from);
        }
    }

    /// A player has moved in the motion step, on foot or with its vehicle.
    fn follow_player(&mut self, scene: &Scene, slot: Slot, from: Position) {
        let to = scene.players.at(slot);
        if from.apart_squared(to) > square(LONGEST_DRIFT) {
            return self.touch_player(scene, slot);
        }
        self.index.drift_subject(Layer::Players, slot, to);
        self.follow_eyes(scene, slot);
    }

    fn follow_vehicle(&mut self, scene: &Scene, slot: Slot, from: Position) {
        let to = scene.vehicles.at(slot);
        if from.apart_squared(to) > square(LONGEST_DRIFT) {
            return self.touch_vehicle(scene, slot);
        }
        self.index.drift_subject(Layer::Vehicles, slot, to);
        for &occupant in &scene.vehicles[slot].occupants {
            self.follow_player(scene, occupant, from);
        }
    }

    /// Brings the sets up to date, and gives an event for each change.
    pub fn settle(&mut self, scene: &Scene, step: &mut Step<'_>) {
        // A cap that nobody is past changes nothing, so until then the index does without it.
        let slack_cap = self.radii.cap.filter(|_| self.nearest.is_none()).map(usize::from);
        let most = slack_cap.map_or(usize::MAX, |cap| 4 * (cap + 16) * scene.players.len());
        self.index.find_candidates(&self.sets, &mut self.candidates, most);
        let is_crowded = self.candidates.len() > most;
        if !is_crowded {
            if !step.make_room(2 * self.candidates.mutual.len()) {
                return;
            }
            self.decide_candidates(scene);
            self.apply_cap(scene);
        }
        if is_crowded || slack_cap.is_some_and(|cap| self.is_past(cap, scene)) {
            self.undo_players(scene);
            self.index_afresh(scene, true);
        } else if self.nearest.as_mut().is_some_and(|it| it.is_needless(&self.radii)) {
            self.index_afresh(scene, false);
        } else if self.index.wants_rebuilding() {
            self.index_afresh(scene, self.nearest.is_some());
        }
        self.changes.announce(scene, step);
    }

    /// Whether the changes in hand have shown anyone more than `cap` players.
    fn is_past(&self, cap: usize, scene: &Scene) -> bool {
        let mut viewers =
            Vec::from_iter(self.changes.gainers().filter_map(|id| scene.players.find(id)));
        viewers.sort_unstable();
        viewers.dedup();
        viewers.into_iter().any(|viewer| self.sets.shown_to(Layer::Players, viewer).count() > cap)
    }

    /// Takes back the changes in hand between two players.
    fn undo_players(&mut self, scene: &Scene) {
        for (recipient, subject, was_show) in self.changes.take_players() {
            let viewer = scene.players.find(recipient).expect("a recipient is connected");
            let pair = Pair { layer: Layer::Players, viewer, subject };
            self.sets.flip(pair);
            self.sum.add_or_remove(mix(pair.layer, scene.ids(pair)), !was_show);
        }
    }

    /// Puts every pair to the rule under new radii. Gives whether any changed.
    pub fn rebuild(&mut self, scene: &Scene, radii: Radii) -> bool {
        self.radii = radii;
        self.index_afresh(
            scene,
            radii.cap.is_some_and(|cap| scene.players.len() > usize::from(cap)),
        );
        !self.changes.is_empty()
    }

    /// Makes the index afresh, and puts every pair to the rule. With `ranks`, that is under the cap.
    fn index_afresh(&mut self, scene: &Scene, ranks: bool) {
        (self.index, self.candidates) = (Index::new(self.radii, !ranks), Candidates::default());
        self.nearest = ranks.then(|| Nearest::new(scene, &self.sets));
        for (slot, _) in scene.vehicles.iter() {
            self.index.add_subject(subject(Layer::Vehicles, slot, &scene.vehicles));
        }
        scene.pickups.iter().for_each(|(slot, _)| self.place_pickup(scene, slot));
        self.index.find_candidates(&self.sets, &mut self.candidates, usize::MAX);
        // One at a time, so that each pair is found once. The sets wait, as the index reads them.
        for (slot, _) in scene.players.iter() {
            self.place_player(scene, slot);
            self.index.find_candidates(&self.sets, &mut self.candidates, usize::MAX);
        }
        for (slot, _) in scene.players.iter() {
            let pairs = self.sets.pairs_of(slot).filter(|&pair| !self.index.keeps(pair));
            self.candidates.pairs.extend(pairs);
            self.decide_candidates(scene);
        }
        self.apply_cap(scene);
    }

    /// Gives a show for every pair that is shown.
    pub fn announce_all(&self, scene: &Scene, step: &mut Step<'_>) {
        let mut changes = Changes::default();
        for pair in scene.players.iter().flat_map(|(viewer, _)| self.sets.pairs_of(viewer)) {
            changes.push(pair, scene.ids(pair), true);
        }
        changes.announce(scene, step);
    }

    /// Adds a pair of a stored set.
    pub fn load(&mut self, scene: &Scene, pair: Pair) {
        self.sets.flip(pair);
        self.sum.add(mix(pair.layer, scene.ids(pair)));
    }

    /// Takes new radii without a look at the sets.
    pub fn postpone(&mut self, radii: Radii) {
        (self.radii, self.is_outdated) = (radii, true);
    }

    fn place_pickup(&mut self, scene: &Scene, slot: Slot) {
        let worlds = scene.pickups[slot].worlds.as_ref();
        self.index.add_subject(Subject { worlds, ..subject(Layer::Pickups, slot, &scene.pickups) });
    }

    /// Puts a player's points in the index, and rechecks the pairs that distance does not decide.
    fn place_player(&mut self, scene: &Scene, slot: Slot) {
        let player = &scene.players[slot];
        self.index.remove_player(slot);
        if let Some(nearest) = &mut self.nearest {
            nearest.touch(slot);
            nearest.judge_again(slot);
        }
        if !player.spawned {
            return;
        }
        let (vehicle, target) = (scene.vehicle_of(player), scene.target_of(player));
        if vehicle.is_none() && target.is_none() && player.radius.is_none() {
            return self.index.add_walker(slot, scene.players.place_of(slot));
        }
        self.index.add_eye(slot, (player.scope, scene.centre(slot)));
        let pair = |layer| move |subject| Pair { layer, viewer: slot, subject };
        let ridden = vehicle
            .into_iter()
            .chain(target.and_then(|target| scene.vehicle_of(&scene.players[target])));
        let pairs = &mut self.candidates.pairs;
        pairs.extend(ridden.map(pair(Layer::Vehicles)).chain(target.map(pair(Layer::Players))));
        if let Some(vehicle) = vehicle {
            let onlookers = self.sets.viewers_of(Layer::Vehicles, vehicle).iter();
            pairs.extend(onlookers.map(|viewer| Pair {
                layer: Layer::Players,
                viewer,
                subject: slot,
            }));
        } else if self.nearest.is_none() {
            self.index.add_subject(subject(Layer::Players, slot, &scene.players));
        }
    }

    /// Moves the centres of those who see from a player's position, itself included.
    fn follow_eyes(&mut self, scene: &Scene, slot: Slot) {
        let player = &scene.players[slot];
        if let Some(nearest) = &mut self.nearest {
            nearest.touch(slot);
            scene.spectators(slot).for_each(|spectator| nearest.rank_again(spectator));
        }
        for eye in scene.spectators(slot).chain(player.spectating.is_none().then_some(slot)) {
            self.index.drift_eye(eye, scene.players.at(slot));
        }
    }

    fn recheck_viewers(&mut self, layer: Layer, subject: Slot) {
        let viewers = self.sets.viewers_of(layer, subject).iter();
        self.candidates.pairs.extend(viewers.map(|viewer| Pair { layer, viewer, subject }));
    }

    /// The order is free, and so are repeats: asking the rule again gives the same answer.
    fn decide_candidates(&mut self, scene: &Scene) {
        self.decide_mutual(scene);
        self.sets.prefetch(self.candidates.pairs.iter().copied());
        while let Some(pair) = self.candidates.pairs.pop() {
            if let (Layer::Players, Some(nearest)) = (pair.layer, &mut self.nearest) {
                nearest.judge_again(pair.viewer);
                continue;
            }
            let shows = self.verdict(scene, pair).shows();
            if shows == self.sets.contains(pair) {
                continue;
            }
            self.flip(scene, pair, shows);
            if pair.layer == Layer::Vehicles {
                let occupants = scene.vehicles[pair.subject].occupants.iter();
                let pairs =
                    occupants.map(|&subject| Pair { layer: Layer::Players, subject, ..pair });
                self.candidates.pairs.extend(pairs);
            }
        }
    }

    /// For two walkers in one scope, the rule comes down to the distance, which the index has seen.
    fn decide_mutual(&mut self, scene: &Scene) {
        let both_ways = |&Crossing { viewer, subject, .. }: &Crossing| {
            [(viewer, subject), (subject, viewer)].map(|(viewer, subject)| Pair {
                layer: Layer::Players,
                viewer,
                subject,
            })
        };
        for batch in self.candidates.mutual.chunks(BATCH) {
            self.sets.prefetch_both_ways(batch.iter().map(|it| (it.viewer, it.subject)));
            for crossing in batch {
                let changed =
                    self.sets.set_both_ways(crossing.viewer, crossing.subject, crossing.is_near);
                for (pair, _) in both_ways(crossing).into_iter().zip(changed).filter(|(_, it)| *it)
                {
                    let ids = scene.ids(pair);
                    self.sum.add_or_remove(mix(Layer::Players, ids), crossing.is_near);
                    self.changes.push(pair, ids, crossing.is_near);
                }
            }
        }
        self.candidates.mutual.clear();
    }

    fn apply_cap(&mut self, scene: &Scene) {
        let Some(nearest) = &mut self.nearest else { return };
        for batch in nearest.changes(scene, &self.radii, &self.sets).chunks(BATCH) {
            self.sets.prefetch_both_ways(batch.iter().map(|(it, _)| (it.viewer, it.subject)));
            batch.iter().for_each(|&(pair, shows)| self.flip(scene, pair, shows));
        }
    }

    #[inline]
    fn flip(&mut self, scene: &Scene, pair: Pair, shows: bool) {
        let ids = scene.ids(pair);
        self.sets.flip(pair);
        self.sum.add_or_remove(mix(pair.layer, ids), shows);
        self.changes.push(pair, ids, shows);
    }
}

#[inline]
fn mix(layer: Layer, (viewer, subject): (u32, u32)) -> Mix {
    Mix::of_word((layer as u128) << 64 | u128::from(viewer) << 32 | u128::from(subject))
}

/// The system `shown`.
impl Hashed for Streaming {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.sum(1, self.sum);
        fields.number(2, self.is_outdated);
    }
}
