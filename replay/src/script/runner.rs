//! The one loop that plays a script and checks it. The caller keeps the world, so it can print,
//! record or draw between ticks.

use std::path::Path;

use serde_json::Value;

use super::checker::Checker;
use super::commands::Queue;
use super::expectation::Checks;
use super::parsed::Script;
use super::report::{Failure, Report};
use super::source::ScriptError;
use super::twins::Twins;
use crate::{PathError, Schedule, Simulation, Tick, Timeline, save};

/// Follows a run without touching it, and adds to the view that expectations read.
pub trait Observer<S: Simulation>: Send {
    /// Takes the world after a tick, and that tick's events.
    fn observe(&mut self, world: &S, events: &[S::Event]);

    /// Reads a path of its own, or else one of the world's.
    fn view(&self, world: &S, path: &str) -> Result<Value, PathError>;
}

/// Plays a script's commands in a world, and checks its expectations after each tick.
pub struct Runner<S: Simulation> {
    commands: Queue<S::Command>,
    checker: Checker,
    /// Those of a `paranoid` line, for as long as they agree.
    twins: Option<Twins<S>>,
    observer: Option<Box<dyn Observer<S>>>,
    notes: Vec<(Tick, String)>,
    /// How many of the notes a step has given.
    notes_given: usize,
    last_tick: Tick,
    skipped: usize,
}

/// One tick, as a [`Runner`] played it.
#[non_exhaustive]
pub struct Step<S: Simulation> {
    /// The script's commands, if it was those that were played.
    pub commands: Vec<S::Command>,
    /// The events.
    pub events: Vec<S::Event>,
    /// The view paths that lines asked to have printed, with their values.
    pub shown: Vec<(String, Value)>,
    /// The tick's `note` lines. The first step also has those of the tick before it.
    pub notes: Vec<String>,
}

impl<S: Simulation> Runner<S> {
    /// Gets ready to play `script` in `world`, which [`Script::start`] made. A path that can never
    /// exist is refused now, before any work.
    pub fn new(
        script: Script<S>,
        world: &S,
        observer: Option<Box<dyn Observer<S>>>,
    ) -> Result<Self, ScriptError> {
        let (plan, commands) = script.lay_out(world.timeline());
        let runner = Self::checking(plan.checks, world, observer)?;
        let (notes, last_tick, skipped) = (plan.notes, plan.last_tick, plan.skipped);
        Ok(Self { commands, notes, last_tick, skipped, ..runner })
    }

    /// Gets ready to hold `checks` against commands that the caller brings.
    pub fn checking(
        checks: Checks,
        world: &S,
        observer: Option<Box<dyn Observer<S>>>,
    ) -> Result<Self, ScriptError> {
        let now = world.timeline().tick;
        let ends = checks.timed.iter().map(|line| line.until.unwrap_or(line.tick));
        let (last_tick, skipped) = (ends.fold(now, Tick::max), checks.skipped);
        let twins = checks.paranoid.as_ref().map(|line| Twins::new(world, line.runs)).transpose();
        let mut checker =
            Checker::new(Checks { now, ..checks }, |path| view(&observer, world, path))?;
        let twins = twins.map_err(|mismatch| checker.judge_twins(Some(*mismatch))).ok().flatten();
        let (commands, notes, notes_given) = Default::default();
        Ok(Self { commands, checker, twins, observer, notes, notes_given, last_tick, skipped })
    }

    /// Plays one tick with the script's commands.
    pub fn step(&mut self, world: &mut S) -> Result<Step<S>, ScriptError> {
        let now = world.timeline().tick;
        while self.commands.pop(now).is_some() {}
        let (_, spans, commands) = self.commands.pop(now.saturating_add(1)).unwrap_or_default();
        let step = self.step_with(world, &commands)?;
        self.checker.place_among(&commands, &spans);
        Ok(Step { commands, ..step })
    }

    /// Plays one tick with `commands` in place of the script's.
    pub fn step_with(
        &mut self,
        world: &mut S,
        commands: &[S::Command],
    ) -> Result<Step<S>, ScriptError> {
        let events = world.tick(commands);
        let mut twins = self.twins.take();
        let (shown, now) = (self.observe(world, &events)?, world.timeline().tick);
        match twins.as_mut().map(|twins| twins.follow(commands, world, &events)) {
            Some(Err(mismatch)) => self.checker.judge_twins(Some(*mismatch)),
            _ => self.twins = twins,
        }
        let due = self.notes[self.notes_given..].iter().take_while(|&&(tick, _)| tick <= now);
        let notes = Vec::from_iter(due.map(|(_, text)| text.clone()));
        self.notes_given += notes.len();
        Ok(Step { commands: Vec::new(), events, shown, notes })
    }

