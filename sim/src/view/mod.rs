//! The view: the state as people read it. Reading changes nothing, and costs only the path read.

mod path;
mod shape;

use serde::Serialize;
use serde_json::Value;

use Field::{Leaf, Tree};
pub use path::PathError;
pub(crate) use path::{Field, Fields, Path, Read};

use crate::systems::Systems;
use crate::{Event, World};

impl World {
    /// Reads one dotted path, such as `day.time` or `players.3.shown`, or with `""` the whole tree.
    ///
    /// What does not exist yet is `null`; what can never exist is an error. `state` is the stored
    /// tree, which may change between formats, and is left out of the whole.
    pub fn view(&self, path: &str) -> Result<Value, PathError> {
        self.follow(Path::new(path))
    }

    /// What a path of the [view](Self::view), or a field of an event, would read if `number` had been
    /// given for it. Quantities are rounded on their way in, so it may be another number.
    pub fn read_back(&self, path: &str, number: f64) -> f64 {
        let read = self.follow(Path::new(path).typed(number));
        let read = read.unwrap_or_else(|_| shape::read_back::<Event>(path, number));
        read.as_f64().unwrap_or(number)
    }

    fn follow(&self, path: Path<'_>) -> Read {
        let own: Fields<'_, &Self> = const {
            &[
                ("tick", Leaf(|world| world.tick.into())),
                ("time_ms", Leaf(|world| world.time_ms.into())),
                ("hash", Leaf(|world| blake3::Hash::from(world.hash()).to_hex().as_str().into())),
            ]
        };
        let stored: Fields<'_, &Self> = const { &[("state", Tree(Systems::view_stored))] };
        let tables =
            [own].into_iter().chain(Systems::views()).chain((!path.is_end()).then_some(stored));
        path.record_of(Some(self), tables.flatten())
    }
}

pub(crate) fn json(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("the keys of stored maps are names or numbers")
}
