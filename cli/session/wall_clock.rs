//! Brings the real time into a world as commands, so that the session replays without it.

use std::time::{Duration, SystemTime};

use daystep_sim::{Command, World};

/// The server's clock runs on by itself between corrections, and shows only minutes.
const EVERY: Duration = Duration::from_secs(1);

pub fn unix_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

#[derive(Default)]
pub struct WallClock {
    next: Duration,
}

impl WallClock {
    /// The correction that is due, if the world's clock is in realtime mode.
    pub fn correction(&mut self, now: Duration, world: &World) -> Option<Command> {
        if now < self.next || world.view("clock.mode").ok()? != "realtime" {
            return None;
        }
        self.next = now + EVERY;
        Some(Command::WallClock { unix_ms: unix_ms() })
    }
}
