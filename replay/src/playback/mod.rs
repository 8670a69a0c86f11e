//! One type for any run: a recording, a script or a save, stepped or sought to any tick.
//!
//! Every tick of a recording is checked as it is played, so a playback never shows a past that did
//! not happen without saying so.

mod checkpoints;

use std::sync::Arc;

use checkpoints::Checkpoints;

use crate::recording::chunk::{self, Check, Marks};
use crate::recording::reel::Reel;
use crate::recording::{Divergence, Recording};
use crate::{Schedule, Simulation, Tick, file};

/// Why a run cannot be played to a tick.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The recording cannot be read.
    #[error(transparent)]
    File(#[from] file::Error),
    /// This build plays the recording otherwise. The world is as this build left it.
    #[error("{0}")]
    Diverged(Box<Divergence>),
    /// The tick comes before the run.
    #[error("it starts at tick {first}, so it has no tick {tick}")]
    BeforeStart {
        /// The tick that was asked for.
        tick: Tick,
        /// The run's first.
        first: Tick,
    },
    /// The tick comes after the recording.
    #[error("it ends at tick {last}, so it has no tick {tick}")]
    PastEnd {
        /// The tick that was asked for.
        tick: Tick,
        /// The recording's last.
        last: Tick,
    },
}

/// A tick that has just been played.
#[non_exhaustive]
pub struct Step<'a, S: Simulation> {
    /// The state after it.
    pub world: &'a S,
    /// What went in.
    pub commands: &'a [S::Command],
    /// What came out.
    pub events: &'a [S::Event],
}

/// A run, standing at one of its ticks.
pub struct Playback<S: Simulation> {
    world: S,
    source: Source<S>,
    events: Vec<S::Event>,
    first_tick: Tick,
    last_tick: Tick,
}

enum Source<S: Simulation> {
    Recorded(Box<Reel<S>>),
    Scripted(Arc<Schedule<S::Command>>, Checkpoints),
}

impl<S: Simulation> Playback<S> {
    /// Stands at the start of a recording. A tick that differs from it is an [`Error::Diverged`].
    pub fn recorded(recording: Recording) -> Result<Self, Error> {
        Self::of_recording(recording, false)
    }

    /// Stands at the start of a recording, and plays on through ticks that differ from it, taking up
    /// the recorded state again at each keyframe.
    ///
    /// The caller must then tell its user of any [`divergence`](Self::divergence).
    pub fn tolerant(recording: Recording) -> Result<Self, Error> {
        Self::of_recording(recording, true)
    }

    /// Stands at `world`, and plays `schedule` from there to `last_tick`. A save is such a run with
    /// no commands.
    pub fn scripted(world: S, schedule: Schedule<S::Command>, last_tick: Tick) -> Self {
        let first_tick = world.timeline().tick;
        let source = Source::Scripted(Arc::new(schedule), Checkpoints::new(&world));
        Self { world, source, events: Vec::new(), first_tick, last_tick: last_tick.max(first_tick) }
    }

    fn of_recording(recording: Recording, tolerant: bool) -> Result<Self, Error> {
        let (first_tick, last_tick) = (recording.first_tick(), recording.last_tick());
        let (mut reel, world) = Reel::start(recording)?;
        reel.tolerant = tolerant;
        reel.check_keyframe(&world)?;
        let source = Source::Recorded(Box::new(reel));
        Ok(Self { world, source, events: Vec::new(), first_tick, last_tick })
    }

    /// Another playback of the same run, at its start, which another thread may play.
    pub fn reopen(&self) -> Result<Self, Error> {
        match &self.source {
            Source::Recorded(reel) => Self::of_recording(reel.recording.clone(), reel.tolerant),
            Source::Scripted(schedule, checkpoints) => Ok(Self {
                world: checkpoints.load_before(self.first_tick)?,
                source: Source::Scripted(schedule.clone(), checkpoints.clone()),
                events: Vec::new(),
                ..*self
            }),
        }
    }

    /// The state at the current tick.
    pub fn world(&self) -> &S {
        &self.world
    }

    /// Ends the playback, and keeps its state.
    pub fn into_world(self) -> S {
        self.world
    }

    /// The current tick.
    pub fn tick(&self) -> Tick {
        self.world.timeline().tick
    }

    /// The tick of the starting state.
    pub fn first_tick(&self) -> Tick {
        self.first_tick
    }

