//! A map played by itself, with no player and no scenario.

use std::sync::Arc;

use daystep_replay::recording::Author;
use daystep_replay::script::{Observer, Script};
use daystep_sim::{Command, Config, Event, World};
use serde_json::{Map, Value, json};

use crate::notes::Error;
use crate::triggers::{MapScript, Triggers};

/// No day counts as longer than this.
const LONGEST_DAY_MS: u64 = 7_200_000;
/// About a second's work.
const HEAVY_STEPS: u64 = 50_000_000;
/// The ticks that count as the map's start, for its units and their names.
pub const START_TICKS: usize = 10;
const MAX_COMMANDS: usize = 4_000_000;

/// Each item is a tick: its commands with their authors, and its events. It ends when the clock has
/// run through its days. While the clock stands still, a day counts as 8 minutes. A heavy script is
/// stopped, with a warning, once its units are uncertain and playing it on could settle nothing.
#[non_exhaustive]
pub struct Rehearsal {
    /// The world after the last tick.
    pub world: World,
    /// The map's script, which has seen that tick.
    pub triggers: Triggers,
    first: Vec<Command>,
    days: u64,
    /// How far the clock has run, in thousandths of a millisecond at its usual pace.
    run: u64,
    is_suspended: bool,
    /// The steps at which to see whether the script may be stopped.
    budget: Option<u64>,
}

impl Rehearsal {
    pub(crate) fn new(
        config: &Map<String, Value>,
        script: &Arc<MapScript>,
        first: Vec<Command>,
        days: u32,
    ) -> Result<Self, Error> {
        let unfit = |why| Error(format!("the map's settings make no world: {why}"));
        let mut config = Value::from(config.clone());
        config["script"] = json!({"name": script.name});
        let world = Script::<World>::default().start(None, &config).map_err(unfit)?;
        let triggers = Triggers::of(&world, Some(script.clone()));
        Ok(Self {
            world,
            triggers,
            first,
            days: days.into(),
            run: 0,
            is_suspended: false,
            budget: Some(HEAVY_STEPS),
        })
    }

    /// The commands of all the ticks that are left, each with its time in milliseconds. Those of the
    /// first tick have 0. For this, even a heavy script is played to the end.
    pub fn commands(&mut self) -> Result<Vec<(u64, Command)>, Error> {
        let mut all = Vec::new();
        self.budget = None;
        while let Some((commands, _)) = self.next() {
            let ms = if self.world.current_tick() == 1 { 0 } else { self.world.time_ms() };
            all.extend(commands.into_iter().map(|(command, _)| (ms, command)));
            if all.len() > MAX_COMMANDS {
                return Err(Error(
                    "the map's first day is over the limit of 4,000,000 commands".into(),
                ));
            }
        }
        Ok(all)
    }
}

impl Iterator for Rehearsal {
    type Item = (Vec<(Command, Author)>, Vec<Event>);

    fn next(&mut self) -> Option<Self::Item> {
        let ms = |config: &Config| config.day.length.ms().unsigned_abs();
        let pace = |it: &Self| {
            it.world.time_scale().thousandths().unsigned_abs() * u64::from(!it.is_suspended)
        };
        let (day_ms, days_ms) = (ms(self.world.config()), self.world.time_ms() / self.days.max(1));
        let is_over = match pace(self) * day_ms {
            0 => days_ms >= ms(&Config::default()),
            _ => self.run >= self.days * day_ms * 1000 || days_ms >= LONGEST_DAY_MS,
        };
        if is_over {
            return None;
        }
        if let Some(budget) =
            self.budget.as_mut().filter(|_| self.world.current_tick() > START_TICKS as u64)
        {
            *budget *= if self.triggers.retire(*budget) { 2 } else { 1 };
        }
        let mut acts = self.triggers.act(&self.world);
        acts.extend(self.first.drain(..).map(|command| (command, "the map's files".into())));
        let commands = Vec::from_iter(acts.iter().map(|it| it.0.clone()));
        for command in &commands {
            if let Command::SuspendTimeOfDay { on } = command {
                self.is_suspended = *on;
            }
        }
        let events = self.world.tick(&commands).events;
        self.triggers.observe(&self.world, &events);
        self.run += pace(self) * self.world.config().frame_ms.unsigned_abs();
        Some((acts, events))
    }
}
