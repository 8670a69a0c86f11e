//! The stored state: all that the next tick needs, and no cache. Restoring checks every invariant,
//! so a world that loads is one that cannot make a tick panic.

mod migrate;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::{Deserialize, Serialize};

use crate::config::LONGEST_FRAME_MS;
use crate::day::{Day, Triggers};
use crate::light::Lighting;
use crate::server::{Clock, Server, StoredServer};
use crate::then::Queue;
use crate::timer::Timers;
use crate::units::Units;
use crate::world::Systems;
use crate::{Config, World};

/// The version of [`State`]'s shape. Any change to what is stored raises it.
pub const FORMAT: u32 = 4;

/// The highest stored counter. It leaves ticks and times far from overflowing.
pub(crate) const MAX_COUNT: u64 = 1 << 48;

/// A world as it is stored, for any self-describing serde format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct State(Sections<StoredServer>);

/// Older formats differ in the type of `server`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sections<S> {
    tick: u64,
    time_ms: u64,
    config: Config,
    day: Day,
    triggers: Triggers,
    timers: Timers,
    then: Queue,
    light: Lighting,
    clock: Clock,
    server: S,
    /// Absent before format 3.
    #[serde(default)]
    units: Units,
}

impl World {
    /// All that the next tick needs.
    pub fn state(&self) -> State {
        let Systems { day, triggers, timers, then, light, units, clock, server } = &self.systems;
        State(Sections {
            tick: self.tick,
            time_ms: self.time_ms,
            config: self.config.clone(),
            day: day.clone(),
            triggers: triggers.clone(),
            timers: timers.clone(),
            then: then.clone(),
            light: light.clone(),
            clock: clock.clone(),
            server: server.store(),
            units: units.clone(),
        })
    }

    /// Checks a state's invariants, and rebuilds the caches around it.
    pub fn restore(state: State) -> Result<Self, InvalidState> {
        let Sections {
            tick,
            time_ms,
            config,
            day,
            triggers,
            mut timers,
            then,
            light,
            clock,
            server,
            mut units,
        } = state.0;
        config.validate().map_err(|error| InvalidState(error.to_string()))?;
        ensure(tick <= MAX_COUNT, "the tick is out of range")?;
        let times_ms = tick..=tick * LONGEST_FRAME_MS.unsigned_abs();
        ensure(times_ms.contains(&time_ms), "the time does not fit the tick")?;
        day.check(&config)?;
        triggers.check()?;
        timers.restore(time_ms)?;
        then.check()?;
        units.restore(&config, time_ms)?;
        clock.check(time_ms)?;
        let server = Server::restore(server, &config, time_ms)?;
        Ok(Self::assemble(
            config,
            tick,
            time_ms,
            Systems { day, triggers, timers, then, light, units, clock, server },
        ))
    }
}

/// A state that no run could have reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidState(String);

impl fmt::Display for InvalidState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the state is impossible: {}", self.0)
    }
}

impl core::error::Error for InvalidState {}

pub(crate) fn ensure(invariant: bool, broken: &str) -> Result<(), InvalidState> {
    if invariant { Ok(()) } else { Err(InvalidState(broken.into())) }
}

pub(crate) fn exists<T>(value: Option<T>, broken: &str) -> Result<T, InvalidState> {
    value.ok_or_else(|| InvalidState(broken.into()))
}

/// Whether a counter that now stands at `latest` could have handed these out.
pub(crate) fn are_distinct_counts(counts: impl Iterator<Item = u64>, latest: u64) -> bool {
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable();
    counts.is_sorted_by(|a, b| a < b) && counts.iter().all(|count| (1..=latest).contains(count))
}