    /// The tick after which [`step`](Self::step) stops.
    pub fn last_tick(&self) -> Tick {
        self.last_tick
    }

    /// The recording, if the run is one.
    pub fn recording(&self) -> Option<&Recording> {
        self.reel().map(|reel| &reel.recording)
    }

    /// The ticks that cost no play to seek. A scripted run gains them as it is played.
    pub fn keyframes(&self) -> Vec<Tick> {
        match &self.source {
            Source::Recorded(reel) => reel.recording.keyframes().collect(),
            Source::Scripted(_, checkpoints) => checkpoints.ticks().collect(),
        }
    }

    /// The earliest divergence among the ticks that have been played.
    pub fn divergence(&self) -> Option<&Divergence> {
        self.reel()?.divergence.as_ref()
    }

    /// Whether the current state is known to be the one that the run really had.
    pub fn is_faithful(&self) -> bool {
        self.reel().is_none_or(|reel| reel.state_agrees)
    }

    /// The events of the tick that [`step`](Self::step) has just played, even if it diverged.
    pub fn events(&self) -> &[S::Event] {
        &self.events
    }

    /// Makes sure that the run has `tick`. A scripted run is lengthened with idle ticks if need be.
    pub fn reach(&mut self, tick: Tick) -> Result<(), Error> {
        if tick < self.first_tick {
            return Err(Error::BeforeStart { tick, first: self.first_tick });
        }
        if tick > self.last_tick && self.reel().is_some() {
            return Err(Error::PastEnd { tick, last: self.last_tick });
        }
        self.last_tick = self.last_tick.max(tick);
        Ok(())
    }

    /// Plays the next tick, or gives `None` at the end.
    pub fn step(&mut self) -> Result<Option<Step<'_, S>>, Error> {
        let tick = self.tick();
        if tick >= self.last_tick {
            return Ok(None);
        }
        match &mut self.source {
            Source::Recorded(reel) => {
                // Only a file that shrank since it was opened ends sooner than it said.
                if !reel.advance()? {
                    return Err(Error::PastEnd { tick: self.last_tick, last: tick });
                }
                self.events = self.world.tick(&reel.commands);
                reel.check_tick(&mut self.world, &self.events)?;
            }
            Source::Scripted(schedule, checkpoints) => {
                self.events = self.world.tick(schedule.at(tick + 1));
                checkpoints.offer(&self.world);
            }
        }
        Ok(Some(Step { world: &self.world, commands: self.commands(), events: &self.events }))
    }

    /// Goes forward or back to the state after `tick`, by way of the nearest keyframe.
    ///
    /// For a tick's commands and events, seek the one before it and step.
    pub fn seek(&mut self, tick: Tick) -> Result<(), Error> {
        self.reach(tick)?;
        let now = self.tick();
        match &mut self.source {
            Source::Recorded(reel) => reel.wind_towards(tick, &mut self.world)?,
            Source::Scripted(_, checkpoints) => {
                if !(checkpoints.tick_before(tick)..=tick).contains(&now) {
                    self.world = checkpoints.load_before(tick)?;
                }
            }
        }
        while self.tick() < tick {
            self.step()?;
        }
        self.events.clear();
        Ok(())
    }

    fn reel(&self) -> Option<&Reel<S>> {
        match &self.source {
            Source::Recorded(reel) => Some(reel),
            Source::Scripted(..) => None,
        }
    }
}

/// What the run says of the tick that has just been stepped, which for a recording is what it stored.
impl<S: Simulation> Playback<S> {
    pub(crate) fn commands(&self) -> &[S::Command] {
        match &self.source {
            Source::Recorded(reel) => &reel.commands,
            Source::Scripted(schedule, _) => schedule.at(self.tick()),
        }
    }

    pub(crate) fn check(&self) -> Check {
        match self.reel().and_then(Reel::chunk) {
            Some(chunk) => chunk.check(),
            None => chunk::check_of(&self.world.hash(), &S::digest_events(&self.events)),
        }
    }

    pub(crate) fn marks(&self) -> Marks<'_> {
        match self.reel().and_then(|reel| Some(reel.chunk()?.marks(reel.recording.header()))) {
            Some(marks) => marks,
            None => chunk::marks_of(&self.world, &self.events).collect(),
        }
    }

    pub(crate) fn played_as_recorded(&self) -> bool {
        self.reel().is_none_or(|reel| reel.tick_agrees)
    }
}
