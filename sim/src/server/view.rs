//! The server's part of the view.

use serde_json::Value;

use super::Server;
use super::roster::{Roster, Slot, Thing};
use super::rule::{Layer, Radii};
use super::scene::Player;
use crate::Meters;
use crate::hash::Hashed;
use crate::view::Field::Leaf;
use crate::view::{Path, Read};

type Viewed<'a> = (&'a Server, Slot, &'a Thing<Player>);

impl Server {
    pub fn player_radius(&self) -> Meters {
        self.streaming.radii().limit(Layer::Players, false).into()
    }

    pub fn view_radii(&self, path: Path<'_>) -> Read {
        path.record::<&Radii>(
            Some(self.streaming.radii()),
            &[
                (
                    "player",
                    Leaf(|radii| Meters::from(radii.limit(Layer::Players, false)).to_json()),
                ),
                (
                    "vehicle",
                    Leaf(|radii| Meters::from(radii.limit(Layer::Vehicles, false)).to_json()),
                ),
                (
                    "pickup",
                    Leaf(|radii| Meters::from(radii.limit(Layer::Pickups, false)).to_json()),
                ),
                ("margin", Leaf(|radii| Meters::from(radii.margin).to_json())),
            ],
        )
    }

    pub fn view_players(&self, path: Path<'_>) -> Read {
        let players = &self.scene.players;
        let find = |id| players.find(id).map(|slot| (self, slot, &players[slot]));
        path.numbered::<Viewed<'_>>(
            players.iter().map(|(_, player)| player.id),
            find,
            &[
                ("x", Leaf(|(_, _, player)| player.spawned.then(|| coordinate(player, 0)).into())),
                ("y", Leaf(|(_, _, player)| player.spawned.then(|| coordinate(player, 1)).into())),
                ("z", Leaf(|(_, _, player)| player.spawned.then(|| coordinate(player, 2)).into())),
                ("world", Leaf(|(_, _, player)| player.scope.world.into())),
                ("interior", Leaf(|(_, _, player)| player.scope.interior.into())),
                ("health", Leaf(|(_, _, player)| player.health.into())),
                ("dead", Leaf(|(_, _, player)| player.is_dead().into())),
                ("generation", Leaf(|(_, _, player)| player.generation.into())),
                ("listed", Leaf(|(_, _, player)| player.listed.into())),
                ("nametag", Leaf(|(_, _, player)| Value::from(&*player.nametag))),
                ("vehicle", Leaf(|(_, _, player)| player.seat.map(|seat| seat.vehicle.0).into())),
                ("spectating", Leaf(|(_, _, player)| player.spectating.map(u32::from).into())),
                ("shown", Leaf(|(server, slot, _)| server.shown_ids(Layer::Players, slot).into())),
                (
                    "shown_vehicles",
                    Leaf(|(server, slot, _)| server.shown_ids(Layer::Vehicles, slot).into()),
                ),
                (
                    "shown_pickups",
                    Leaf(|(server, slot, _)| server.shown_ids(Layer::Pickups, slot).into()),
                ),
            ],
        )
    }

    pub fn view_vehicles(&self, path: Path<'_>) -> Read {
        view_things(&self.scene.vehicles, path)
    }

    pub fn view_pickups(&self, path: Path<'_>) -> Read {
        view_things(&self.scene.pickups, path)
    }
}

fn view_things<T: Hashed>(roster: &Roster<T>, path: Path<'_>) -> Read {
    path.numbered::<&Thing<T>>(
        roster.iter().map(|(_, thing)| thing.id),
        |id| roster.by_id(id),
        &[
            ("x", Leaf(|thing| coordinate(thing, 0))),
            ("y", Leaf(|thing| coordinate(thing, 1))),
            ("z", Leaf(|thing| coordinate(thing, 2))),
            ("world", Leaf(|thing| thing.scope.world.into())),
            ("interior", Leaf(|thing| thing.scope.interior.into())),
        ],
    )
}

fn coordinate<T>(thing: &Thing<T>, axis: usize) -> Value {
    Meters::from(thing.position.0[axis]).to_json()
}
