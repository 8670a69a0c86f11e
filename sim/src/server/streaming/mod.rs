//! Keeps the shown sets exact. Whatever changes the scene says here what it touched; `settle` then
//! puts the pairs that may have changed to the rule, and reports those that did.

mod changes;
mod cloud;
mod index;
mod sets;
mod watch;

use alloc::vec::Vec;

use changes::Changes;
use index::{Class, Index};
use sets::Sets;

use super::roster::Slot;
use super::rule::{Layer, Pair, Radii, Verdict, judge};
use super::scene::Scene;
use crate::hash::{Fields, Hashed, Mix, Sum};
use crate::quantity::{Length, Position, square};
use crate::world::Step;

/// A longer move in one tick is handled as a teleport, which is cheaper than so wide a ring.
const LONGEST_DRIFT: Length = Length::lit("64");

#[derive(Clone, Debug, Default)]
pub(super) struct Streaming {
    sets: Sets,
    sum: Sum,
    /// The radii have changed since the sets were settled, and the next tick must begin with that.
    pub is_outdated: bool,
    radii: Radii,
    index: Index,
    suspects: Vec<Pair>,
    changes: Changes,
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

    /// Anything about a player's place may have changed: position, scope, seat or target.
    pub fn touch_player(&mut self, scene: &Scene, slot: Slot) {
        for slot in scene.spectators(slot).chain([slot]) {
            self.place_player(scene, slot);
            self.suspects.extend(self.sets.pairs_of(slot));
        }
        self.suspect_subject(Layer::Players, slot);
    }

    pub fn touch_vehicle(&mut self, scene: &Scene, slot: Slot) {
        self.index.jump(Class::Vehicle, slot, scene.vehicles[slot].place());
        self.suspect_subject(Layer::Vehicles, slot);
        for &occupant in &scene.vehicles[slot].occupants {
            self.touch_player(scene, occupant);
        }
    }

    pub fn add_pickup(&mut self, scene: &Scene, slot: Slot) {
        self.index.jump(Class::Pickup, slot, scene.pickups[slot].place());
    }

    /// Hides a thing that is about to be removed from the scene.
    pub fn withdraw(&mut self, scene: &Scene, layer: Layer, subject: Slot) {
        self.index
            .remove(if layer == Layer::Vehicles { Class::Vehicle } else { Class::Pickup }, subject);
        for viewer in Vec::from_iter(self.sets.viewers_of(layer, subject).iter()) {
            self.flip(scene, Pair { layer, viewer, subject }, false);
        }
    }

    pub fn expect_movers(&mut self, count: usize) {
        self.index.expect_movers(count);
    }

    /// A player has moved in the motion step, on foot or with its vehicle.
    #[inline]
    pub fn follow_player(&mut self, scene: &Scene, slot: Slot, from: Position) {
        let player = &scene.players[slot];
        if from.apart_squared(player.position) > square(LONGEST_DRIFT) {
            return self.touch_player(scene, slot);
        }
        match (player.seat, player.spectating) {
            (None, None) => self.index.drift(Class::Walker, slot, player.position),
            (None, Some(_)) => self.index.drift(Class::Body, slot, player.position),
            (Some(_), None) => self.index.drift(Class::Eye, slot, player.position),
            (Some(_), Some(_)) => {}
        }
        if !scene.audiences.is_empty() {
            scene
                .spectators(slot)
                .for_each(|spectator| self.index.drift(Class::Eye, spectator, player.position));
        }
    }

    pub fn follow_vehicle(&mut self, scene: &Scene, slot: Slot, from: Position) {
        let vehicle = &scene.vehicles[slot];
        if from.apart_squared(vehicle.position) > square(LONGEST_DRIFT) {
            return self.touch_vehicle(scene, slot);
        }
        self.index.drift(Class::Vehicle, slot, vehicle.position);
        vehicle.occupants.iter().for_each(|&occupant| self.follow_player(scene, occupant, from));
    }

