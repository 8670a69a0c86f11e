//! `daystep run`. Losing standard output loses nothing else: the recording, the save and the
//! expectations are all seen through.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use daystep_replay::file::Output;
use daystep_replay::recording::Recorder;
use daystep_replay::save::{self, Save};
use daystep_replay::script::{Checker, Report, Script, When};
use daystep_replay::{Schedule, Simulation, Tick};
use daystep_sim::{Command, Event, World};

use super::{Clients, LinkFlag, conclude, setup};
use crate::Outcome;
use crate::input::{self, Input};
use crate::terminal::{self, EventPrinter, Progress, counted};

#[derive(clap::Args)]
pub struct Args {
    /// A .day or .jsonl script, or - for standard input
    #[arg(required_unless_present_any = ["load", "until"])]
    script: Option<PathBuf>,
    /// End here, instead of at the latest tick that a line names
    #[arg(long, value_name = "T")]
    until: Option<When>,
    /// Take the day's settings from a map's Misc file, over the script's
    #[arg(long, value_name = "FILE")]
    misc: Option<PathBuf>,
    /// Start from a save, and skip the lines up to its tick
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Save the last state
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Record the run
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Put a whole state in the recording every N ticks, instead of spacing them by cost
    #[arg(long, value_name = "N", requires = "record", value_parser = clap::value_parser!(u64).range(1..))]
    keyframe_every: Option<u64>,
    /// Also print each spawned player's frame, after each tick's events
    #[arg(long)]
    frames: bool,
    #[command(flatten)]
    link: LinkFlag,
}

/// A view path that a line asked to have printed, and its value.
type Shown = (String, serde_json::Value);

struct Run<'a, W> {
    world: World,
    clients: Clients,
    prints_frames: bool,
    checker: Checker,
    /// With what errors call it.
    recorder: Option<(String, Recorder<World>)>,
    save: Option<(&'a Path, Output)>,
    /// The error that ended printing, once there has been one.
    printer: io::Result<EventPrinter<W>>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<Outcome> {
        let (script, saved) = self.inputs()?;
        self.protect(&script)?;
        let (saved, attachment) = saved.map(|save| (save.world, save.attachment)).unzip();
        let world = setup::resume(&script, saved, self.misc.as_deref())?;

        let now = world.timeline();
        let plan = script.plan(now);
        let end = self.until.map_or(plan.last_tick, |until| until.resolve(now));
        ensure!(end >= now.tick, "--until is tick {end}, but the save is at tick {}", now.tick);
        if plan.skipped > 0 {
            let lines = counted(plan.skipped, "line");
            terminal::note(format_args!("skipped {lines} up to the saved tick {}", now.tick));
        }

        let clients = self.link.attach(&world);
        let mut run = Run {
            checker: clients.checker(&world, plan.checks)?,
            clients,
            prints_frames: self.frames,
            save: self.save.as_deref().map(create).transpose()?,
            recorder: self.record.as_deref().map(|path| self.recorder(path, &world)).transpose()?,
            printer: Ok(EventPrinter::new(terminal::stdout(), json)),
            world,
        };
        run.play(&plan.schedule, end)?;
        run.finish(&attachment.unwrap_or_default(), json)
    }

    fn inputs(&self) -> Result<(Script<World>, Option<Save<World>>)> {
        let script = match self.script.as_deref().map(input::open).transpose()? {
            None => Script::default(),
            Some(Input::Script(script)) => *script,
            Some(Input::Save(save)) if self.load.is_none() => {
                return Ok((Script::default(), Some(*save)));
            }
            Some(Input::Save(_)) => bail!("both SCRIPT and --load are saves; give one"),
            Some(Input::Recording(_)) => {
                bail!("this is a recording; play it with `daystep replay`")
            }
        };
        let saved = self.load.as_deref().or(script.load()).map(setup::read_save).transpose()?;
        Ok((script, saved))
    }

    fn recorder(&self, path: &Path, world: &World) -> Result<(String, Recorder<World>)> {
        let recorder = Recorder::create(path, world).with_context(name(path))?;
        let rescue =
            recorder.partial().map(|at| format!(" (its ticks so far are in {})", at.display()));
        let name = format!("{}{}", path.display(), rescue.unwrap_or_default());
        Ok((name, recorder.keyframe_every(self.keyframe_every.unwrap_or(0))))
    }

    /// Only the file that `--load` names may be replaced, and only by `--save`.
    fn protect(&self, script: &Script<World>) -> Result<()> {
        let named = self.script.iter().chain(&self.misc).map(PathBuf::as_path);
        let own_save = script.load().filter(|_| self.load.is_none());
        input::protect(
            named.chain(script.files()).chain(own_save),
            self.record.iter().chain(&self.save),
        )?;
        input::protect(&self.load, &self.record)
    }
}

