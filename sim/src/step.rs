//! The tick being played, as each system gets it.

use alloc::vec::Vec;

use crate::{Config, Event};

/// All of a tick happens at one moment.
pub(crate) struct Step<'a> {
    pub config: &'a Config,
    pub tick: u64,
    pub time_ms: u64,
    pub events: Vec<Event>,
}

impl Step<'_> {
    /// The time of the tick before. What sets out in this tick has been on its way since then.
    pub fn previous_ms(&self) -> u64 {
        self.time_ms - self.config.frame()
    }
}
