//! A FILE being played for a command. If this build plays a recording otherwise than it was
//! recorded, the user is told at once, and the command fails.

use std::path::Path;

use anyhow::{Context, Result};
use daystep_replay::playback::{Playback, Step};
use daystep_replay::script::When;
use daystep_replay::{Simulation, Tick};
use daystep_sim::World;
use serde_json::Value;

use crate::play::{Clients, LinkFlag};
use crate::terminal::{self, Progress};
use crate::{Outcome, input};

/// A script is sought this far at a time, so that a progress bar can follow.
const STRIDE: Tick = 256;

pub struct Run {
    pub name: String,
    pub playback: Playback<World>,
    clients: Clients,
    has_warned: bool,
}

impl Run {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, input::open(path)?.into_playback(path)?))
    }

    pub fn new(path: &Path, playback: Playback<World>) -> Self {
        Self { name: input::name(path), playback, clients: Clients::default(), has_warned: false }
    }

    /// Attaches any clients. They hear every tick, so from now on it can be sought only forward.
    pub fn linked(self, link: LinkFlag) -> Self {
        Self { clients: link.attach(self.world()), ..self }
    }

    /// Reads a path of the view, with any clients in it.
    pub fn view(&self, path: &str) -> Result<Value> {
        self.clients.read(self.world(), path)
    }

    pub fn world(&self) -> &World {
        self.playback.world()
    }

    /// The tick that `when` names, or the last. It is one that the run has.
    pub fn tick_or_end(&mut self, when: Option<When>) -> Result<Tick> {
        let timeline = self.world().timeline();
        let tick = when.map_or(self.playback.last_tick(), |when| when.resolve(timeline));
        self.playback.reach(tick).with_context(|| self.name.clone())?;
        Ok(tick)
    }

    pub fn seek(&mut self, tick: Tick) -> Result<()> {
        while self.clients.are_attached()
            && self.playback.tick() < tick
            && let Some(step) = self.playback.step().with_context(|| self.name.clone())?
        {
            self.clients.carry(step.world, step.events);
        }
        self.playback.seek(tick).with_context(|| self.name.clone())?;
        self.warn_of_divergence();
        Ok(())
    }

    /// Seeks a tick that may be far off.
    pub fn seek_with_progress(&mut self, tick: Tick) -> Result<()> {
        if self.playback.recording().is_none() || self.clients.are_attached() {
            let progress = Progress::new("ticks", tick.saturating_sub(self.playback.tick()));
            while self.playback.tick().saturating_add(STRIDE) < tick {
                self.seek(self.playback.tick() + STRIDE)?;
                progress.advance(STRIDE);
            }
        }
        self.seek(tick)
    }

    /// Plays the next tick. The caller follows it with [`Self::warn_of_divergence`].
    pub fn step(&mut self) -> Result<Option<Step<'_, World>>> {
        self.playback.step().with_context(|| self.name.clone())
    }

    pub fn has_news(&self) -> bool {
        !self.has_warned && self.playback.divergence().is_some()
    }

    pub fn warn_of_divergence(&mut self) {
        if let Some(divergence) = self.playback.divergence().filter(|_| !self.has_warned) {
            terminal::warn(format_args!(
                "{} {divergence}\nFrom that tick on, this may be what this build plays, and not what \
                 happened. `daystep verify` shows the fields.",
                self.name
            ));
            self.has_warned = true;
        }
    }

    pub fn outcome(mut self) -> Outcome {
        self.warn_of_divergence();
        if self.has_warned { Outcome::Failed } else { Outcome::Passed }
    }
}
