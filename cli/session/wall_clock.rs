//! Brings the real time into a world as commands, so that the session replays without it.

use std::time::{Duration, SystemTime};

use daystep_replay::Simulation;
use daystep_sim::{Command, World};
use serde_json::json;

/// The server's clock runs on by itself between corrections, and shows only minutes.
const EVERY: Duration = Duration::from_secs(1);

pub fn unix_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

#[derive(Default)]
pub struct WallClock {
    next: Duration,
}

impl WallClock {
    /// The correction that is due, if the world's clock is in realtime mode.
    pub fn correction(&mut self, now: Duration, world: &World) -> Option<Command> {
        if now < self.next || Simulation::view(world, "clock.mode").ok()? != "realtime" {
            return None;
        }
        self.next = now + EVERY;
        serde_json::from_value(json!({"wall_clock": {"unix_ms": unix_ms()}})).ok()
    }
}
