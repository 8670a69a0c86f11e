//! Shrinks a run to a difference between two binaries. The other binary records each trial, from a
//! starting state in its own format, and this one verifies it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use daystep_replay::recording::{self, Cause, Divergence, Inputs, Options, Recording};
use daystep_replay::script::Script;
use daystep_replay::{Schedule, Simulation, Tick, shrink};
use daystep_sim::{Command, World};
use serde_json::Value;
use tempfile::TempDir;

use super::Finding;
use crate::history::{self, Comparison, OtherBuild};
use crate::hunt::transcript::{self, Transcript};
use crate::input::{self, Input};
use crate::play;
use crate::terminal::{self, Progress};

/// Fewer commands may take longer to reach the same difference, as when two bots must meet by
/// chance. A trial gets twice the ticks that the whole run needed, and these besides.
const SPARE_TICKS: Tick = 600;

/// How many fields, and how many events of each side, the script expects.
const MAX_EXPECTED: usize = 3;

/// A run that both binaries can play.
struct Duel<'a> {
    other: &'a OtherBuild,
    folder: TempDir,
    /// A recording that begins with `start`, and that the other binary can read.
    origin: PathBuf,
    start: World,
    schedule: Schedule<Command>,
    last_tick: Tick,
}

pub fn shrink(path: &Path, input: Input, other: &OtherBuild) -> Result<Finding> {
    let (name, folder) = (input::name(path), tempfile::tempdir().context("no temporary folder")?);
    let duel = match input {
        Input::Recording(recording) => Duel::of_recording(other, folder, path, &recording)?,
        Input::Script(script) => Duel::of_script(other, folder, *script)?,
        Input::Save(_) => bail!("{name} is a save, which has no commands"),
    };
    let Some(first) = duel.diverge(&duel.schedule, duel.last_tick)? else {
        bail!("{other} plays {name} as this build does, so there is nothing to shrink");
    };
    let kinds = kinds(&duel.compare(first.tick)?);
    let in_time = duel.schedule.iter().take_while(|&(tick, _)| tick <= first.tick);
    let whole: Schedule<_> = in_time.map(|(tick, command)| (tick, command.clone())).collect();
    let spare = (first.tick - duel.start.current_tick()).saturating_add(SPARE_TICKS);
    let horizon = first.tick.saturating_add(spare).min(duel.last_tick);

    let progress = Progress::endless("runs");
    let shrunk = shrink::minimize(&whole, |commands| -> Result<_> {
        progress.advance(1);
        match duel.diverge(commands, horizon)?.filter(|found| found.systems == first.systems) {
            Some(found) => Ok(self::kinds(&duel.compare(found.tick)?) == kinds),
            None => Ok(false),
        }
    })?;
    drop(progress);
    let last = duel.diverge(&shrunk.schedule, horizon)?;
    let tick = last.context("the difference comes and goes, so a build is not deterministic")?.tick;
    let what = if kinds.is_empty() { first.systems } else { kinds.into_iter().collect() };
    Ok(Finding {
        commands_before: whole.iter().count(),
        shrunk,
        tick,
        summary: format!("at tick {tick}, this build differs from {other} in {}", what.join(", ")),
        ending: duel.expectations(tick)?,
        ending_has_rejections: true,
        start: duel.start,
    })
}

impl<'a> Duel<'a> {
    /// Reads no command past the divergence.
    fn of_recording(
        other: &'a OtherBuild,
        folder: TempDir,
        path: &Path,
        recording: &Recording,
    ) -> Result<Self> {
        let name = input::name(path);
        let end = match history::verify(path, recording, false)?.divergence {
            None => bail!("{name} verifies on this build, so there is nothing to shrink"),
            Some(found) if found.cause == Cause::Tick => found.tick,
            Some(found) => bail!("no command is at fault, since {name} {found}"),
        };
        let (start, inputs) = Inputs::<World>::of(recording).context(name.clone())?;
        let mut schedule = Schedule::default();
        for input in inputs.take_while(|input| !matches!(input, Ok((tick, _)) if *tick > end)) {
            let (tick, commands) = input.with_context(|| name.clone())?;
            commands.into_iter().for_each(|command| schedule.push(tick, command));
        }
        let origin =
            if input::is_plain_file(path) { path.into() } else { folder.path().join("origin") };
        if origin != path {
            io::copy(&mut recording.bytes(), &mut File::create(&origin)?)?;
        }
        Ok(Self { other, folder, origin, start, schedule, last_tick: recording.last_tick() })
    }

