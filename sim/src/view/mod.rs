//! The view: the state as people read it. Reading changes nothing, and costs only the path read.

mod path;

use serde::Serialize;
use serde_json::Value;

use Field::{Leaf, Tree};
pub use path::PathError;
pub(crate) use path::{Field, Path, Read};

use crate::World;
use crate::day::hud;

impl World {
    /// Reads one dotted path, such as `day.time` or `players.3.shown`, or with `""` the whole tree.
    ///
    /// What does not exist yet is `null`; what can never exist is an error. `state` is the stored
    /// tree, which may change between formats, and is left out of the whole.
    pub fn view(&self, path: &str) -> Result<Value, PathError> {
        let path = Path::new(path);
        let fields: &[(_, Field<&Self>)] = &[
            ("tick", Leaf(|world| world.tick.into())),
            ("time_ms", Leaf(|world| world.time_ms.into())),
            ("hash", Leaf(|world| blake3::Hash::from(world.hash()).to_hex().as_str().into())),
            ("day", Tree(|world, path| world.systems.day.view(&world.config, path))),
            ("hud", Tree(|world, path| hud::view(&world.systems.day, &world.config, path))),
            (
                "light",
                Tree(|world, path| {
                    world.systems.light.view(
                        world.systems.day.phase(&world.config),
                        &world.config,
                        path,
                    )
                }),
            ),
            ("triggers", Tree(|world, path| world.systems.triggers.view(path))),
            ("timers", Tree(|world, path| world.systems.timers.view(path))),
            ("units", Tree(crate::units::view::units)),
            ("sides", Tree(crate::units::view::sides)),
            ("clock", Tree(|world, path| world.systems.clock.view(world.time_ms, path))),
            ("weather", Leaf(|world| world.systems.clock.weather().into())),
            ("player_radius", Leaf(|world| world.systems.server.player_radius().to_json())),
            ("radii", Tree(|world, path| world.systems.server.view_radii(path))),
            ("players", Tree(|world, path| world.systems.server.view_players(path))),
            ("vehicles", Tree(|world, path| world.systems.server.view_vehicles(path))),
            ("pickups", Tree(|world, path| world.systems.server.view_pickups(path))),
            ("state", Tree(Self::view_state)),
        ];
        path.record(Some(self), if path.is_end() { &fields[..fields.len() - 1] } else { fields })
    }

    fn view_state(&self, path: Path<'_>) -> Read {
        path.record::<&Self>(
            Some(self),
            &[
                ("tick", Leaf(|world| world.tick.into())),
                ("time_ms", Leaf(|world| world.time_ms.into())),
                ("config", Tree(|world, path| path.walk(&world.config))),
                ("day", Tree(|world, path| path.walk(&world.systems.day))),
                ("triggers", Tree(|world, path| path.walk(&world.systems.triggers))),
                ("timers", Tree(|world, path| path.walk(&world.systems.timers))),
                ("then", Tree(|world, path| path.walk(&world.systems.then))),
                ("light", Tree(|world, path| path.walk(&world.systems.light))),
                ("clock", Tree(|world, path| path.walk(&world.systems.clock))),
                ("server", Tree(|world, path| path.walk(world.systems.server.store()))),
                ("units", Tree(|world, path| path.walk(&world.systems.units))),
            ],
        )
    }
}

pub(crate) fn json(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("the keys of stored maps are names or numbers")
}
