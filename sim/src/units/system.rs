//! Ties stored units to a config: on loading, and when the map's data has changed.

use super::unit::{Leg, Stats, Unit};
use super::{MAX_UNITS, Units};
use crate::config::{FARTHEST_RANGE, LAST_SIDE, MOST_STRENGTH};
use crate::hash::Hashed;
use crate::invariant::{Invalid, ensure};
use crate::quantity::{Position, YEAR_MS, length};
use crate::system::System;
use crate::{Config, ConfigError, Order};

impl System for Units {
    type Stored = Self;

    fn new(config: &Config) -> Self {
        let mut units = Self::default();
        units.sides.refresh(config);
        units
    }

    fn store(&self) -> Self {
        self.clone()
    }

    fn restore(mut stored: Self, config: &Config, time_ms: u64) -> Result<Self, Invalid> {
        ensure(stored.all.len() <= MAX_UNITS, "there are too many units")?;
        ensure(stored.accept(config).is_ok(), "a unit's kind is not in the config")?;
        stored.sides.check()?;
        stored.sides.refresh(config);
        stored.all.edit_where(|_| true, |unit| unit.stats = stored.sides.stats_of(unit, config));
        for unit in stored.all.values() {
            // It may be an ally for one tick, after a new config.
            let is_other = |target| stored.all.get(&target).is_some_and(|it| it.side != unit.side);
            ensure(unit.target.is_none_or(is_other), "a unit's target is no enemy")?;
            unit.check(config, time_ms)?;
        }
        Ok(Self { at_rest: None, ..stored })
    }

    fn accept(&self, new: &Config) -> Result<(), ConfigError> {
        match self.all.values().find(|unit| !new.kinds.contains_key(&unit.kind)) {
            Some(unit) => {
                Err(ConfigError::new(&unit.kind, "there are units of this kind").under("kinds"))
            }
            None => Ok(()),
        }
    }

    /// Units keep their place and their hit points, up to the new maximum.
    fn reconfigure(&mut self, _: &Config, new: &Config, time_ms: u64) {
        self.all
            .edit_where(|_| true, |unit| unit.refit(self.sides.stats_of(unit, new), new, time_ms));
        self.sides.refresh(new);
        self.at_rest = None;
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        [self as _]
    }
}

impl Unit {
    fn refit(&mut self, stats: Stats, config: &Config, time_ms: u64) {
        if stats.speed != self.stats.speed {
            self.leg = self.leg.map(|leg| Leg { from: self.position, since_ms: time_ms, ..leg });
        }
        if self.hp >= stats.hp {
            (self.hp, self.remainder) = (stats.hp, 0);
        }
        if stats.fade_ms.is_none() {
            self.fading_until_ms = None;
        }
        self.asleep &= self.side == config.units.creep_side();
        self.stats = stats;
    }

    fn check(&self, config: &Config, time_ms: u64) -> Result<(), Invalid> {
        let is_level = |Position([.., z]): Position| z == 0;
        let is_under_way =
            |leg: Leg| is_level(leg.from) && is_level(leg.to) && leg.since_ms <= time_ms;
        let is_hp = self.hp.thousandths() > 0
            && (self.hp, self.remainder) <= (self.stats.hp, 0)
            && self.remainder < 1000;
        let deadlines = time_ms + 1..=time_ms + YEAR_MS.unsigned_abs();
        let is_fade = |until_ms| {
            deadlines.contains(&until_ms) && !self.melded && self.stats.fade_ms.is_some()
        };
        ensure(
            self.side <= LAST_SIDE && is_level(self.position),
            "a unit's side or position is out of range",
        )?;
        ensure(is_hp, "a unit's hit points are out of range")?;
        ensure(
            self.leg.is_some_and(is_under_way) == (self.order == Order::Move),
            "a unit's move is broken",
        )?;
        ensure(
            self.leg.is_none() || self.order == Order::Move && self.target.is_none(),
            "a unit's move is broken",
        )?;
        ensure(self.order != Order::Attack || self.target.is_some(), "a unit attacks nothing")?;
        ensure(self.fading_until_ms.is_none_or(is_fade), "a unit's fade is broken")?;
        ensure(
            self.is_idle() || !self.melded && self.fading_until_ms.is_none(),
            "a busy unit melds",
        )?;
        ensure(
            self.acquire
                .into_iter()
                .chain(self.sight)
                .all(|it| length(it.bits(), FARTHEST_RANGE).is_ok()),
            "a unit's acquire range or sight is out of range",
        )?;
        ensure(
            self.awake_until_ms.is_none_or(|until_ms| deadlines.contains(&until_ms)),
            "a unit is kept awake until a time that is past or too far off",
        )?;
        let strengths = -MOST_STRENGTH..=MOST_STRENGTH;
        ensure(
            strengths.contains(&self.strength.unwrap_or(0)),
            "a unit's strength is out of range",
        )?;
        let may_sleep = self.side == config.units.creep_side() && self.is_drowsy();
        ensure(may_sleep || !self.asleep, "a unit sleeps that could not")
    }
}
