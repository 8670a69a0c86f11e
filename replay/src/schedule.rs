//! Commands laid out by tick: what a script or a recording asks a simulation to play.

use std::collections::BTreeMap;

use crate::Tick;

/// Commands by the tick in which they run. Those of one tick keep their order.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule<C>(BTreeMap<Tick, Vec<C>>);

impl<C> Default for Schedule<C> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<C> Schedule<C> {
    /// Adds a command after the others of its tick. No tick 0 is ever played, so 0 means 1.
    pub fn push(&mut self, tick: Tick, command: C) {
        // Most ticks of a long script have one command, and a Vec would start with room for four.
        self.0.entry(tick.max(1)).or_insert_with(|| Vec::with_capacity(1)).push(command);
    }

    /// The commands of one tick.
    pub fn at(&self, tick: Tick) -> &[C] {
        self.0.get(&tick).map_or(&[], Vec::as_slice)
    }

    /// Every command with its tick, in the order of play.
    pub fn iter(&self) -> impl Iterator<Item = (Tick, &C)> {
        self.0
            .iter()
            .flat_map(|(&tick, commands)| commands.iter().map(move |command| (tick, command)))
    }

    /// The last tick that has a command.
    pub fn last_tick(&self) -> Option<Tick> {
        self.0.keys().next_back().copied()
    }
}

impl<C> FromIterator<(Tick, C)> for Schedule<C> {
    fn from_iter<I: IntoIterator<Item = (Tick, C)>>(commands: I) -> Self {
        let mut schedule = Self::default();
        for (tick, command) in commands {
            schedule.push(tick, command);
        }
        schedule
    }
}