    /// Checks a tick that something else has played. Gives what [`Step::shown`] would hold.
    ///
    /// A `paranoid` line needs the commands, so after this it is reported as unchecked.
    pub fn observe(
        &mut self,
        world: &S,
        events: &[S::Event],
    ) -> Result<Vec<(String, Value)>, ScriptError> {
        self.twins = None;
        if let Some(observer) = &mut self.observer {
            observer.observe(world, events);
        }
        self.checker.observe(events, |path| view(&self.observer, world, path))
    }

    /// Plays the script's commands until the world is at tick `until`.
    pub fn play(&mut self, world: &mut S, until: Tick) -> Result<(), ScriptError> {
        (world.timeline().tick..until).try_for_each(|_| self.step(world).map(drop))
    }

    /// As [`play`](Self::play), with the commands of `schedule` in place of the script's.
    pub fn play_with(
        &mut self,
        world: &mut S,
        schedule: &Schedule<S::Command>,
        until: Tick,
    ) -> Result<(), ScriptError> {
        let mut ticks = world.timeline().tick..until;
        ticks.try_for_each(|before| self.step_with(world, schedule.at(before + 1)).map(drop))
    }

    /// Takes on more expectations, and checks those of the current tick at once.
    pub fn add(&mut self, checks: Checks, world: &S) -> Result<(), ScriptError> {
        self.checker.add(checks, |path| view(&self.observer, world, path))
    }

    /// Reads the view as expectations do, with what the observer adds. Any game has the path `hash`.
    pub fn view(&self, world: &S, path: &str) -> Result<Value, PathError> {
        view(&self.observer, world, path)
    }

    /// The latest tick that a line names, or the one that the run began at if that is later.
    pub fn last_tick(&self) -> Tick {
        self.last_tick
    }

    /// How many commands and expectations were left out because the world was already past them.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// All the script's `note` lines that the world was not yet past, by tick.
    pub fn notes(&self) -> &[(Tick, String)] {
        &self.notes
    }

    /// Whether no line is left that a later tick could matter to, a `snapshot` apart.
    pub fn is_done(&self) -> bool {
        self.checker.is_done() && self.twins.is_none()
    }

    /// What has been found so far.
    pub fn report(&self) -> &Report {
        self.checker.report()
    }

    /// Ends the run, as [`Checker::finish`] does.
    pub fn finish(mut self) -> Report {
        if self.twins.is_some() {
            self.checker.judge_twins(None);
        }
        self.checker.finish()
    }
}

fn view<S: Simulation>(
    observer: &Option<Box<dyn Observer<S>>>,
    world: &S,
    path: &str,
) -> Result<Value, PathError> {
    let own = observer.as_ref().map_or_else(|| world.view(path), |it| it.view(world, path));
    own.or_else(|error| match path.eq_ignore_ascii_case("hash") {
        true => Ok(blake3::Hash::from(world.hash()).to_hex().as_str().into()),
        false => Err(error),
    })
}

impl<S: Simulation> Script<S> {
    /// Plays the whole script, from the save that it loads if it does, and gives the last world.
    /// `observer` is shown the first world; pass `|_| None` for no [`Observer`].
    pub fn play(
        self,
        observer: impl FnOnce(&S) -> Option<Box<dyn Observer<S>>>,
    ) -> Result<(S, Report), ScriptError> {
        let saved = self.load.as_ref().map(|(path, line)| {
            let unreadable = |cause| line.error(format_args!("{}: {cause}", path.display()));
            save::read::<S>(path).map(|save| save.world).map_err(unreadable)
        });
        let mut world = self.start(saved.transpose()?, &Value::Null)?;
        let mut runner = Runner::new(self, &world, observer(&world))?;
        runner.play(&mut world, runner.last_tick())?;
        Ok((world, runner.finish()))
    }
}

impl Checks {
    /// The line of `failure` alone, for a world at `now`.
    pub fn restating<S: Simulation>(failure: &Failure, now: Timeline) -> Result<Self, ScriptError> {
        // A `load` line lets an expectation stand at the starting tick. No file is read for it.
        let text = format!("load start\n{}", failure.restated);
        let file = failure.place.as_ref().map_or(Path::new("restated"), |place| &place.file);
        Ok(Script::<S>::parse(file, text, |_| Ok(Vec::new()))?.plan(now).checks)
    }
}
