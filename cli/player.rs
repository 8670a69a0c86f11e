//! Plays a script in front of the user. Losing standard output loses nothing else: the recording,
//! the save and the expectations are all seen through.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use daystep_replay::file::{self, Output};
use daystep_replay::recording::Recorder;
use daystep_replay::script::{Checker, Checks, Report, When};
use daystep_replay::{Schedule, Simulation, Tick, Timeline, save};

use crate::events::EventPrinter;
use crate::game::{Game, Observer};
use crate::invocation::{Invocation, Outcome};
use crate::output::{self, Content};
use crate::terminal::{self, Progress};
use crate::verdict::conclude;
use crate::words::counted;
use crate::{input, recordings, start};

/// A view path that a line asked to have printed, and its value.
type Shown = (String, serde_json::Value);

pub struct Player<'a, G: Game> {
    pub world: G,
    observer: Option<Box<dyn Observer<G>>>,
    checker: Checker,
    /// Each file comes with what errors call it.
    recorder: Option<(String, Recorder<G>)>,
    save: Option<(String, Output, Vec<u8>)>,
    /// The error that ended printing, once there has been one.
    printer: io::Result<EventPrinter<Box<dyn Write>>>,
    call: &'a Invocation,
}

impl<'a, G: Game> Player<'a, G> {
    pub fn new(world: G, checks: Checks, call: &'a Invocation) -> Result<Self> {
        let observer = world.observer(call);
        let checker = start::checker(&observer, &world, checks)?;
        let printer = Ok(EventPrinter::new(terminal::stdout(), call.json));
        Ok(Self { world, observer, checker, recorder: None, save: None, printer, call })
    }

    pub fn record_with(&mut self, name: String, recorder: Recorder<G>) {
        self.recorder = Some((name, recorder));
    }

    /// Opens the file for the last state now, and writes it at the end.
    pub fn save_to(&mut self, path: &Path, attachment: Vec<u8>) -> Result<()> {
        let output = output::create::<G>(path, Content::Save, self.call)?;
        self.save = Some((input::name(path), output, attachment));
        Ok(())
    }

    pub fn play(mut self, schedule: &Schedule<G::Command>, end: Tick) -> Result<Outcome> {
        let first = self.world.timeline().tick;
        let progress = Progress::new("ticks", end - first);
        let is_watched = io::stdout().is_terminal();
        let has_files = self.recorder.is_some() || self.save.is_some();
        for before in first..end {
            let (events, shown) = self.tick(schedule.at(before + 1))?;
            if !is_watched {
                self.print(&events, &shown, false);
            } else if !events.is_empty() || !shown.is_empty() {
                progress.suspend(|| self.print(&events, &shown, true));
            }
            progress.advance(1);
            if self.printer.is_err() && !has_files && self.checker.is_done() {
                break;
            }
        }
        drop(progress);
        Ok(self.finish())
    }

    fn tick(&mut self, commands: &[G::Command]) -> Result<(Vec<G::Event>, Vec<Shown>)> {
        let mut events = self.world.tick(commands);
        let world = &self.world;
        if let Some((name, recorder)) = &mut self.recorder {
            recorder.record(world, commands, &events).with_context(|| name.clone())?;
        }
        self.observer.iter_mut().for_each(|observer| observer.observe(world, &events));
        let shown =
            self.checker.observe(&events, |path| start::view(&self.observer, world, path))?;
        if self.printer.is_ok() {
            events.extend(world.extra_events(self.call));
        }
        Ok((events, shown))
    }

    fn print(&mut self, events: &[G::Event], shown: &[Shown], flush: bool) {
        let Ok(printer) = &mut self.printer else { return };
        let printed = printer.events(&self.world, events).and_then(|()| {
            shown.iter().try_for_each(|(path, value)| printer.show(&self.world, path, value))?;
            if flush { printer.flush() } else { Ok(()) }
        });
        if let Err(error) = printed {
            self.printer = Err(error);
        }
    }

    /// Finishes every output, even if one of them fails.
    fn finish(self) -> Outcome {
        let Self { world, checker, recorder, save, printer, call, .. } = self;
        let printed = printer.and_then(|mut printer| printer.flush());
        let is_read = printed.is_ok();
        let recorded = recorder
            .map_or(Ok(()), |(name, recorder)| recordings::finish(recorder, &world).context(name));
        let saved = save.map_or(Ok(()), |(name, output, attachment)| {
            write_save(output, &world, &attachment).context(name)
        });
        let report = checker.finish();
        let outcome = conclude(&report);
        let results = [terminal::unless_closed(printed).map_err(Into::into), recorded, saved];
        let errors: Vec<_> = results.into_iter().filter_map(Result::err).collect();
        errors.iter().for_each(|error| terminal::error(format_args!("{error:#}")));
        if is_read && !call.json && errors.is_empty() {
            terminal::note(summary(world.timeline(), &report));
        }
        if errors.is_empty() { outcome } else { Outcome::BadInput }
    }
}

fn write_save(
    mut output: Output,
    world: &impl Simulation,
    attachment: &[u8],
) -> Result<(), file::Error> {
    let bytes = save::to_bytes(world, attachment)?;
    output.write_all(&bytes).and_then(|()| output.commit()).map_err(file::Error::Write)
}

fn summary(end: Timeline, report: &Report) -> String {
    let end = format!("ended at tick {} ({})", end.tick, When::Time(end.time_ms));
    match (report.passed, report.failures.len()) {
        (0, 0) => end,
        (passed, 0) => format!("{end}; {} held", counted(passed, "expectation")),
        (passed, failed) => {
            format!("{end}; {failed} of {} failed", counted(passed + failed, "expectation"))
        }
    }
}
