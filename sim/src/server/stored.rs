//! The server as it is stored: by id rather than by slot, with each shown set as sorted gaps.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Server;
use super::bot::Bots;
use super::cause::Causes;
use super::roster::{Roster, Scope, Slot, Thing};
use super::rule::{LAYERS, Pair};
use super::scene::{
    FULL_HEALTH, LAST_SEAT, MAX_PLAYERS, MAX_THINGS, Pickup, Player, Scene, Seat, Vehicle,
};
use super::skills::HIGHEST_LEVEL;
use super::weapon::Weapons;
use crate::hash::Hashed;
use crate::quantity::Position;
use crate::state::{InvalidState, MAX_COUNT, are_distinct_counts, ensure, exists};
use crate::{Config, Name, PlayerId, Skills, Text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredServer {
    generation: u64,
    players: BTreeMap<u32, StoredPlayer>,
    vehicles: BTreeMap<u32, Place>,
    pickups: BTreeMap<u32, Place>,
    weapons: Weapons,
    causes: Causes,
    bots: Bots,
    /// Config's radii have changed since the last tick.
    outdated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    position: Position,
    scope: Scope,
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
}

impl Server {
    pub fn store(&self) -> StoredServer {
        StoredServer {
            generation: self.scene.generation,
            players: self
                .scene
                .players
                .iter()
                .map(|(slot, player)| (player.id, self.store_player(slot, player)))
                .collect(),
            vehicles: places(&self.scene.vehicles),
            pickups: places(&self.scene.pickups),
            weapons: self.weapons.clone(),
            causes: self.causes.clone(),
            bots: self.bots.clone(),
            outdated: self.streaming.is_outdated,
        }
    }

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
        } = player.own.clone();
        let (position, scope) = (spawned.then_some(player.position), player.scope);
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
        }
    }

    pub fn restore(
        stored: StoredServer,
        config: &Config,
        time_ms: u64,
    ) -> Result<Self, InvalidState> {
        let scene = stored.scene()?;
        let StoredServer { players, weapons, causes, bots, outdated, .. } = stored;
        let mut server = Self { scene, weapons, causes, bots, ..Self::default() };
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

    fn restore_sets(
        &mut self,
        viewer: Slot,
        shown_gaps: &[Vec<u32>; 3],
    ) -> Result<(), InvalidState> {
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

fn places<T: Hashed>(roster: &Roster<T>) -> BTreeMap<u32, Place> {
    roster
        .iter()
        .map(|(_, thing)| (thing.id, Place { position: thing.position, scope: thing.scope }))
        .collect()
}

impl StoredServer {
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
    fn scene(&self) -> Result<Scene, InvalidState> {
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
        for (&id, place) in &self.vehicles {
            scene.vehicles.insert(id, place.position, place.scope, Vehicle::default());
        }
        for (&id, place) in &self.pickups {
            scene.pickups.insert(id, place.position, place.scope, Pickup);
        }
        for (&id, player) in &self.players {
            scene.players.insert(
                id,
                player.position.unwrap_or_default(),
                player.scope,
                player.alone()?,
            );
        }
        (0..)
            .zip(self.players.values())
            .try_for_each(|(slot, player)| player.tie(slot, &mut scene))?;
        Ok(scene)
    }
}

impl StoredPlayer {
    /// The player without its seat and its target.
    fn alone(&self) -> Result<Player, InvalidState> {
        let &Self { generation, health, listed, .. } = self;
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
        })
    }

    fn tie(&self, slot: Slot, scene: &mut Scene) -> Result<(), InvalidState> {
        if let Some(Seat { vehicle, number }) = self.seat {
            let vehicle = exists(
                scene.vehicles.find(vehicle),
                "a player sits in a vehicle that does not exist",
            )?;
            ensure(
                scene.vehicles[vehicle].place() == scene.players[slot].place(),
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
