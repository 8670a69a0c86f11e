//! The stored state: all that the next tick needs, and no cache. Restoring checks every invariant,
//! so a world that loads is one that cannot make a tick panic.

mod migrate;

use serde::{Deserialize, Serialize};

use crate::World;
use crate::config::LONGEST_FRAME_MS;
use crate::invariant::{Invalid, MAX_COUNT, ensure};
use crate::systems::{Stored, Systems};

/// The version of [`State`]'s shape. A change to what is stored raises it, but a new command does not.
pub const FORMAT: u32 = 5;

/// A world as it is stored, for any self-describing serde format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct State(Stored);

impl World {
    /// All that the next tick needs.
    pub fn state(&self) -> State {
        State(self.systems.store(self.tick, self.time_ms, self.config.clone()))
    }

    /// Checks a state's invariants, and rebuilds the caches around it.
    pub fn restore(state: State) -> Result<Self, Invalid> {
        let Stored { tick, time_ms, ref config, .. } = state.0;
        config.validate().map_err(Invalid::state)?;
        ensure(tick <= MAX_COUNT, "the tick is out of range")?;
        let times_ms = tick..=tick * LONGEST_FRAME_MS.unsigned_abs();
        ensure(times_ms.contains(&time_ms), "the time does not fit the tick")?;
        let (systems, config) = Systems::restore(state.0)?;
        Ok(Self::assemble(config, tick, time_ms, systems))
    }
}