fn create(path: &Path) -> Result<(&Path, Output)> {
    Ok((path, Output::create(path).context("cannot be written").with_context(name(path))?))
}

fn name(path: &Path) -> impl FnOnce() -> String {
    || path.display().to_string()
}

impl<W: Write> Run<'_, W> {
    fn play(&mut self, schedule: &Schedule<Command>, end: Tick) -> Result<()> {
        let first = self.world.current_tick();
        let progress = Progress::new("ticks", end - first);
        let is_watched = io::stdout().is_terminal();
        for before in first..end {
            let (events, shown) = self.tick(schedule.at(before + 1))?;
            if !is_watched {
                self.print(&events, &shown, false);
            } else if !events.is_empty() || !shown.is_empty() {
                progress.suspend(|| self.print(&events, &shown, true));
            }
            progress.advance(1);
            let has_files = self.recorder.is_some() || self.save.is_some();
            if self.printer.is_err() && !has_files && self.checker.is_done() {
                break;
            }
        }
        Ok(())
    }

    fn tick(&mut self, commands: &[Command]) -> Result<(Vec<Event>, Vec<Shown>)> {
        let mut events = self.world.tick(commands).events;
        let world = &self.world;
        if let Some((name, recorder)) = &mut self.recorder {
            recorder.record(world, commands, &events).with_context(|| name.clone())?;
        }
        self.clients.carry(world, &events);
        let shown = self.checker.observe(&events, |path| self.clients.view(world, path))?;
        if self.prints_frames && self.printer.is_ok() {
            events.extend(world.frames());
        }
        Ok((events, shown))
    }

    fn print(&mut self, events: &[Event], shown: &[Shown], flush: bool) {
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
    fn finish(self, attachment: &[u8], json: bool) -> Result<Outcome> {
        let Self { world, checker, recorder, save, printer, .. } = self;
        let printed = printer.and_then(|mut printer| printer.flush());
        let is_read = printed.is_ok();
        let recorded = recorder
            .map_or(Ok(()), |(name, recorder)| recorder.finish(&world).map(drop).context(name));
        let saved = save.map_or(Ok(()), |(path, output)| {
            write_save(output, &world, attachment).with_context(name(path))
        });
        let report = checker.finish();
        let outcome = conclude(&report);
        let results = [terminal::unless_closed(printed), recorded, saved];
        let errors: Vec<_> = results.into_iter().filter_map(Result::err).collect();
        errors.iter().for_each(|error| terminal::error(format_args!("{error:#}")));
        if is_read && !json && errors.is_empty() {
            terminal::note(summary(&world, &report));
        }
        Ok(if errors.is_empty() { outcome } else { Outcome::BadInput })
    }
}

fn write_save(mut output: Output, world: &World, attachment: &[u8]) -> Result<()> {
    let bytes = save::to_bytes(world, attachment)?;
    output.write_all(&bytes).and_then(|()| output.commit()).context("cannot be written")
}

fn summary(world: &World, report: &Report) -> String {
    let end = format!("ended at tick {} ({})", world.current_tick(), When::Time(world.time_ms()));
    match (report.passed, report.failures.len()) {
        (0, 0) => end,
        (passed, 0) => format!("{end}; {} held", counted(passed, "expectation")),
        (passed, failed) => {
            format!("{end}; {failed} of {} failed", counted(passed + failed, "expectation"))
        }
    }
}