    fn of_script(other: &'a OtherBuild, folder: TempDir, script: Script<World>) -> Result<Self> {
        let start = play::start(&script, None, None)?;
        let plan = script.plan(start.timeline());
        let [opening, origin] = ["origin.day", "origin"].map(|name| folder.path().join(name));
        let save = transcript::keep_start(&start, &opening)?;
        Transcript::new(File::create(&opening)?, false).start(&start, save.as_deref())?;
        other.record(&opening, &origin)?;
        Ok(Self {
            other,
            folder,
            origin,
            start,
            schedule: plan.schedule,
            last_tick: plan.last_tick,
        })
    }

    fn trial(&self) -> PathBuf {
        self.folder.path().join("trial.dayrec")
    }

    /// Plays a trial, and gives the first tick that the two play differently.
    fn diverge(&self, commands: &Schedule<Command>, end: Tick) -> Result<Option<Divergence>> {
        let mut text = Transcript::new(Vec::new(), true);
        commands.iter().try_for_each(|(tick, command)| text.command(tick, command))?;
        let script = self.folder.path().join("trial.jsonl");
        fs::write(&script, text.into_inner())?;
        self.other.fork(&self.origin, self.start.current_tick()..=end, &script, &self.trial())?;
        let report = recording::verify::<World>(File::open(self.trial())?, &Options::default());
        Ok(report.with_context(|| format!("what {} recorded", self.other))?.divergence)
    }

    /// One tick of the last trial.
    fn compare(&self, tick: Tick) -> Result<Comparison> {
        Comparison::at(tick, self.other, &self.trial(), Recording::open(self.trial())?)
    }

    /// Lines that hold on the other binary after the last trial, and fail here.
    fn expectations(&self, tick: Tick) -> Result<String> {
        let Comparison { changes, events, reordered, .. } = self.compare(tick)?;
        let theirs = self.other.events(&self.trial(), tick)?.value;
        let mut lines = Transcript::new(Vec::new(), false);
        lines.rejections(tick, &theirs)?;
        for change in changes.iter().take(MAX_EXPECTED) {
            lines.expect(tick, &change.path, &change.old)?;
        }
        for event in events.iter().flat_map(|side| side.iter().take(MAX_EXPECTED)) {
            lines.expect_event(
                tick,
                event,
                theirs.iter().filter(|own| has_all(own, event)).count(),
            )?;
        }
        if changes.is_empty() && events.iter().all(Vec::is_empty) {
            let what = if reordered { "the order of events" } else { "what differs" };
            terminal::warn(format_args!(
                "no `expect` can tell {what}, so the script has a snapshot"
            ));
            lines.verbatim(&format!("@{tick} snapshot paths=[hash]"))?;
        }
        Ok(String::from_utf8(lines.into_inner())?)
    }
}

/// The fields that differ, whichever ids they are of, and the kinds of event.
fn kinds(comparison: &Comparison) -> BTreeSet<String> {
    let fields = comparison.changes.iter().map(|change| {
        let parts = change.path.split('.');
        Vec::from_iter(parts.map(|part| if part.parse::<u64>().is_ok() { "*" } else { part }))
            .join(".")
    });
    let names = comparison.events.iter().flatten().filter_map(|event| event["event"].as_str());
    fields.chain(names.map(|name| format!("the event {name}"))).collect()
}

/// Whether `expect_event` would count `event`.
fn has_all(event: &Value, fields: &Value) -> bool {
    fields.as_object().into_iter().flatten().all(|(key, value)| event[key] == *value)
}
