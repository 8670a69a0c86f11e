//! Finds the command that led to a change. It is the latest suspect such that the change does not
//! come in its tick when the run is played without it and without the suspects after it.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::past::Watch;
use super::{Error, Past, PlayedCommand};
use crate::{Simulation, Tick};

/// The command among `ticks` that led to the change of `watch` in the last of them.
///
/// `is_suspect` only narrows the search: the other commands are played in every trial.
pub fn find<S: Simulation>(
    past: &mut Past<S>,
    ticks: RangeInclusive<Tick>,
    watch: &Watch<S>,
    is_suspect: &dyn Fn(&S::Command) -> bool,
) -> Result<Option<PlayedCommand>, Error> {
    let (first, last) = ticks.into_inner();
    let change = past.one_tick(last)?;
    let value = (watch.read)(&change.play()?.0);
    let mut search = Search { watch, is_suspect, last, value, totals: Vec::new(), others_until: 0 };
    let (queued, own) = change.commands.split_at(change.queued);
    search.totals = Vec::from_iter(search.count(last, queued, own));

    // The change is known to come without the latest `cleared` suspects. Both that number and the
    // stretches that are searched for suspects double, so the cost follows the cause's distance.
    let (mut cleared, mut stretches, mut reach) = (0, past.stretches(first..=last - 1), 1);
    loop {
        while search.total() == cleared {
            let next = stretches.split_off(stretches.len().saturating_sub(reach));
            let (Some(from), Some(until)) = (next.first(), next.last()) else { return Ok(None) };
            search.add_suspects(past, *from.start()..=*until.end())?;
            reach *= 2;
        }
        let count = search.total().min(2 * cleared + 1);
        if !search.comes_without(past, count)? {
            let count = bisect(cleared, count, &mut |n| Ok(!search.comes_without(past, n)?))?;
            let (tick, dropped) = search.earliest(count);
            let tick = past.one_tick(tick)?;
            let place = search.places(&tick.commands).nth(dropped - 1);
            return place.map(|place| past.command(&tick, place)).transpose();
        }
        cleared = count;
    }
}

/// A count that is `enough` where one less is not, given that `high` is and `low` is not.
pub fn bisect(
    mut low: usize,
    mut high: usize,
    enough: &mut dyn FnMut(usize) -> Result<bool, Error>,
) -> Result<usize, Error> {
    while high - low > 1 {
        let middle = low.midpoint(high);
        *if enough(middle)? { &mut high } else { &mut low } = middle;
    }
    Ok(high)
}

struct Search<'a, S: Simulation> {
    watch: &'a Watch<'a, S>,
    is_suspect: &'a dyn Fn(&S::Command) -> bool,
    /// The tick of the change, and the value after it.
    last: Tick,
    value: Value,
    /// Each tick that has suspects, the latest first, with how many there are from it to `last`.
    totals: Vec<(Tick, usize)>,
    /// The last tick with a command that is no suspect. A trial reads the real run no further.
    others_until: Tick,
}

impl<S: Simulation> Search<'_, S> {
    fn total(&self) -> usize {
        self.totals.last().map_or(0, |&(_, total)| total)
    }

    /// The places of the suspects among one tick's commands, the latest first.
    fn places(&self, commands: &[S::Command]) -> impl Iterator<Item = usize> {
        (0..commands.len()).rev().filter(|&place| (self.is_suspect)(&commands[place]))
    }

    /// A tick with its number of suspects, if it has any.
    fn count(
        &mut self,
        tick: Tick,
        queued: &[S::Command],
        own: &[S::Command],
    ) -> Option<(Tick, usize)> {
        let among_own = self.places(own).count();
        if among_own < own.len() {
            self.others_until = self.others_until.max(tick);
        }
        Some((tick, among_own + self.places(queued).count())).filter(|&(_, count)| count > 0)
    }

    fn add_suspects(
        &mut self,
        past: &mut Past<S>,
        ticks: RangeInclusive<Tick>,
    ) -> Result<(), Error> {
        let mut counts = Vec::new();
        past.play(ticks, &mut |queued, step| {
            counts.extend(self.count(step.world.timeline().tick, queued, step.commands));
        })?;
        for (tick, count) in counts.into_iter().rev() {
            self.totals.push((tick, self.total() + count));
        }
        Ok(())
    }

    /// The earliest tick among the latest `count` suspects, and how many of them it has.
    fn earliest(&self, count: usize) -> (Tick, usize) {
        let at = self.totals.partition_point(|&(_, total)| total < count);
        (self.totals[at].0, count - at.checked_sub(1).map_or(0, |later| self.totals[later].1))
    }

    /// Whether the same change comes in the same tick without the latest `count` suspects.
    fn comes_without(&self, past: &mut Past<S>, count: usize) -> Result<bool, Error> {
        let (first, dropped) = self.earliest(count);
        let start = past.one_tick(first)?;
        let mut commands = start.commands.clone();
        let cut = self.places(&commands).nth(dropped - 1).unwrap_or_default();
        let later = commands.split_off(cut);
        commands.extend(later.into_iter().filter(|command| !(self.is_suspect)(command)));

        let (mut world, mut comes) = (start.before()?, false);
        self.tick(&mut world, &commands, &mut comes);
        let mut tick_without_suspects = |own: &[S::Command]| {
            let queued = if world.queued().is_empty() { Vec::new() } else { world.take_queued() };
            let others = queued.iter().chain(own).filter(|command| !(self.is_suspect)(command));
            self.tick(&mut world, &Vec::from_iter(others.cloned()), &mut comes);
        };
        past.play(first + 1..=self.others_until, &mut |_, real| {
            tick_without_suspects(real.commands);
        })?;
        for _ in self.others_until.max(first)..self.last {
            tick_without_suspects(&[]);
            past.count_tick();
        }
        Ok(comes)
    }

    /// Plays a tick of a trial. In the tick of the change, it notes whether that `comes`.
    fn tick(&self, world: &mut S, commands: &[S::Command], comes: &mut bool) {
        let Watch { read, tells } = self.watch;
        let before = (world.timeline().tick + 1 == self.last).then(|| read(world));
        let events = world.tick(commands);
        if let Some(before) = before {
            *comes =
                read(world) == self.value && (before != self.value || events.iter().any(tells));
        }
    }
}
