//! One FILE in the viewer. Frames, searches and the survey each play it on their own, so that none
//! waits for another.

use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use daystep_replay::playback::Playback;
use daystep_replay::script::Checker;
use daystep_replay::{Simulation, Tick};
use daystep_sim::World;

use super::cursor::Cursor;
use super::lock;
use super::survey::{Finding, Survey};
use crate::input::{self, Input};
use crate::invocation::Invocation;
use crate::{start, terminal};

/// A FILE whose span has yet to be settled.
pub struct Opened {
    pub playback: Playback<World>,
    name: String,
    checker: Option<Checker>,
}

impl Opened {
    pub fn new(path: &Path, call: &Invocation) -> Result<Self> {
        input::refuse_empty(path)?;
        let (playback, checker) = match input::open(path, call)? {
            Input::Script(script) => {
                let world: World = start::world(&script, call)?;
                let plan = script.plan(world.timeline());
                let checker = Checker::new(plan.checks, |path| Simulation::view(&world, path))?;
                (Playback::scripted(world, plan.schedule, plan.last_tick), Some(checker))
            }
            other => (start::playback(other, path, call)?, None),
        };
        Ok(Self { playback, name: input::name(path), checker })
    }

    /// The part of it that lies in a span. A script or a save plays on idle to the span's end.
    pub fn over(self, from: Tick, until: Tick) -> Result<Run> {
        let Self { mut playback, name, checker } = self;
        let recording = playback.recording();
        let cut = recording.filter(|recording| recording.is_cut()).map(|cut| cut.last_tick());
        let first = from.max(playback.first_tick());
        let last = recording.map_or(until, |recording| until.min(recording.last_tick()));
        ensure!(first <= last, "{name} has no tick from {from} until {until}");
        playback.reach(last)?;
        Ok(Run {
            cursor: Mutex::new(Cursor::new(playback.reopen().with_context(|| name.clone())?)),
            searcher: Mutex::new(playback),
            survey: Mutex::new(Survey::new(first, last)),
            checker: Mutex::new(checker),
            name,
            first,
            last,
            cut,
        })
    }
}

pub struct Run {
    pub name: String,
    pub first: Tick,
    pub last: Tick,
    /// The last whole tick of a recording that is cut short.
    pub cut: Option<Tick>,
    pub cursor: Mutex<Cursor>,
    pub searcher: Mutex<Playback<World>>,
    pub survey: Mutex<Survey>,
    /// A script's expectations, until the survey takes them.
    checker: Mutex<Option<Checker>>,
}

impl Run {
    /// Another playback, at the start of the file.
    pub fn playback(&self) -> Result<Playback<World>> {
        lock(&self.searcher).reopen().with_context(|| self.name.clone())
    }

    /// Plays the whole span once, and fills in the survey as it goes.
    pub fn take_survey(&self, progress: impl FnMut()) -> Result<()> {
        let played = self.play_through(progress).with_context(|| self.name.clone());
        let mut survey = lock(&self.survey);
        survey.done = true;
        survey.error = played.as_ref().err().map(|error| format!("{error:#}"));
        played
    }

    fn play_through(&self, mut progress: impl FnMut()) -> Result<()> {
        let mut playback = lock(&self.searcher).reopen()?;
        let mut checker = lock(&self.checker).take();
        // Expectations must see every tick, even those before the span.
        if checker.is_none() {
            playback.seek(self.first.saturating_sub(1).max(playback.first_tick()))?;
        }
        loop {
            self.note(&playback, checker.as_ref());
            if playback.tick() >= self.last {
                break;
            }
            let Some(step) = playback.step()? else { break };
            if let Some(checker) = &mut checker {
                checker.observe(step.events, |path| Simulation::view(step.world, path))?;
            }
            progress();
        }
        if let Some(checker) = checker {
            lock(&self.survey).note_failures(&checker.finish().failures);
        }
        // A script has gained checkpoints on the way, which make any later seek short.
        if playback.recording().is_none() {
            lock(&self.cursor).replace(playback.reopen()?);
            *lock(&self.searcher) = playback;
        }
        Ok(())
    }

    fn note(&self, playback: &Playback<World>, checker: Option<&Checker>) {
        let mut survey = lock(&self.survey);
        if playback.tick() >= self.first {
            survey.note_tick(playback.world(), playback.events());
        }
        if let Some(checker) = checker {
            survey.note_failures(&checker.report().failures);
        }
        if let Some(divergence) = playback.divergence().filter(|_| survey.divergence.is_none()) {
            let words = divergence.to_string();
            let lines = words.lines().map(String::from).collect();
            survey.divergence =
                Some(Finding { lines, ..Finding::new(divergence.tick, "Diverges") });
            drop(survey);
            terminal::warn(format_args!(
                "{} {words}\nFrom that tick on, the page may show what this build plays, and not \
                 what happened.",
                self.name
            ));
        }
    }
}
