//! The Warcraft day phase: one exact clock, and a false time that may stand in front of it.
//! Everything that follows the day reads the effective time from here.

mod calendar;
mod explain;
mod hud;
mod trigger;

use serde::{Deserialize, Serialize};

use calendar::Calendar;
use trigger::Change;
pub(crate) use trigger::Triggers;

use crate::config::{Ability, LAST_FALSE_HOUR};
use crate::hash::{Fields, Hashed};
use crate::invariant::{Invalid, MAX_COUNT, ensure};
use crate::quantity::{MINUTE_MS, YEAR_MS, clock_face, duration_ms};
use crate::rejection::{Applied, Taken, narrow, require};
use crate::step::Step;
use crate::system::System;
use crate::then::Queue;
use crate::view::Field::{self, Leaf, Tree};
use crate::view::{Path, Read};
use crate::{Cause, Command, Config, Event, Hours, Name, Reason, Seconds, Thousandths};

/// A scale of 1, in thousandths.
const FULL_PACE: u32 = 1000;
const FASTEST: u32 = 1000 * FULL_PACE;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Day {
    canonical_ms: u64,
    /// The part of a millisecond that the clock has run past `canonical_ms`.
    remainder: u64,
    suspended: bool,
    scale: u32,
    false_time: Option<FalseTime>,
    cheats: bool,
    /// The midnights that the real clock has run past while config had it count them.
    #[serde(default)]
    number: u64,
    /// What this tick's commands asked for. The update of the same tick uses it up, so no state
    /// between ticks has any.
    #[serde(skip)]
    queued: Queued,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FalseTime {
    pub ms: u64,
    pub ticks_left: u64,
}

#[derive(Clone, Debug, Default)]
struct Queued {
    set_ms: Option<u64>,
    /// A false time that is not yet initialised.
    false_time: Option<FalseTime>,
}

impl Day {
    pub fn effective_ms(&self) -> u64 {
        self.false_time.map_or(self.canonical_ms, |false_time| false_time.ms)
    }

    pub fn is_night(&self, config: &Config) -> bool {
        Calendar::of(config).is_night(self.effective_ms())
    }

    pub fn phase(&self, config: &Config) -> u16 {
        Calendar::of(config).phase(self.effective_ms())
    }

    pub fn number(&self, config: &Config) -> Option<u64> {
        config.day.count.then_some(self.number)
    }

    pub fn scale(&self) -> Thousandths {
        Thousandths::from_thousandths(self.scale.into())
    }

    pub fn apply(
        &mut self,
        command: &Command,
        triggers: &Triggers,
        queue: &mut Queue,
        step: &mut Step<'_>,
    ) -> Taken {
        let config = step.config;
        match *command {
            Command::SetTimeOfDay { hours } => self.set(hours, config)?,
            Command::SuspendTimeOfDay { on } => self.suspended = on,
            Command::SetTimeScale { scale } => {
                self.scale = narrow(scale.thousandths(), 0..=FASTEST.into())?;
            }
            Command::SetFalseTime { hour, minute, seconds } => {
                triggers.fire(self.falsify(hour, minute, seconds, config)?, queue, step);
            }
            Command::UseItem { ref ability } => {
                triggers.fire(self.use_item(ability, config)?, queue, step);
            }
            Command::SetCheats { on } => self.cheats = on,
            Command::Day {} => self.cheat_to(Calendar::of(config).midday_ms())?,
            Command::Night {} => self.cheat_to(Calendar::of(config).midnight_ms())?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn set(&mut self, hours: Hours, config: &Config) -> Applied {
        require(!hours.is_saturated(), Reason::OutOfRange)?;
        self.queued.set_ms = Some(Calendar::of(config).wrap(hours.ms()));
        Ok(())
    }

    fn cheat_to(&mut self, middle_ms: Option<u64>) -> Applied {
        require(self.cheats, Reason::CheatsOff)?;
        self.queued.set_ms = Some(middle_ms.ok_or(Reason::NoSuchPhase)?);
        Ok(())
    }

    /// Dropping a false time that was showing uncovers the canonical time, which is a change.
    fn falsify(
        &mut self,
        hour: i64,
        minute: i64,
        seconds: Seconds,
        config: &Config,
    ) -> Result<Change, Reason> {
        let minutes =
            narrow::<i64>(hour, 0..=LAST_FALSE_HOUR)? * 60 + narrow::<i64>(minute, 0..=59)?;
        let ms = Calendar::of(config).wrap(minutes * MINUTE_MS.cast_signed());
        self.queued.false_time =
            Some(FalseTime { ms, ticks_left: duration_ms(seconds)? / config.frame() });
        let before_ms = self.effective_ms();
        self.false_time = None;
        Ok(Change {
            before_ms,
            after_ms: self.canonical_ms,
            progress_ms: 0,
            cause: Cause::FalseTime,
        })
    }

    fn use_item(&mut self, ability: &Name, config: &Config) -> Result<Change, Reason> {
        match config.abilities.get(ability) {
            Some(&Ability::FalseTime { hour, minute, seconds }) => {
                self.falsify(hour, minute, seconds, config)
            }
            _ => Err(Reason::UnknownAbility),
        }
    }

    /// The day update, then `dawn` or `dusk` if night differs from the tick before.
    pub fn update(&mut self, was_night: bool, step: &mut Step<'_>) -> Change {
        let before_ms = self.effective_ms();
        let queued = core::mem::take(&mut self.queued);
        let (cause, progress_ms) = if let Some(false_time) = queued.false_time.or(self.false_time) {
            self.age_false_time(false_time, queued.set_ms, step);
            (Cause::FalseTime, 0)
        } else if let Some(ms) = queued.set_ms {
            (self.canonical_ms, self.remainder) = (ms, 0);
            (Cause::Set, 0)
        } else {
            (Cause::Clock, if self.suspended { 0 } else { self.advance(step.config) })
        };
        let ms = self.effective_ms();
        match (was_night, self.is_night(step.config)) {
            (true, false) => step.events.push(Event::Dawn { ms, cause }),
            (false, true) => step.events.push(Event::Dusk { ms, cause }),
            _ => {}
        }
        Change { before_ms, after_ms: ms, progress_ms, cause }
    }

    fn age_false_time(
        &mut self,
        mut false_time: FalseTime,
        set_ms: Option<u64>,
        step: &mut Step<'_>,
    ) {
        if let Some(ms) = set_ms {
            false_time.ms = ms - ms % MINUTE_MS;
            step.events.push(Event::FalseTimeRetarget { ms: false_time.ms });
        }
        if self.false_time.is_none() {
            step.events.push(Event::FalseTimeStart { ms: false_time.ms });
        }
        false_time.ticks_left = false_time.ticks_left.saturating_sub(1);
        self.false_time = (false_time.ticks_left > 0).then_some(false_time);
        if self.false_time.is_none() {
            step.events.push(Event::FalseTimeEnd {});
        }
    }

    /// Adds `frame × day × scale / length` and carries the remainder, so the clock never drifts.
    fn advance(&mut self, config: &Config) -> u128 {
        let (day_ms, divisor) =
            (u128::from(Calendar::of(config).day_ms), u128::from(divisor(config)));
        let dividend = u128::from(config.frame()) * day_ms * u128::from(self.scale)
            + u128::from(self.remainder);
        let Some(progress_ms) = dividend.checked_div(divisor) else { return 0 };
        self.remainder = (dividend - progress_ms * divisor) as u64;
        let reached_ms = u128::from(self.canonical_ms) + progress_ms;
        self.canonical_ms = (reached_ms % day_ms) as u64;
        if config.day.count {
            self.number =
                (u128::from(self.number) + reached_ms / day_ms).min(MAX_COUNT.into()) as u64;
        }
        progress_ms
    }

    fn check(&self, config: &Config) -> Result<(), Invalid> {
        let latest_ms = self.canonical_ms.max(self.effective_ms());
        ensure(latest_ms < Calendar::of(config).day_ms, "the time of day lies outside the day")?;
        ensure(
            self.remainder < divisor(config).max(1),
            "the day's remainder is a millisecond or more",
        )?;
        ensure(self.scale <= FASTEST, "the day's scale is over 1000")?;
        ensure(self.number <= MAX_COUNT, "the day's number is out of range")?;
        let lives = 1..=YEAR_MS.unsigned_abs() / config.frame();
        ensure(
            self.false_time.is_none_or(|f| lives.contains(&f.ticks_left)),
            "the false time's life is out of range",
        )
    }

    pub fn view(&self, config: &Config, path: Path<'_>) -> Read {
        path.record::<(&Self, &Config)>(
            Some((self, config)),
            &[
                ("ms", Leaf(|(day, _)| day.effective_ms().into())),
                ("time", Leaf(|(day, _)| clock_face(day.effective_ms()).into())),
                (
                    "hours",
                    Field::Hours(|(day, _)| Hours::from_ms(day.effective_ms().cast_signed())),
                ),
                ("canonical_ms", Leaf(|(day, _)| day.canonical_ms.into())),
                ("night", Leaf(|(day, config)| day.is_night(config).into())),
                ("suspended", Leaf(|(day, _)| day.suspended.into())),
                ("scale", Field::Thousandths(|(day, _)| day.scale())),
                ("dawn_ms", Leaf(|(_, config)| config.day.dawn.ms().into())),
                ("dusk_ms", Leaf(|(_, config)| config.day.dusk.ms().into())),
                ("span_ms", Leaf(|(_, config)| config.day.hours.ms().into())),
                ("false_time", Tree(|(day, _), path| FalseTime::view(day.false_time, path))),
                ("number", Leaf(|(day, config)| day.number(config).into())),
            ],
        )
    }
}

/// What the remainder is a fraction of.
fn divisor(config: &Config) -> u64 {
    config.day.length.ms().unsigned_abs() * u64::from(FULL_PACE)
}

impl FalseTime {
    fn view(false_time: Option<Self>, path: Path<'_>) -> Read {
        path.record::<Self>(
            false_time,
            &[("ms", Leaf(|f| f.ms.into())), ("ticks_left", Leaf(|f| f.ticks_left.into()))],
        )
    }
}

impl System for Day {
    type Stored = Self;

    fn new(config: &Config) -> Self {
        Self {
            canonical_ms: Calendar::of(config).wrap(config.day.start.ms()),
            remainder: 0,
            suspended: false,
            scale: FULL_PACE,
            false_time: None,
            cheats: false,
            number: 0,
            queued: Queued::default(),
        }
    }

    fn store(&self) -> Self {
        self.clone()
    }

    fn restore(stored: Self, config: &Config, _: u64) -> Result<Self, Invalid> {
        stored.check(config).and(Ok(stored))
    }

    /// Keeps the fraction of the day, and the seconds that a false time has left.
    fn reconfigure(&mut self, old: &Config, new: &Config, _: u64) {
        let rescale = |value: u64, from: u64, to: u64| {
            (u128::from(value) * u128::from(to))
                .checked_div(from.into())
                .map_or(0, |scaled| scaled as u64)
        };
        let (old_day_ms, new_day_ms) = (Calendar::of(old).day_ms, Calendar::of(new).day_ms);
        self.canonical_ms = rescale(self.canonical_ms, old_day_ms, new_day_ms);
        self.remainder = rescale(self.remainder, divisor(old), divisor(new));
        if let Some(false_time) = &mut self.false_time {
            false_time.ms = rescale(false_time.ms, old_day_ms, new_day_ms);
            false_time.ticks_left = rescale(false_time.ticks_left, new.frame(), old.frame()).max(1);
        }
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        [self as _]
    }
}

impl Hashed for Day {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.canonical_ms);
        fields.number(2, self.remainder);
        fields.number(3, self.suspended);
        fields.number(4, self.scale ^ FULL_PACE);
        fields.optional(5, self.false_time.map(|false_time| false_time.ms));
        fields.optional(6, self.false_time.map(|false_time| false_time.ticks_left));
        fields.number(7, self.cheats);
        fields.number(8, self.number);
    }
}
