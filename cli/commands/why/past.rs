//! Searches a run backward, one stretch between keyframes at a time, so that the cost follows how
//! long ago a thing happened and not how long the run is.

use std::ops::RangeInclusive;

use anyhow::Result;
use daystep_replay::Tick;
use daystep_replay::playback::Step;
use daystep_sim::{Event, World};
use serde_json::Value;

use crate::run::Run;
use crate::terminal::Progress;

pub struct Past<'a> {
    run: &'a mut Run<World>,
    progress: Progress,
}

/// Something about a world that may change.
pub struct Watch<'a> {
    pub read: &'a dyn Fn(&World) -> Value,
    /// Whether an event tells of a change, which the same tick may have undone.
    pub tells: &'a dyn Fn(&Event) -> bool,
}

impl Watch<'_> {
    /// Whether a tick changed it, where it read `before` until then.
    pub fn changed(&self, before: &Value, world: &World, events: &[Event]) -> bool {
        events.iter().any(self.tells) || (self.read)(world) != *before
    }
}

impl<'a> Past<'a> {
    pub fn new(run: &'a mut Run<World>) -> Self {
        Self { run, progress: Progress::endless("ticks played again") }
    }

    pub fn first_tick(&self) -> Tick {
        self.run.playback.first_tick()
    }

    /// The state after `tick`.
    pub fn world(&mut self, tick: Tick) -> Result<&World> {
        self.run.seek(tick)?;
        Ok(self.run.world())
    }

    /// The ticks that were played among `ticks`, cut at keyframes. The latest are last.
    pub fn stretches(&self, ticks: RangeInclusive<Tick>) -> Vec<RangeInclusive<Tick>> {
        let (before, last) = (ticks.start().saturating_sub(1).max(self.first_tick()), *ticks.end());
        let mut cuts = self.run.playback.keyframes();
        cuts.retain(|&cut| before < cut && cut < last);
        let cuts = [&[before], &cuts[..], &[last]].concat();
        cuts.windows(2).map(|cut| cut[0] + 1..=cut[1]).filter(|ticks| !ticks.is_empty()).collect()
    }

    /// Calls `visit` for each tick, with what `prepare` made of the state before it.
    pub fn play<B>(
        &mut self,
        ticks: RangeInclusive<Tick>,
        prepare: impl Fn(&World) -> B,
        mut visit: impl FnMut(B, Step<'_, World>),
    ) -> Result<()> {
        self.run.seek(ticks.start() - 1)?;
        for _ in ticks {
            let before = prepare(self.run.world());
            let Some(step) = self.run.step()? else { break };
            visit(before, step);
            self.progress.advance(1);
        }
        Ok(())
    }

    /// The latest tick up to `until` in which `look` finds something.
    pub fn latest<B, T>(
        &mut self,
        until: Tick,
        prepare: impl Fn(&World) -> B,
        look: impl Fn(B, &Step<'_, World>) -> Option<T>,
    ) -> Result<Option<(Tick, T)>> {
        let (mut stretches, mut found) = (self.stretches(0..=until), None);
        while found.is_none()
            && let Some(ticks) = stretches.pop()
        {
            self.play(ticks, &prepare, |before, step| {
                found =
                    look(before, &step).map(|it| (step.world.current_tick(), it)).or(found.take());
            })?;
        }
        Ok(found)
    }

    /// The latest tick up to `until` that changed `watch`.
    pub fn last_change(&mut self, until: Tick, watch: &Watch) -> Result<Option<Tick>> {
        let look = |before, step: &Step<World>| {
            watch.changed(&before, step.world, step.events).then_some(())
        };
        Ok(self.latest(until, watch.read, look)?.map(|(tick, ())| tick))
    }

    /// What `look` makes of one tick.
    pub fn at<T: Default>(&mut self, tick: Tick, look: impl Fn(Step<'_, World>) -> T) -> Result<T> {
        let mut seen = T::default();
        self.play(tick..=tick, |_| (), |(), step| seen = look(step))?;
        Ok(seen)
    }
}
