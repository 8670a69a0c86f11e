//! The shown sets, done the plain way: every pair, after every command. It shares no code with sim.

use std::collections::{BTreeMap, BTreeSet};

use daystep_sim::{Command, Meters, Worlds};
use serde_json::{Value, json};

type Point = [i64; 3];
type Scope = (u32, u32);

#[derive(Clone, Default)]
pub struct Thing {
    pub at: Point,
    goal: Option<Point>,
    scope: Scope,
    spawned: bool,
    dead: bool,
    seat: Option<(u32, i64)>,
    target: Option<u32>,
    radius: Option<i64>,
    worlds: Option<Worlds>,
    /// Players, vehicles and pickups.
    pub shown: [BTreeSet<u32>; 3],
}

#[derive(Default)]
pub struct Twin {
    /// Players, vehicles and pickups.
    pub things: [BTreeMap<u32, Thing>; 3],
    /// The three radii, then the margin.
    pub radii: [i64; 4],
    pub cap: Option<usize>,
    ranges: BTreeMap<u32, i64>,
    events: Vec<Value>,
}

fn point(x: Meters, y: Meters, z: Meters) -> Point {
    [x.bits(), y.bits(), z.bits()]
}

impl Twin {
    /// Gives each event as `[name, to, subject]`.
    pub fn tick(&mut self, commands: &[Command]) -> Vec<Value> {
        self.update();
        for command in commands {
            match self.apply(command) {
                None => self.events.push(json!(["rejected", null, null])),
                Some(())
                    if matches!(command, Command::Move { .. } | Command::MoveVehicle { .. }) => {}
                Some(()) => self.update(),
            }
        }
        for thing in self.things.iter_mut().flat_map(BTreeMap::values_mut) {
            thing.at = thing.goal.take().unwrap_or(thing.at);
        }
        self.update();
        std::mem::take(&mut self.events)
    }

    fn spawned(&mut self, id: u32) -> Option<&mut Thing> {
        self.things[0].get_mut(&id).filter(|player| player.spawned)
    }

    fn living(&mut self, id: u32) -> Option<&mut Thing> {
        self.spawned(id).filter(|player| !player.dead)
    }

    fn onlookers(&self, subject: u32) -> BTreeSet<u32> {
        self.things[0]
            .iter()
            .filter(|(_, player)| player.shown[0].contains(&subject))
            .map(|(&id, _)| id)
            .collect()
    }

    fn create(&mut self, layer: usize, id: u32, at: Point, scope: Scope) -> Option<()> {
        let is_free = !self.things[layer].contains_key(&id);
        is_free
            .then(|| drop(self.things[layer].insert(id, Thing { at, scope, ..Thing::default() })))
    }

    /// `None` is a rejection.
    fn apply(&mut self, command: &Command) -> Option<()> {
        let rescope = |old: Scope, world: Option<u32>, interior: Option<u32>| {
            (world.unwrap_or(old.0), interior.unwrap_or(old.1))
        };
        match *command {
            Command::Join { player } => {
                self.create(0, player.0, [0; 3], (0, 0))?;
                self.events.push(json!(["server_hello", [player], null]));
            }
            Command::Leave { player } => {
                self.things[0].get_mut(&player.0)?.spawned = false;
                self.things[0]
                    .values_mut()
                    .for_each(|other| other.target = other.target.filter(|&id| id != player.0));
                self.update();
                self.things[0].remove(&player.0);
                self.events.push(json!(["player_leave", "all", player]));
            }
            Command::Spawn { player, x, y, z, interior } => {
                let before = self.onlookers(player.0);
                let it = self.things[0].get_mut(&player.0)?;
                let (was_spawned, scope, shown, radius) =
                    (it.spawned, (it.scope.0, interior), it.shown.clone(), it.radius);
                let at = point(x, y, z);
                *it = Thing { at, scope, spawned: true, shown, radius, ..Thing::default() };
                self.update();
                self.events.extend(
                    was_spawned
                        .then(|| json!(["respawn", &before & &self.onlookers(player.0), player])),
                );
            }
            Command::Move { player, x, y, z } => {
                self.living(player.0).filter(|it| it.seat.is_none())?.goal = Some(point(x, y, z))
            }
            Command::Teleport { player, x, y, z, world, interior } => {
                let it = self.spawned(player.0)?;
                (it.at, it.goal, it.seat, it.scope) =
                    (point(x, y, z), None, None, rescope(it.scope, world, interior));
            }
            Command::SetScope { player, world, interior } => {
                let it = self.things[0].get_mut(&player.0)?;
                let scope = rescope(it.scope, world, interior);
                (it.seat, it.scope) = (it.seat.filter(|_| scope == it.scope), scope);
            }
            Command::Seat { player, vehicle, seat } => {
                let (scope, seat) =
                    (self.things[1].get(&vehicle.0)?.scope, Some((vehicle.0, seat)));
                let is_free =
                    self.things[0].iter().all(|(&id, other)| id == player.0 || other.seat != seat);
                let it = self.living(player.0).filter(|it| it.scope == scope && is_free)?;
                (it.seat, it.goal) = (seat, None);
            }
            Command::Unseat { player } => drop(self.spawned(player.0)?.seat.take()?),
            Command::Spectate { player, target } => {
                if let Some(target) = target {
                    self.spawned(target.0).filter(|_| target != player)?;
                }
                self.spawned(player.0)?.target = target.map(u32::from);
            }
            Command::Melee { player, victim, .. } => {
                let scope = self.living(player.0)?.scope;
                let it =
                    self.living(victim.0).filter(|it| it.scope == scope && victim != player)?;
                (it.dead, it.seat, it.goal) = (true, None, None);
                self.events.extend([
                    json!(["damage", null, null]),
                    json!(["death", self.onlookers(victim.0), victim]),
                ]);
            }
            Command::SetNametag { player, .. } => {
                self.things[0].get(&player.0)?;
                self.events.push(json!(["nametag", self.onlookers(player.0), player]));
            }
            Command::CreateVehicle { vehicle, x, y, z, world, interior } => {
                self.create(1, vehicle.0, point(x, y, z), (world, interior))?
            }
            Command::CreatePickup { pickup, x, y, z, world, interior } => {
                self.create(2, pickup.0, point(x, y, z), (world, interior))?
            }
            Command::MoveVehicle { vehicle, x, y, z } => {
                self.things[1].get_mut(&vehicle.0)?.goal = Some(point(x, y, z))
            }
            Command::SetVehicleScope { vehicle, world, interior } => {
                let it = self.things[1].get_mut(&vehicle.0)?;
                it.scope = rescope(it.scope, world, interior);
            }
            Command::TeleportVehicle { vehicle, x, y, z, world, interior } => {
                let it = self.things[1].get_mut(&vehicle.0)?;
                (it.at, it.goal, it.scope) =
                    (point(x, y, z), None, rescope(it.scope, world, interior));
            }
            Command::DestroyVehicle { vehicle } => drop(self.things[1].remove(&vehicle.0)?),
            Command::RemovePickup { pickup } => drop(self.things[2].remove(&pickup.0)?),
            Command::SetWeaponRange { weapon, range } => {
                self.ranges.extend([(weapon.0, range.bits())])
            }
            Command::SetRadius { player, vehicle, pickup, radius } => {
                let ids = [player.map(u32::from), vehicle.map(u32::from), pickup.map(u32::from)];
                let (layer, id) = (0..).zip(ids).find_map(|(layer, id)| Some((layer, id?)))?;
                self.things[layer].get_mut(&id)?.radius = radius.map(Meters::bits);
            }
            Command::SetWorlds { pickup, ref worlds } => {
                self.things[2].get_mut(&pickup.0)?.worlds = Some(worlds.clone());
            }
            ref other => unreachable!("{other:?} is not played against the twin"),
        }
        Some(())
    }

