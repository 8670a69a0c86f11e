//! The state at any tick, for the server. It keeps the states around the last one asked for, so
//! that stepping back, and asking "why?" behind a playback that has read ahead, cost no seek.

use std::collections::BTreeMap;

use anyhow::Result;
use daystep_replay::playback::Playback;
use daystep_replay::{Simulation, Tick};
use daystep_sim::World;

/// A seek keeps this many of the states that it passes last.
const TRAIL: Tick = 64;

/// Going forward by less than this is fast play and not a jump, and leaves no trail.
const JUMP: Tick = 512;

const MAX_STATES: usize = 256;

/// Fewer states are kept of a large world: about this much, counted by the size of a save.
const MAX_SAVED_BYTES: usize = 16 << 20;

pub struct Cursor {
    playback: Playback<World>,
    kept: BTreeMap<Tick, World>,
    room: usize,
    played: usize,
}

impl Cursor {
    pub fn new(playback: Playback<World>) -> Self {
        Self { playback, kept: BTreeMap::new(), room: MAX_STATES, played: 0 }
    }

    /// Goes on with another playback of the same run.
    pub fn replace(&mut self, playback: Playback<World>) {
        self.playback = playback;
    }

    pub fn world(&mut self, tick: Tick) -> Result<&World> {
        if !self.kept.contains_key(&tick) {
            let is_near = tick.checked_sub(self.playback.tick()).is_some_and(|gap| gap < JUMP);
            let trail = if is_near { 0 } else { TRAIL.min(self.room as Tick) };
            let start = tick.saturating_sub(trail).max(self.playback.first_tick());
            for passed in start.min(tick)..=tick {
                self.playback.seek(passed)?;
                self.keep();
            }
        }
        Ok(&self.kept[&tick])
    }

    /// Keeps the playback's state, in place of those farthest from it.
    fn keep(&mut self) {
        let (tick, world) = (self.playback.tick(), self.playback.world());
        if self.played % 16 == 1 {
            self.room = (MAX_SAVED_BYTES / world.save().len().max(1)).clamp(2, MAX_STATES);
        }
        self.played += 1;
        self.kept.insert(tick, world.clone());
        while self.kept.len() > self.room {
            let gap = |end: Option<&Tick>| end.map(|end| end.abs_diff(tick));
            if gap(self.kept.keys().next()) > gap(self.kept.keys().next_back()) {
                self.kept.pop_first();
            } else {
                self.kept.pop_last();
            }
        }
    }
}
