//! Ties stored units to a config: on loading, and when the map's data has changed.

use super::unit::{Leg, Order, Stats, Unit};
use super::{MAX_UNITS, Units};
use crate::config::{FARTHEST_RANGE, LAST_SIDE, MOST_STRENGTH};
use crate::quantity::{Position, YEAR_MS, length};
use crate::state::{InvalidState, ensure, exists};
use crate::{Config, ConfigError};

impl Units {
    /// Checks what was loaded, and rebuilds the caches.
    pub fn restore(&mut self, config: &Config, time_ms: u64) -> Result<(), InvalidState> {
        ensure(self.all.len() <= MAX_UNITS, "there are too many units")?;
        self.sides.check()?;
        self.sides.refresh(config);
        let restore = |unit: &Unit| {
            let stats = exists(
                Stats::of(&unit.kind, unit.strength, config),
                "a unit's kind is not in the config",
            )?;
            let unit = Unit { stats, ..unit.clone() };
            let is_enemy =
                |target| self.all.get(&target).is_some_and(|other| other.side != unit.side);
            ensure(unit.target.is_none_or(is_enemy), "a unit's target is no enemy")?;
            unit.check(config, time_ms).and(Ok(unit))
        };
        let units: alloc::vec::Vec<_> = self.all.values().map(restore).collect::<Result<_, _>>()?;
        self.all.replace_values(units.into_iter());
        Ok(())
    }

    /// Units keep their place and their hit points, up to the new maximum. On an error, nothing
    /// has changed.
    pub fn reconfigure(&mut self, config: &Config, time_ms: u64) -> Result<(), ConfigError> {
        let refit = |unit: &Unit| match Stats::of(&unit.kind, unit.strength, config) {
            Some(stats) => Ok(unit.clone().refit(stats, config, time_ms)),
            None => {
                Err(ConfigError::new(&unit.kind, "there are units of this kind").under("kinds"))
            }
        };
        let units: alloc::vec::Vec<_> = self.all.values().map(refit).collect::<Result<_, _>>()?;
        self.all.replace_values(units.into_iter());
        self.change_sides().refresh(config);
        Ok(())
    }
}

impl Unit {
    fn refit(mut self, stats: Stats, config: &Config, time_ms: u64) -> Self {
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
        Self { stats, ..self }
    }

    fn check(&self, config: &Config, time_ms: u64) -> Result<(), InvalidState> {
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
            self.acquire.is_none_or(|range| length(range.bits(), FARTHEST_RANGE).is_ok()),
            "a unit's acquire range is out of range",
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
