//! The server as it is stored: by id rather than by slot, with each shown set as sorted gaps.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Server;
use super::bot::Bots;
use super::cause::Causes;
use super::clock::Kept;
use super::roster::{Scope, Slot, Thing};
use super::scene::{
    FULL_HEALTH, LAST_SEAT, LAYERS, MAX_THINGS, Pair, Pickup, Player, Scene, Seat, Vehicle,
    WIDEST_RADIUS,
};
use super::weapon::Weapons;
use crate::config::MAX_PLAYERS;
use crate::hash::Hashed;
use crate::invariant::{Invalid, MAX_COUNT, are_distinct_counts, ensure, exists};
use crate::quantity::{HIGHEST_LEVEL, Length, Position, length};
use crate::system::System;
use crate::{Config, Meters, Name, PlayerId, Skills, Text, Worlds};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredServer {
    generation: u64,
    players: BTreeMap<u32, StoredPlayer>,
    vehicles: BTreeMap<u32, StoredVehicle>,
    pickups: BTreeMap<u32, StoredPickup>,
    weapons: Weapons,
    causes: Causes,
    bots: Bots,
    /// Config's radii have changed since the last tick.
    outdated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredVehicle {
    position: Position,
    scope: Scope,
    #[serde(default)]
    radius: Option<Meters>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPickup {
    position: Position,
    scope: Scope,
    #[serde(default)]
    radius: Option<Meters>,
    #[serde(default)]
    worlds: Option<Worlds>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPlayer {
    generation: u64,
    position: Option<Position>,
    scope: Scope,
    health: u8,
    listed: bool,
    seat: Option<Seat>,
    spectating: Option<PlayerId>,
    nametag: Text,
    skills: Skills,
    animation: Option<Name>,
    /// Players, vehicles and pickups: the lowest id, then each id less the one before.
    shown_gaps: [Vec<u32>; 3],
    #[serde(default)]
    radius: Option<Meters>,
    #[serde(default)]
    kept: Kept,
}

impl System for Server {
    type Stored = StoredServer;

    fn new(config: &Config) -> Self {
        let mut server = Self::default();
        server.streaming.rebuild(&server.scene, server.radii(config));
        server
    }

    fn store(&self) -> StoredServer {
        StoredServer::of(self)
    }

    fn restore(stored: StoredServer, config: &Config, time_ms: u64) -> Result<Self, Invalid> {
        stored.restore(config, time_ms)
    }

    /// Only a tick can give events, so new radii wait for the next one to begin.
    fn reconfigure(&mut self, _: &Config, new: &Config, _: u64) {
        if self.radii(new) != *self.streaming.radii() {
            self.streaming.postpone(self.radii(new));
        }
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        let Self { scene, streaming, weapons, causes, bots } = self;
        [scene as &dyn Hashed, &scene.vehicles, &scene.pickups, streaming, weapons, causes, bots]
    }
}

impl Server {
    fn store_player(&self, slot: Slot, player: &Thing<Player>) -> StoredPlayer {
        let Player {
            generation,
            spawned,
            health,
            listed,
            seat,
            spectating,
            nametag,
            skills,
            animation,
            kept,
        } = player.own.clone();
        let (position, scope) = (spawned.then(|| self.scene.players.at(slot)), player.scope);
        let shown_gaps = LAYERS.map(|layer| {
            let mut last = 0;
            self.shown_ids(layer, slot)
                .into_iter()
                .map(|id| id - core::mem::replace(&mut last, id))
                .collect()
        });
        StoredPlayer {
            generation,
            position,
            scope,
            health,
            listed,
            seat,
            spectating,
            nametag,
            skills,
            animation,
            shown_gaps,
            radius: player.radius.map(Meters::from),
            kept,
        }
    }

    fn restore_sets(&mut self, viewer: Slot, shown_gaps: &[Vec<u32>; 3]) -> Result<(), Invalid> {
        for (layer, gaps) in LAYERS.into_iter().zip(shown_gaps) {
            ensure(gaps.iter().skip(1).all(|&gap| gap > 0), "a shown set holds an id twice")?;
            let mut id = Some(0_u32);
            for &gap in gaps {
                id = id.and_then(|id| id.checked_add(gap));
                let subject = exists(
                    id.and_then(|id| self.scene.find(layer, id)),
                    "something shown does not exist",
                )?;
                self.streaming.load(&self.scene, Pair { layer, viewer, subject });
            }
        }
        Ok(())
    }
}

/// A stored radius, once its range is checked.
fn own_radius(radius: Option<Meters>) -> Result<Option<Length>, Invalid> {
    let narrow = |radius: Meters| length(radius.bits(), WIDEST_RADIUS).ok();
    radius.map(|radius| exists(narrow(radius), "a thing's own radius is out of range")).transpose()
}

impl StoredServer {
    pub(super) fn of(server: &Server) -> Self {
        let vehicle = |(slot, it): (Slot, &Thing<Vehicle>)| {
            let radius = it.radius.map(Meters::from);
            let (scope, position) = server.scene.vehicles.place_of(slot);
            (it.id, StoredVehicle { position, scope, radius })
        };
        let pickup = |(slot, it): (Slot, &Thing<Pickup>)| {
            let (radius, worlds) = (it.radius.map(Meters::from), it.worlds.clone());
            let (scope, position) = server.scene.pickups.place_of(slot);
            (it.id, StoredPickup { position, scope, radius, worlds })
        };
        Self {
            generation: server.scene.generation,
            players: server
                .scene
                .players
                .iter()
                .map(|(slot, player)| (player.id, server.store_player(slot, player)))
                .collect(),
            vehicles: server.scene.vehicles.iter().map(vehicle).collect(),
            pickups: server.scene.pickups.iter().map(pickup).collect(),
            weapons: server.weapons.clone(),
            causes: server.causes.clone(),
            bots: server.bots.clone(),
            outdated: server.streaming.is_outdated,
        }
    }

    pub(super) fn restore(self, config: &Config, time_ms: u64) -> Result<Server, Invalid> {
        let scene = self.scene()?;
        let Self { players, weapons, causes, bots, outdated, .. } = self;
        let mut server = Server { scene, weapons, causes, bots, ..Server::default() };
        server.weapons.restore()?;
        server.causes.restore(&server.scene, time_ms)?;
        server.bots.check(&server.scene, time_ms)?;
        for (viewer, player) in (0..).zip(players.values()) {
            server.restore_sets(viewer, &player.shown_gaps)?;
        }
        if outdated {
            server.streaming.postpone(server.radii(config));
        } else {
            ensure(
                !server.streaming.rebuild(&server.scene, server.radii(config)),
                "a shown set breaks the rule",
            )?;
        }
        Ok(server)
    }

    /// A server whose players, given by id and generation, have only joined.
    pub fn of_unspawned(generation: u64, players: impl Iterator<Item = (u32, u64)>) -> Self {
        let joined = |generation| StoredPlayer {
            generation,
            health: FULL_HEALTH,
            listed: true,
            ..StoredPlayer::default()
        };
        Self {
            generation,
            players: players.map(|(id, generation)| (id, joined(generation))).collect(),
            ..Self::default()
        }
    }

    /// Players get their slots in the order of their ids.
    fn scene(&self) -> Result<Scene, Invalid> {
        ensure(
            self.players.len() <= MAX_PLAYERS && self.generation <= MAX_COUNT,
            "there are too many players",
        )?;
        ensure(
            self.vehicles.len().max(self.pickups.len()) <= MAX_THINGS,
            "there are too many vehicles or pickups",
        )?;
        let generations = self.players.values().map(|player| player.generation);
        ensure(
            are_distinct_counts(generations, self.generation),
            "the players' generations are broken",
        )?;
        let mut scene = Scene { generation: self.generation, ..Scene::default() };
        for (&id, &StoredVehicle { position, scope, radius }) in &self.vehicles {
            let slot = scene.vehicles.insert(id, position, scope, Vehicle::default());
            scene.vehicles.set_radius(slot, own_radius(radius)?);
        }
        for (&id, pickup) in &self.pickups {
            let worlds = pickup.worlds.as_ref().and_then(Worlds::sorted);
            ensure(worlds == pickup.worlds, "a pickup's worlds are too many, or out of order")?;
            let slot = scene.pickups.insert(id, pickup.position, pickup.scope, Pickup { worlds });
            scene.pickups.set_radius(slot, own_radius(pickup.radius)?);
        }
        for (&id, player) in &self.players {
            let position = player.position.unwrap_or_default();
            let slot = scene.players.insert(id, position, player.scope, player.alone()?);
            scene.players.set_radius(slot, own_radius(player.radius)?);
        }
        (0..)
            .zip(self.players.values())
            .try_for_each(|(slot, player)| player.tie(slot, &mut scene))?;
        Ok(scene)
    }
}

impl StoredPlayer {
    /// The player without its seat and its target.
    fn alone(&self) -> Result<Player, Invalid> {
        let &Self { generation, health, listed, kept, .. } = self;
        let (spawned, is_busy) =
            (self.position.is_some(), self.seat.is_some() || self.animation.is_some());
        ensure(health <= FULL_HEALTH, "a player's health is over 100")?;
        ensure(
            self.skills.iter().all(|(_, level)| level <= HIGHEST_LEVEL),
            "a skill's level is over 1000",
        )?;
        ensure(
            spawned && health > 0 || !is_busy,
            "a dead or unspawned player sits or plays an animation",
        )?;
        ensure(
            spawned || health == FULL_HEALTH && self.spectating.is_none(),
            "an unspawned player is hurt or spectates",
        )?;
        ensure(kept.is_in_range(), "a player's own time or weather is out of range")?;
        let (nametag, skills, animation) =
            (self.nametag.clone(), self.skills.clone(), self.animation.clone());
        Ok(Player {
            generation,
            spawned,
            health,
            listed,
            seat: None,
            spectating: None,
            nametag,
            skills,
            animation,
            kept,
        })
    }

    fn tie(&self, slot: Slot, scene: &mut Scene) -> Result<(), Invalid> {
        if let Some(Seat { vehicle, number }) = self.seat {
            let vehicle = exists(
                scene.vehicles.find(vehicle),
                "a player sits in a vehicle that does not exist",
            )?;
            ensure(
                scene.vehicles.place_of(vehicle) == scene.players.place_of(slot),
                "a player is not where its seat is",
            )?;
            ensure(
                number <= LAST_SEAT && scene.seat_holder(vehicle, number).is_none(),
                "a seat is taken twice or absent",
            )?;
            scene.seat(slot, vehicle, number);
        }
        if let Some(target) = self.spectating {
            let target = scene.spawned(target).ok().filter(|&target| target != slot);
            scene.spectate(
                slot,
                Some(exists(target, "a spectate target is not another spawned player")?),
            );
        }
        Ok(())
    }
}
