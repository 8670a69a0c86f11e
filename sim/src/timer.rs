//! Timers. They follow `time_ms`, whatever the day phase does, and a repeating one never drifts.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::hash::{Fields, Hashed, digest_of};
use crate::invariant::{Invalid, MAX_COUNT, ensure};
use crate::quantity::{YEAR_MS, duration_ms};
use crate::rejection::{Applied, Taken, require};
use crate::step::Step;
use crate::system::System;
use crate::table::Table;
use crate::then::Queue;
use crate::view::{Field, Path, Read};
use crate::{Command, Config, Event, Name, Reason, Seconds, Then};

const MAX_TIMERS: usize = 10_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Timers {
    started: u64,
    running: Table<Name, Timer>,
    /// A cache: the running timers in the order in which they fire.
    #[serde(skip)]
    due: BTreeMap<(u64, u64), Name>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Timer {
    deadline_ms: u64,
    /// Its place among all the timers ever started.
    order: u64,
    /// 0 unless it repeats.
    period_ms: u64,
    then: Then,
}

impl Timers {
    pub fn apply(&mut self, command: &Command, step: &Step<'_>) -> Taken {
        match command {
            Command::StartTimer { name, seconds, repeat, then } => {
                self.start(name, *seconds, *repeat, then, step)?;
            }
            Command::CancelTimer { name } => self.cancel(name)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn start(
        &mut self,
        name: &Name,
        seconds: Seconds,
        repeat: bool,
        then: &Then,
        step: &Step<'_>,
    ) -> Applied {
        let wait_ms = duration_ms(seconds)?;
        require(!repeat || wait_ms >= step.config.frame(), Reason::OutOfRange)?;
        require(self.started < MAX_COUNT, Reason::Full)?;
        require(self.remove(name).is_some() || self.running.len() < MAX_TIMERS, Reason::Full)?;
        self.started += 1;
        let period_ms = if repeat { wait_ms } else { 0 };
        let timer = Timer {
            deadline_ms: step.time_ms + wait_ms,
            order: self.started,
            period_ms,
            then: then.clone(),
        };
        self.insert(name.clone(), timer);
        Ok(())
    }

    fn cancel(&mut self, name: &Name) -> Applied {
        self.remove(name).map(drop).ok_or(Reason::UnknownTimer)
    }

    pub fn fire(&mut self, queue: &mut Queue, step: &mut Step<'_>) {
        while let Some((_, name)) =
            self.due.first_key_value().filter(|((due_ms, _), _)| *due_ms <= step.time_ms)
        {
            let name = name.clone();
            let Some(mut timer) = self.remove(&name) else { break };
            step.events.push(Event::Timer { name: name.clone() });
            queue.push(&timer.then, &mut step.events);
            // More than one period passes only if a load has made the frame longer than it.
            if let Some(missed) = (step.time_ms - timer.deadline_ms).checked_div(timer.period_ms) {
                timer.deadline_ms += (missed + 1) * timer.period_ms;
                self.insert(name, timer);
            }
        }
    }

    fn insert(&mut self, name: Name, timer: Timer) {
        self.due.insert((timer.deadline_ms, timer.order), name.clone());
        self.running.insert(name, timer);
    }

    fn remove(&mut self, name: &Name) -> Option<Timer> {
        self.running
            .remove(name)
            .inspect(|timer| drop(self.due.remove(&(timer.deadline_ms, timer.order))))
    }

    fn check_and_index(&mut self, time_ms: u64) -> Result<(), Invalid> {
        let year_ms = YEAR_MS.unsigned_abs();
        ensure(
            self.running.len() <= MAX_TIMERS && self.started <= MAX_COUNT,
            "there are too many timers",
        )?;
        for timer in self.running.values() {
            ensure(
                (time_ms + 1..=time_ms + year_ms).contains(&timer.deadline_ms),
                "a timer is past or too far off",
            )?;
            ensure(timer.period_ms <= year_ms, "a timer's period is over a year")?;
        }
        let orders = self.running.values().map(|timer| timer.order);
        ensure(
            crate::invariant::are_distinct_counts(orders, self.started),
            "the timers' order of starting is broken",
        )?;
        self.due = self
            .running
            .iter()
            .map(|(name, timer)| ((timer.deadline_ms, timer.order), name.clone()))
            .collect();
        Ok(())
    }

    pub fn view(&self, path: Path<'_>) -> Read {
        path.named(
            &self.running,
            &[("deadline_ms", Field::Leaf(|timer: &Timer| timer.deadline_ms.into()))],
        )
    }
}

impl System for Timers {
    type Stored = Self;

    fn new(_: &Config) -> Self {
        Self::default()
    }

    fn store(&self) -> Self {
        self.clone()
    }

    fn restore(mut stored: Self, _: &Config, time_ms: u64) -> Result<Self, Invalid> {
        stored.check_and_index(time_ms).and(Ok(stored))
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        [self as _]
    }
}

impl Hashed for Timers {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.started);
        fields.sum(2, self.running.sum());
    }
}

impl Hashed for Timer {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.deadline_ms);
        fields.number(2, self.order);
        fields.number(3, self.period_ms);
        fields.digest(4, digest_of(self.then.commands()));
    }
}
