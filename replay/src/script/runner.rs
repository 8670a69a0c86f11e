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
use crate::observer::{Observer, read_through};
use crate::recording::Author;
use crate::{PathError, Simulation, Tick, Timeline, save};

/// Plays a script's commands in a world, and checks its expectations after each tick.
pub struct Runner<S: Simulation> {
    commands: Queue<S::Command>,
    checker: Checker,
    /// Those of a `paranoid` line, for as long as they agree.
    twins: Option<Twins<S>>,
    observer: Option<Box<dyn Observer<S>>>,
    /// The last tick for which the observer was asked to act.
    acted_for: Tick,
    warnings_given: usize,
    notes: Vec<(Tick, String)>,
    /// How many of the notes a step has given.
    notes_given: usize,
    last_tick: Tick,
    skipped: usize,
}

/// One tick, as a [`Runner`] played it.
#[non_exhaustive]
pub struct Step<S: Simulation> {
    /// The observer's commands, and then the script's if it was those that were played.
    pub commands: Vec<S::Command>,
    /// The authors of the first of them, which are the observer's.
    pub authors: Vec<Option<Author>>,
    /// The observer's new [warnings](Observer::warnings).
    pub warnings: Vec<String>,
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
        let mut checks = Checks { now, ..checks };
        let timed = std::mem::take(&mut checks.timed);
        let mut lines = Checks { now, timed, ..Checks::default() };
        let mut checker = Checker::new(checks, |path| view(&observer, world, path))?;
        if let Some(observer) = &observer {
            checker.doubt_at_once(&mut lines, &**observer, world);
        }
        checker.add(lines, |path| view(&observer, world, path))?;
        let twins = twins.map_err(|mismatch| checker.judge_twins(Some(*mismatch))).ok().flatten();
        let (commands, notes, notes_given, warnings_given) = Default::default();
        Ok(Self {
            commands,
            checker,
            twins,
            observer,
            acted_for: now,
            warnings_given,
            notes,
            notes_given,
            last_tick,
            skipped,
        })
    }

    /// Plays one tick with the script's commands.
    pub fn step(&mut self, world: &mut S) -> Result<Step<S>, ScriptError> {
        let now = world.timeline().tick;
        while self.commands.pop(now).is_some() {}
        let (_, spans, commands) = self.commands.pop(now.saturating_add(1)).unwrap_or_default();
        let mut step = self.step_with(world, &commands)?;
        self.checker.place_among(&commands, &spans);
        match step.commands.is_empty() {
            true => step.commands = commands,
            false => step.commands.extend(commands),
        }
        Ok(step)
    }

    /// Takes the observer's commands for the next tick, and their authors. A caller that does so
    /// puts them first among that tick's commands. Otherwise the next step does.
    pub fn act(&mut self, world: &S) -> (Vec<S::Command>, Vec<Option<Author>>) {
        let next = world.timeline().tick.saturating_add(1);
        let is_due = std::mem::replace(&mut self.acted_for, next) != next;
        let observer = self.observer.as_mut().filter(|_| is_due);
        let acts = observer.map(|it| it.act(world)).unwrap_or_default();
        acts.into_iter().map(|(command, author)| (command, Some(author))).unzip()
    }

    /// Plays one tick with `commands` in place of the script's.
    pub fn step_with(
        &mut self,
        world: &mut S,
        commands: &[S::Command],
    ) -> Result<Step<S>, ScriptError> {
        let (own, authors) = self.act(world);
        let both = (!own.is_empty()).then(|| [&own[..], commands].concat());
        let commands = both.as_deref().unwrap_or(commands);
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
        let all = self.observer.as_ref().map_or(&[][..], |it| it.warnings());
        let warnings = Vec::from_iter(all[self.warnings_given..].iter().map(|it| it.text.clone()));
        self.warnings_given = all.len();
        Ok(Step { commands: own, authors, warnings, events, shown, notes })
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
            self.checker.doubt(&**observer, world);
        }
        self.checker.observe(events, |path| view(&self.observer, world, path))
    }

    /// Plays the script's commands until the world is at tick `until`.
    pub fn play(&mut self, world: &mut S, until: Tick) -> Result<(), ScriptError> {
        (world.timeline().tick..until).try_for_each(|_| self.step(world).map(drop))
    }

    /// Takes on more expectations, and checks those of the current tick at once.
    pub fn add(&mut self, mut checks: Checks, world: &S) -> Result<(), ScriptError> {
        if let Some(observer) = &self.observer {
            self.checker.doubt_at_once(&mut checks, &**observer, world);
        }
        self.checker.add(checks, |path| view(&self.observer, world, path))
    }

    /// Reads the view as expectations do, with what the observer adds.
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

    /// Ends the run. Expectations whose ticks have not all been played are left unchecked, except
    /// that a count which is already too high has failed.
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
    read_through(observer.as_deref(), world, path)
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
