//! What the game stores beside its world, and how it reads what earlier versions stored.

use daystep::replay::{Digest, MessagePack, StateError};
use daystep::sim::Name;
use serde::{Deserialize, Serialize};

/// The config under `rts`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What each side starts with.
    pub gold: u32,
    /// What a unit costs.
    pub price: u32,
    /// What each unit earns at dawn.
    pub income: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { gold: 100, price: 40, income: 10 }
    }
}

/// The view under `rts`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// Sides 0 and 1 of the world.
    pub sides: [Side; 2],
    /// How many ids have been given out to trained units.
    pub trained: u32,
}

/// One of the two players' sides.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    /// What it has left to spend.
    pub gold: u32,
    /// The player who has claimed it.
    pub commander: Option<Name>,
}

/// Format 1 had no commanders, and kept the gold in a list.
#[derive(Deserialize)]
struct StateV1 {
    gold: [u32; 2],
    trained: u32,
}

pub fn restore(format: u32, bytes: &[u8]) -> Result<(Settings, State), StateError> {
    if format == 1 {
        let (settings, old): (Settings, StateV1) = MessagePack::unpack(bytes)?;
        let sides = old.gold.map(|gold| Side { gold, commander: None });
        return Ok((settings, State { sides, trained: old.trained }));
    }
    MessagePack::unpack(bytes)
}

/// Commanders count only once there is one, so that recordings of format 1 keep their hashes.
pub fn digest(settings: &Settings, state: &State) -> Digest {
    let since_v1 = (settings, state.sides.each_ref().map(|side| side.gold), state.trained);
    match state.sides.each_ref().map(|side| &side.commander) {
        [None, None] => MessagePack::digest(&since_v1),
        commanders => MessagePack::digest(&(since_v1, commanders)),
    }
}
