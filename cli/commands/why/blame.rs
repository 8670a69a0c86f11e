//! Finds the command that led to a change, with no rule of the game: it is the latest one such that
//! the change does not come in its tick when the run is played without it and the suspects after it.

use std::ops::RangeInclusive;

use anyhow::Result;
use daystep_replay::Tick;
use daystep_sim::{Command, Event, World};
use serde_json::Value;

use super::answer::Deed;
use super::past::{Past, Watch};
use super::topic::Topic;

struct Suspect {
    tick: Tick,
    /// Its place among the tick's commands, where the queued ones come first.
    place: usize,
    is_queued: bool,
    command: Command,
}

/// The command among `ticks` that led to the change of `watch` in the last of them.
pub fn blame(
    past: &mut Past,
    ticks: RangeInclusive<Tick>,
    watch: &Watch,
    topic: &Topic,
) -> Result<Option<Deed>> {
    let tick = *ticks.end();
    let value = (watch.read)(past.world(tick)?);
    let comes_without = |past: &mut Past, dropped: &[Suspect]| {
        let (before, world, events) = play_without(past, dropped, tick, watch)?;
        Ok((watch.read)(&world) == value && watch.changed(&before, &world, &events))
    };
    // The latest first. The change is known to come without the first `cleared` of them.
    let (mut suspects, mut cleared, mut stretches) = (Vec::new(), 0, past.stretches(ticks));
    loop {
        while suspects.len() == cleared {
            let Some(stretch) = stretches.pop() else { return Ok(None) };
            suspects.extend(line_up(past, stretch, topic)?.into_iter().rev());
        }
        let count = suspects.len().min(2 * cleared + 1);
        if !comes_without(past, &suspects[..count])? {
            let count = bisect(cleared, count, |n| {
                comes_without(past, &suspects[..n]).map(|it: bool| !it)
            })?;
            let Suspect { tick, is_queued, command, .. } = &suspects[count - 1];
            return deed(past, *tick, command, *is_queued).map(Some);
        }
        cleared = count;
    }
}

/// A count that is `enough` where one less is not, given that `high` is and `low` is not.
pub fn bisect(
    mut low: usize,
    mut high: usize,
    mut enough: impl FnMut(usize) -> Result<bool>,
) -> Result<usize> {
    while high - low > 1 {
        let middle = low.midpoint(high);
        *if enough(middle)? { &mut high } else { &mut low } = middle;
    }
    Ok(high)
}

/// A command that ran in `tick`, with what fired in the tick before if it was queued.
pub fn deed(past: &mut Past, tick: Tick, command: &Command, is_queued: bool) -> Result<Deed> {
    let fired = |event: &Event| match event {
        Event::Trigger { name, .. } | Event::Timer { name, .. } => {
            Some(format!("{} {name}", event.name()))
        }
        _ => None,
    };
    let queued_by = match is_queued {
        true if tick - 1 > past.first_tick() => {
            Some(past.at(tick - 1, |step| step.events.iter().filter_map(fired).collect())?)
        }
        _ => is_queued.then(Vec::new),
    };
    Ok(Deed::new(tick, command, queued_by))
}

/// The `then` commands that the next tick will run before its own.
pub fn queued(world: &World) -> Vec<Command> {
    world.queued().to_vec()
}

fn line_up(past: &mut Past, ticks: RangeInclusive<Tick>, topic: &Topic) -> Result<Vec<Suspect>> {
    let mut suspects = Vec::new();
    past.play(ticks, queued, |queued, step| {
        let (tick, all) = (step.world.current_tick(), queued.iter().chain(step.commands));
        for (place, command) in all.enumerate().filter(|(_, command)| topic.suspects(command)) {
            let (is_queued, command) = (place < queued.len(), command.clone());
            suspects.push(Suspect { tick, place, is_queued, command });
        }
    })?;
    Ok(suspects)
}

/// Plays up to `last` without `dropped`, which has the latest first. Gives what `watch` read before
/// that tick, the state after it and its events.
fn play_without(
    past: &mut Past,
    mut dropped: &[Suspect],
    last: Tick,
    watch: &Watch,
) -> Result<(Value, World, Vec<Event>)> {
    let first = dropped.last().map_or(last, |earliest| earliest.tick);
    let mut world = past.world(first - 1)?.clone();
    let (mut before, mut events) = Default::default();
    past.play(
        first..=last,
        |world| world.queued().len(),
        |really_queued, step| {
            let tick = step.world.current_tick();
            let (later, now) = dropped.split_at(dropped.partition_point(|it| it.tick > tick));
            dropped = later;
            if tick == last {
                before = (watch.read)(&world);
            }
            events = tick_without(&mut world, step.commands, really_queued, now);
        },
    )?;
    Ok((before, world, events))
}

/// `commands` have their places from `first_place` on.
fn tick_without(
    world: &mut World,
    commands: &[Command],
    first_place: usize,
    dropped: &[Suspect],
) -> Vec<Event> {
    let mut kept = Vec::new();
    if dropped.last().is_some_and(|earliest| earliest.is_queued) {
        kept = world.take_queued();
        for suspect in dropped.iter().filter(|suspect| suspect.is_queued) {
            kept.iter().rposition(|own| *own == suspect.command).map(|at| kept.remove(at));
        }
    }
    let is_kept = |place: &usize| dropped.binary_search_by(|it| place.cmp(&it.place)).is_err();
    let own = (first_place..).zip(commands).filter(|(place, _)| is_kept(place));
    kept.extend(own.map(|(_, command)| command.clone()));
    world.tick(&kept).events
}
