//! The shape of a map's day: how long it is, and which part of it is night.

use crate::Config;

/// Daylight is `dawn_ms..dusk_ms`, which may be empty or the whole day.
#[derive(Clone, Copy)]
pub(crate) struct Calendar {
    pub day_ms: u64,
    pub dawn_ms: u64,
    pub dusk_ms: u64,
}

impl Calendar {
    pub fn of(config: &Config) -> Self {
        let day = &config.day;
        let [day_ms, dawn_ms, dusk_ms] =
            [day.hours, day.dawn, day.dusk].map(|hours| hours.ms().unsigned_abs());
        Self { day_ms, dawn_ms, dusk_ms: dusk_ms.min(day_ms) }
    }

    pub fn wrap(self, ms: i64) -> u64 {
        ms.rem_euclid(self.day_ms.cast_signed()).unsigned_abs()
    }

    pub fn is_night(self, ms: u64) -> bool {
        !(self.dawn_ms..self.dusk_ms).contains(&ms)
    }

    pub fn midday_ms(self) -> Option<u64> {
        (self.dawn_ms < self.dusk_ms).then(|| self.dawn_ms.midpoint(self.dusk_ms))
    }

    /// An endless night begins at dawn.
    pub fn midnight_ms(self) -> Option<u64> {
        let nightfall_ms = self.dusk_ms.max(self.dawn_ms);
        let night_ms = self.day_ms - (nightfall_ms - self.dawn_ms);
        (night_ms > 0).then(|| (nightfall_ms + night_ms / 2) % self.day_ms)
    }

    /// The time as a share of the day, from 0 to 65,535, rounded half up.
    pub fn phase(self, ms: u64) -> u16 {
        ((2 * ms * u64::from(u16::MAX) + self.day_ms) / (2 * self.day_ms)) as u16
    }
}
