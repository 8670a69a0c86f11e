//! Shrinks a script to its first failure. Every trial checks the very line that will be written, and
//! must find the same value or the same count.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use daystep_replay::script::{Failure, Mismatch, Script, read_file};
use daystep_replay::shrink::{self, Shrunk, Verdict};
use daystep_replay::{Schedule, Simulation};
use daystep_sim::{Command, World};

use super::{Finding, tables, up_to};
use crate::invocation::Invocation;
use crate::terminal::{self, Progress};

pub fn shrink(name: &str, script: Script<World>, call: &Invocation) -> Result<Finding> {
    let start = crate::start::world(&script, call)?;
    let plan = script.plan(start.timeline());
    let report = crate::start::play_out(
        &mut start.clone(),
        &plan.schedule,
        plan.checks,
        plan.last_tick,
        call,
    )?;
    let first = report.failures.first().or(report.rejections.first()).ok_or_else(|| {
        anyhow!(
            "{name} does not fail, so there is nothing to shrink; add an `expect` line that does"
        )
    })?;
    // A `load` line lets an expectation stand at the starting tick. No file is read for it.
    let alone = format!("load start\n{}", first.restated);
    let checks =
        Script::<World>::parse(Path::new(name), alone, read_file)?.plan(start.timeline()).checks;
    let fail = |start: &World, commands: &Schedule<Command>| -> Result<Option<Failure>> {
        let report =
            crate::start::play_out(&mut start.clone(), commands, checks.clone(), first.tick, call)?;
        Ok(report.failures.into_iter().next())
    };
    let whole = up_to(first.tick, &plan.schedule);
    let failure =
        fail(&start, &whole)?.with_context(|| format!("it does not fail alone: {first}"))?;

    let progress = Progress::endless("runs");
    let judge = |start: &World, commands: &Schedule<Command>| {
        progress.advance(1);
        fail(start, commands).map(|found| match found {
            None => Verdict::Passes,
            Some(found) if is_alike(&found.mismatch, &failure.mismatch) => Verdict::Fails,
            Some(_) => Verdict::Other,
        })
    };
    let mut shrunk = shrink::isolate(&whole, |commands| judge(&start, commands))?;
    let (start, runs) = tables::trim(&start, |start| {
        Ok(judge(start, &shrunk.schedule)? == Verdict::Fails
            && (shrunk.culprits.is_empty() || judge(start, &innocent(&shrunk))? == Verdict::Passes))
    })?;
    shrunk.runs += runs;
    drop(progress);
    if shrunk.schedule.last_tick().is_none() {
        terminal::note("it fails with no commands at all, and no part that was tried passes");
    }
    Ok(Finding {
        commands_before: whole.iter().count(),
        shrunk,
        tick: first.tick,
        summary: failure.summary(),
        ending: first.restated.clone(),
        ending_has_rejections: matches!(first.mismatch, Mismatch::Rejection { .. }),
        start,
    })
}

fn innocent(shrunk: &Shrunk<Command>) -> Schedule<Command> {
    let kept = shrunk.schedule.iter().enumerate().filter(|(at, _)| !shrunk.culprits.contains(at));
    kept.map(|(_, (tick, command))| (tick, command.clone())).collect()
}

fn is_alike(one: &Mismatch, other: &Mismatch) -> bool {
    match (one, other) {
        (Mismatch::Count { actual: one, .. }, Mismatch::Count { actual: other, .. }) => {
            one == other
        }
        _ => one == other,
    }
}