    /// Brings the sets up to date, and gives an event for each change.
    pub fn settle(&mut self, scene: &Scene, step: &mut Step<'_>) {
        self.index.find_suspects(&self.sets, &mut self.suspects);
        self.try_suspects(scene);
        if self.index.wants_rebuilding() {
            self.rebuild(scene, self.radii);
        }
        self.changes.announce(scene, step);
    }

    /// Makes the index afresh and puts every pair to the rule. Gives whether any changed.
    pub fn rebuild(&mut self, scene: &Scene, radii: Radii) -> bool {
        (self.radii, self.index) = (radii, Index::new(&radii));
        for (slot, vehicle) in scene.vehicles.iter() {
            self.index.jump(Class::Vehicle, slot, vehicle.place());
        }
        scene.pickups.iter().for_each(|(slot, _)| self.add_pickup(scene, slot));
        self.index.find_suspects(&self.sets, &mut self.suspects);
        // One at a time, so that each pair is found once. The sets wait, as the index reads them.
        for (slot, _) in scene.players.iter() {
            self.place_player(scene, slot);
            self.index.find_suspects(&self.sets, &mut self.suspects);
        }
        for (slot, _) in scene.players.iter() {
            self.suspects.extend(self.sets.pairs_of(slot));
            self.try_suspects(scene);
        }
        !self.changes.is_empty()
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

    /// Puts a player's points in the index, and suspects the pairs that distance does not decide.
    fn place_player(&mut self, scene: &Scene, slot: Slot) {
        let player = &scene.players[slot];
        [Class::Walker, Class::Eye, Class::Body]
            .into_iter()
            .for_each(|class| self.index.remove(class, slot));
        if !player.spawned {
            return;
        }
        let (vehicle, target) = (scene.vehicle_of(player), scene.target_of(player));
        if vehicle.is_none() {
            self.index.jump(
                if target.is_some() { Class::Body } else { Class::Walker },
                slot,
                player.place(),
            );
        }
        if vehicle.is_some() || target.is_some() {
            self.index.jump(Class::Eye, slot, (player.scope, scene.centre(player)));
        }
        let pair = |layer| move |subject| Pair { layer, viewer: slot, subject };
        let ridden = vehicle
            .into_iter()
            .chain(target.and_then(|target| scene.vehicle_of(&scene.players[target])));
        self.suspects
            .extend(ridden.map(pair(Layer::Vehicles)).chain(target.map(pair(Layer::Players))));
        if let Some(vehicle) = vehicle {
            let onlookers = self.sets.viewers_of(Layer::Vehicles, vehicle).iter();
            self.suspects.extend(onlookers.map(|viewer| Pair {
                layer: Layer::Players,
                viewer,
                subject: slot,
            }));
        }
    }

    fn suspect_subject(&mut self, layer: Layer, subject: Slot) {
        self.suspects.extend(self.sets.viewers_of(layer, subject).iter().map(|viewer| Pair {
            layer,
            viewer,
            subject,
        }));
    }

    /// The order is free, and so are repeats: asking the rule again gives the same answer.
    fn try_suspects(&mut self, scene: &Scene) {
        self.sets.prefetch(&self.suspects);
        while let Some(pair) = self.suspects.pop() {
            let shows = self.verdict(scene, pair).shows();
            if shows == self.sets.contains(pair) {
                continue;
            }
            self.flip(scene, pair, shows);
            if pair.layer == Layer::Vehicles {
                let occupants = scene.vehicles[pair.subject].occupants.iter();
                self.suspects.extend(occupants.map(|&subject| Pair {
                    layer: Layer::Players,
                    subject,
                    ..pair
                }));
            }
        }
    }

    #[inline]
    fn flip(&mut self, scene: &Scene, pair: Pair, shows: bool) {
        let ids = scene.ids(pair);
        self.sets.flip(pair);
        if shows {
            self.sum.add(mix(pair.layer, ids))
        } else {
            self.sum.remove(mix(pair.layer, ids))
        }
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
