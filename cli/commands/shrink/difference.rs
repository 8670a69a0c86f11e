//! Shrinks a run to a difference between two binaries. A trial fails the same way if its first
//! difference is in the same systems, fields and kinds of event, whatever its tick and its ids.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use daystep_replay::recording::{Cause, Inputs, Recording};
use daystep_replay::{Schedule, Simulation, Tick, shrink};
use daystep_sim::{Command, World};
use serde_json::Value;

use super::duel::Duel;
use super::{Finding, tables, up_to};
use crate::hunt::transcript::Transcript;
use crate::input::{self, Input};
use crate::invocation::Invocation;
use crate::other_build::OtherBuild;
use crate::other_build::comparison::Comparison;
use crate::terminal::{self, Progress};

/// Fewer commands may take longer to reach the same difference, as when two bots must meet by
/// chance. A trial gets twice the ticks that the whole run needed, and these besides.
const SPARE_TICKS: Tick = 600;

/// How many fields, and how many events of each side, the script expects.
const MAX_EXPECTED: usize = 3;

pub fn shrink(
    path: &Path,
    input: Input<World>,
    other: &OtherBuild,
    call: &Invocation,
) -> Result<Finding> {
    let name = input::name(path);
    let (duel, (start, schedule), last_tick) = match input {
        Input::Recording(recording) => (
            Duel::from_recording(other, path, &recording)?,
            until_divergence(path, &recording)?,
            recording.last_tick(),
        ),
        Input::Script(script) => {
            let start = crate::start::world(&script, call)?;
            let plan = script.plan(start.timeline());
            (Duel::from_world(other, &start)?, (start, plan.schedule), plan.last_tick)
        }
        Input::Save(_) => bail!("{name} is a save, which has no commands"),
    };
    let Some(first) = duel.play(&schedule, last_tick)? else {
        bail!("{other} plays {name} as this build does, so there is nothing to shrink");
    };
    let (whole, wanted) = (up_to(first.tick, &schedule), kinds(&duel.compare(first.tick)?));
    let spare = (first.tick - start.current_tick()).saturating_add(SPARE_TICKS);
    let horizon = first.tick.saturating_add(spare).min(last_tick);

    let progress = Progress::endless("runs");
    let fails = |duel: &Duel, commands: &Schedule<Command>| -> Result<bool> {
        progress.advance(1);
        match duel.play(commands, horizon)?.filter(|found| found.systems == first.systems) {
            Some(found) => Ok(kinds(&duel.compare(found.tick)?) == wanted),
            None => Ok(false),
        }
    };
    let mut shrunk = shrink::minimize(&whole, |commands| fails(&duel, commands))?;
    let (trimmed, runs) =
        tables::trim(&start, |start| fails(&Duel::from_world(other, start)?, &shrunk.schedule))?;
    shrunk.runs += runs;
    drop(progress);

    let duel = if runs > 0 { Duel::from_world(other, &trimmed)? } else { duel };
    let last = duel.play(&shrunk.schedule, horizon)?;
    let tick = last.context("the difference comes and goes, so a build is not deterministic")?.tick;
    let what = if wanted.is_empty() { first.systems } else { wanted.into_iter().collect() };
    Ok(Finding {
        start: trimmed,
        commands_before: whole.iter().count(),
        shrunk,
        tick,
        summary: format!("at tick {tick}, this build differs from {other} in {}", what.join(", ")),
        ending: expectations(&duel, tick)?,
        ending_has_rejections: true,
    })
}

/// The starting state, and the commands as far as the first tick that does not verify.
fn until_divergence(path: &Path, recording: &Recording) -> Result<(World, Schedule<Command>)> {
    let name = input::name(path);
    let end = match crate::recordings::verify::<World>(path, recording, false)?.divergence {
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
    Ok((start, schedule))
}

/// The fields that differ, whichever ids they are of, and the kinds of event.
fn kinds(comparison: &Comparison) -> BTreeSet<String> {
    let fields = comparison.changes.iter().map(|change| {
        let parts = change.path.split('.');
        Vec::from_iter(parts.map(|part| if part.parse::<u64>().is_ok() { "*" } else { part }))
            .join(".")
    });
    let names = comparison.events.iter().flatten().filter_map(|event| event["event"].as_str());
    fields.chain(names.map(String::from)).collect()
}

/// Lines that hold on the other binary after the last trial, and fail here.
fn expectations(duel: &Duel, tick: Tick) -> Result<String> {
    let (Comparison { changes, events, .. }, theirs) =
        (duel.compare(tick)?, duel.their_events(tick)?);
    let mut lines = Transcript::new(Vec::new(), false);
    lines.rejections(tick, &theirs)?;
    for change in changes.iter().take(MAX_EXPECTED) {
        lines.expect(tick, &change.path, &change.old)?;
    }
    for event in events.iter().flat_map(|side| side.iter().take(MAX_EXPECTED)) {
        lines.expect_event(tick, event, theirs.iter().filter(|own| has_all(own, event)).count())?;
    }
    if changes.is_empty() && events.iter().all(Vec::is_empty) {
        terminal::warn(
            "only the hash or the order of events differs, so the script has a `snapshot` line; \
             `test --bless` it with the other binary",
        );
        lines.verbatim(&format!("@{tick} snapshot paths=[hash]"))?;
    }
    Ok(String::from_utf8(lines.into_inner())?)
}

/// Whether `expect_event` would count `event`.
fn has_all(event: &Value, fields: &Value) -> bool {
    fields.as_object().into_iter().flatten().all(|(key, value)| event[key] == *value)
}
