//! Triggers on the time of day. One fires when its condition goes from false to true.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::calendar::Calendar;
use crate::hash::{Fields, Hashed, digest_of};
use crate::invariant::{Invalid, MAX_COUNT, are_distinct_counts, ensure};
use crate::quantity::format_time;
use crate::rejection::{Applied, Taken, require};
use crate::step::Step;
use crate::system::System;
use crate::table::Table;
use crate::then::Queue;
use crate::view::Field::Leaf;
use crate::view::{Path, Read, json};
use crate::{Cause, Command, Config, Event, Explanation, Hours, Name, Op, Reason, Then};

const MAX_TRIGGERS: usize = 10_000;

/// A move of the effective time.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub before_ms: u64,
    pub after_ms: u64,
    /// How far ordinary progression went, which may be more than a day; 0 for a jump.
    pub progress_ms: u128,
    pub cause: Cause,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Triggers {
    added: u64,
    armed: Table<Name, Trigger>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Trigger {
    /// Its place among all the triggers ever added.
    order: u64,
    op: Op,
    hours: Hours,
    then: Then,
}

impl Triggers {
    pub fn apply(&mut self, command: &Command) -> Taken {
        match command {
            Command::AddTrigger { name, op, hours, then } => self.add(name, *op, *hours, then)?,
            Command::RemoveTrigger { name } => self.remove(name)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn add(&mut self, name: &Name, op: Op, hours: Hours, then: &Then) -> Applied {
        require(!self.armed.contains_key(name), Reason::Exists)?;
        require(self.armed.len() < MAX_TRIGGERS && self.added < MAX_COUNT, Reason::Full)?;
        self.added += 1;
        self.armed
            .insert(name.clone(), Trigger { order: self.added, op, hours, then: then.clone() });
        Ok(())
    }

    fn remove(&mut self, name: &Name) -> Applied {
        self.armed.remove(name).map(drop).ok_or(Reason::UnknownTrigger)
    }

    pub fn fire(&self, change: Change, queue: &mut Queue, step: &mut Step<'_>) {
        if self.armed.is_empty() || change.before_ms == change.after_ms && change.progress_ms == 0 {
            return;
        }
        let day_ms = Calendar::of(step.config).day_ms;
        let mut fired: Vec<_> =
            self.armed.iter().filter(|(_, trigger)| trigger.fires(change, day_ms)).collect();
        fired.sort_unstable_by_key(|(_, trigger)| trigger.order);
        for (name, trigger) in fired {
            step.events.push(Event::Trigger {
                name: name.clone(),
                ms: change.after_ms,
                cause: change.cause,
            });
            queue.push(&trigger.then, &mut step.events);
        }
    }

    pub fn explain(&self, name: &Name, ms: u64, config: &Config) -> Explanation {
        let Some(trigger) = self.armed.get(name) else {
            let reason = "it has not been added, or has been removed";
            return Explanation::new(false, format!("there is no trigger {name}"), reason);
        };
        let day_ms = Calendar::of(config).day_ms;
        let holds = trigger.holds(ms, day_ms);
        let claim = format!("the condition of trigger {name} is {holds}");
        Explanation::new(holds, claim, trigger.describe(ms, day_ms))
    }

    fn check(&self) -> Result<(), Invalid> {
        ensure(
            self.armed.len() <= MAX_TRIGGERS && self.added <= MAX_COUNT,
            "there are too many triggers",
        )?;
        let orders = self.armed.values().map(|trigger| trigger.order);
        ensure(are_distinct_counts(orders, self.added), "the triggers' order of adding is broken")
    }

    pub fn view(&self, path: Path<'_>) -> Read {
        path.named::<Trigger>(
            &self.armed,
            &[("op", Leaf(|t| json(t.op))), ("ms", Leaf(|t| t.hours.ms().into()))],
        )
    }
}

impl Trigger {
    fn fires(&self, change: Change, day_ms: u64) -> bool {
        let enters = self.holds(change.after_ms, day_ms) && !self.holds(change.before_ms, day_ms);
        enters || self.op == Op::Eq && self.is_stepped_over(change, day_ms)
    }

    fn holds(&self, ms: u64, day_ms: u64) -> bool {
        let order = ms.cast_signed().cmp(&self.hours.ms());
        match self.op {
            Op::Lt => order.is_lt(),
            Op::Le => order.is_le(),
            Op::Eq => self.moment_ms(day_ms) == Some(ms),
            Op::Ge => order.is_ge(),
            Op::Gt => order.is_gt(),
            Op::Ne => order.is_ne(),
        }
    }

    fn describe(&self, ms: u64, day_ms: u64) -> String {
        let relation = match self.op {
            Op::Lt => "before",
            Op::Le => "at or before",
            Op::Eq => "at",
            Op::Ge => "at or after",
            Op::Gt => "after",
            Op::Ne => "other than",
        };
        let value =
            u64::try_from(self.hours.ms()).map_or_else(|_| self.hours.to_string(), format_time);
        let samples =
            [0, day_ms - 1, self.moment_ms(day_ms).unwrap_or(0)].map(|ms| self.holds(ms, day_ms));
        let outlook = match (self.holds(ms, day_ms), self.op) {
            _ if samples == [true; 3] => "; that is true all day, so it can never fire",
            _ if samples == [false; 3] => "; no time of this map's day is, so it can never fire",
            (true, Op::Eq) | (false, _) => "",
            (true, _) => "; it fires only on becoming true, so it must be false first",
        };
        format!(
            "it waits for a time {relation} {value}, and the time is {}{outlook}",
            format_time(ms)
        )
    }

    /// Maps rely on "equal to 6.00", and a tick rarely lands on it.
    fn is_stepped_over(&self, change: Change, day_ms: u64) -> bool {
        let ahead_ms = |moment_ms| (moment_ms + day_ms - change.before_ms - 1) % day_ms + 1;
        self.moment_ms(day_ms)
            .is_some_and(|moment_ms| u128::from(ahead_ms(moment_ms)) <= change.progress_ms)
    }

    /// The moment of the day that `eq` means. Maps write midnight as "equal to 24.00".
    fn moment_ms(&self, day_ms: u64) -> Option<u64> {
        u64::try_from(self.hours.ms()).ok().filter(|&ms| ms <= day_ms).map(|ms| ms % day_ms)
    }
}

impl System for Triggers {
    type Stored = Self;

    fn new(_: &Config) -> Self {
        Self::default()
    }

    fn store(&self) -> Self {
        self.clone()
    }

    fn restore(stored: Self, _: &Config, _: u64) -> Result<Self, Invalid> {
        stored.check().and(Ok(stored))
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        [self as _]
    }
}

impl Hashed for Triggers {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.added);
        fields.sum(2, self.armed.sum());
    }
}

impl Hashed for Trigger {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.order);
        fields.number(2, self.op as u8);
        fields.signed(3, self.hours.ms());
        fields.digest(4, digest_of(self.then.commands()));
    }
}