    fn update(&mut self) {
        let [players, vehicles, _] = &mut self.things;
        for player in players.values_mut() {
            player.seat = player.seat.filter(|(id, _)| vehicles.contains_key(id));
            if let Some((id, _)) = player.seat {
                (player.at, player.scope) = (vehicles[&id].at, vehicles[&id].scope);
            }
        }
        let all: Vec<_> =
            self.things[0].iter().map(|(&id, player)| (id, self.sets_of(id, player))).collect();
        for (id, new) in all {
            let old =
                std::mem::replace(&mut self.things[0].get_mut(&id).unwrap().shown, new.clone());
            let names = ["player", "vehicle", "pickup"];
            for (way, layer, from, less) in [0, 1, 2]
                .map(|l| ("out", l, &old, &new))
                .into_iter()
                .chain([2, 1, 0].map(|l| ("in", l, &new, &old)))
            {
                let changed = from[layer].difference(&less[layer]);
                self.events.extend(changed.map(|subject| {
                    json!([format!("{}_stream_{way}", names[layer]), [id], subject])
                }));
            }
        }
    }

    fn sets_of(&self, id: u32, viewer: &Thing) -> [BTreeSet<u32>; 3] {
        if !viewer.spawned {
            return Default::default();
        }
        let eye = viewer.target.map_or(viewer, |target| &self.things[0][&target]);
        let player_radius = self.ranges.values().fold(self.radii[0], |a, &b| a.max(b));
        let apart =
            |thing: &Thing| (0..3).map(|axis| (thing.at[axis] - eye.at[axis]).pow(2)).sum::<i64>();
        let near = |layer: usize, id: &u32, thing: &Thing| {
            let radius =
                thing.radius.unwrap_or(if layer == 0 { player_radius } else { self.radii[layer] });
            let limit = radius + if viewer.shown[layer].contains(id) { self.radii[3] } else { 0 };
            let is_in_world = match &thing.worlds {
                None => thing.scope.0 == viewer.scope.0,
                Some(Worlds::All) => true,
                Some(Worlds::Listed(worlds)) => worlds.contains(&viewer.scope.0),
            };
            is_in_world && thing.scope.1 == viewer.scope.1 && apart(thing) <= limit * limit
        };
        let is_ridden = |id: u32| [viewer.seat, eye.seat].iter().flatten().any(|seat| seat.0 == id);
        let set = |layer: usize, shows: &dyn Fn(&u32, &Thing) -> bool| -> BTreeSet<u32> {
            self.things[layer]
                .iter()
                .filter(|(id, thing)| shows(id, thing))
                .map(|(&id, _)| id)
                .collect()
        };
        let vehicles = set(1, &|id, it| near(1, id, it) || is_ridden(*id));
        let players = set(0, &|other, it| match it.seat {
            _ if *other == id || !it.spawned => false,
            _ if viewer.target == Some(*other) => true,
            Some((vehicle, _)) => vehicles.contains(&vehicle),
            None => near(0, other, it),
        });
        let mut players = Vec::from_iter(players);
        players.sort_by_key(|other| {
            let (it, is_hidden) = (&self.things[0][other], !viewer.shown[0].contains(other));
            let claim = match it.seat {
                _ if viewer.target == Some(*other) => (0, 0),
                Some((vehicle, _)) if is_ridden(vehicle) => (1, 0),
                _ => (2, apart(it) * if is_hidden { 25 } else { 16 }),
            };
            (claim, is_hidden)
        });
        let players = players.into_iter().take(self.cap.unwrap_or(usize::MAX)).collect();
        [players, vehicles, set(2, &|id, it| near(2, id, it))]
    }
}
