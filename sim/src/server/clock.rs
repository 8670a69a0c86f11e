//! The server's clock and weather. The time is computed from an anchor on demand, so an idle tick
//! changes nothing here.

use alloc::format;
use alloc::string::{String, ToString};
use core::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::config::LAST_WEATHER;
use crate::hash::{Fields, Hashed};
use crate::invariant::{Invalid, ensure};
use crate::quantity::{HOUR_MS, MINUTE_MS, clock_face};
use crate::rejection::{Taken, narrow, require};
use crate::step::Step;
use crate::system::System;
use crate::view::Field::Leaf;
use crate::view::{Path, Read};
use crate::{Command, Config, Event, Explanation, Lane, PlayerId, Reason, Recipients};

pub(crate) const DAY_MS: u32 = 24 * HOUR_MS as u32;
/// The real milliseconds that a game minute may last.
pub(crate) const PACES: RangeInclusive<i64> = 10..=3_600_000;
const REAL_PACE: u32 = MINUTE_MS as u32;
const UTC_OFFSETS_MIN: RangeInclusive<i64> = -720..=840;
const RESYNC_EVERY_MS: u64 = 45_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Clock {
    /// The time shown while frozen, else the time that was shown at `running.since_ms`.
    anchor_ms: u32,
    running: Option<Running>,
    weather: u8,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Running {
    since_ms: u64,
    minute_ms: u32,
    resync_at_ms: u64,
    /// Present in realtime mode.
    utc_offset_min: Option<i16>,
}

/// What one player has in place of the server's time and weather, until it is cleared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kept {
    /// From midnight.
    pub minutes: Option<u16>,
    pub weather: Option<u8>,
}

#[derive(Clone, Copy)]
pub(crate) enum Setting {
    Time,
    Weather,
}

/// Gives the players who follow the server in a setting, since they keep none of their own.
type Followers<'a> = &'a dyn Fn(Setting) -> Recipients;

impl Kept {
    pub fn has(self, setting: Setting) -> bool {
        match setting {
            Setting::Time => self.minutes.is_some(),
            Setting::Weather => self.weather.is_some(),
        }
    }

    pub fn ms(self) -> Option<u32> {
        self.minutes.map(|minutes| u32::from(minutes) * REAL_PACE)
    }

    pub fn is_in_range(self) -> bool {
        self.minutes < Some(24 * 60) && self.weather <= Some(LAST_WEATHER)
    }
}

/// The time that a clock shows `elapsed_ms` after it showed `anchor_ms`.
pub(crate) fn run_on(anchor_ms: u32, elapsed_ms: u64, minute_ms: u32) -> u32 {
    let run_ms = u128::from(elapsed_ms) * u128::from(MINUTE_MS) / u128::from(minute_ms);
    ((u128::from(anchor_ms) + run_ms) % u128::from(DAY_MS)) as u32
}

pub(crate) fn time_ms(hour: i64, minute: i64) -> Result<u32, Reason> {
    Ok((narrow::<u32>(hour, 0..=23)? * 60 + narrow::<u32>(minute, 0..=59)?) * REAL_PACE)
}

pub(super) fn checked_weather(weather: i64) -> Result<u8, Reason> {
    narrow(weather, 0..=LAST_WEATHER.into())
}

pub(super) fn send_time(to: Recipients, ms: u32, step: &mut Step<'_>) {
    let (hour, minute) = hour_and_minute(ms);
    step.events.push(Event::SetTime { to, lane: Lane::Reliable, hour, minute });
}

pub(super) fn send_weather(to: Recipients, weather: u8, step: &mut Step<'_>) {
    step.events.push(Event::SetWeather { to, lane: Lane::Reliable, weather });
}

/// `own` is absent if the player is, and else what is kept for it.
fn explain(
    player: PlayerId,
    setting: &str,
    own: Option<Option<String>>,
    servers: &str,
    state: &str,
) -> Explanation {
    match own {
        None => {
            Explanation::new(false, format!("{player} sees no {setting}"), "it is not connected")
        }
        Some(Some(own)) => Explanation::new(
            false,
            format!("{player} sees its own {setting} ({own})"),
            format!("that is kept until clear_player_{setting}, and the server's is {servers}"),
        ),
        Some(None) => Explanation::new(
            true,
            format!("{player} follows the server's {setting}"),
            format!("the server has {servers}, and {state}"),
        ),
    }
}

fn hour_and_minute(ms: u32) -> (u8, u8) {
    ((ms / REAL_PACE / 60) as u8, (ms / REAL_PACE % 60) as u8)
}

fn local_ms(unix_ms: i64, utc_offset_min: i16) -> u32 {
    (i128::from(unix_ms) + i128::from(utc_offset_min) * i128::from(MINUTE_MS))
        .rem_euclid(DAY_MS.into()) as u32
}

impl Clock {
    pub fn ms(&self, time_ms: u64) -> u32 {
        self.running.map_or(self.anchor_ms, |run| {
            run_on(self.anchor_ms, time_ms - run.since_ms, run.minute_ms)
        })
    }

    pub fn weather(&self) -> u8 {
        self.weather
    }

    pub fn apply(&mut self, command: &Command, to: Followers<'_>, step: &mut Step<'_>) -> Taken {
        let is_news = match *command {
            Command::FreezeClock { hour, minute } => {
                let ms = self.named_or_current_ms(hour, minute, step)?;
                (self.anchor_ms, self.running) = (ms - ms % REAL_PACE, None);
                true
            }
            Command::RunClock { minute_ms, hour, minute } => {
                let ms = self.named_or_current_ms(hour, minute, step)?;
                self.start(ms, narrow(minute_ms, PACES)?, None, step);
                true
            }
            Command::RealtimeClock { utc_offset_min, unix_ms } => {
                let offset_min = narrow(utc_offset_min, UTC_OFFSETS_MIN)?;
                self.start(local_ms(unix_ms, offset_min), REAL_PACE, Some(offset_min), step);
                true
            }
            // A small correction waits for the next resync.
            Command::WallClock { unix_ms } => self.correct(unix_ms, step)? > REAL_PACE,
            Command::SetWeather { weather } => {
                self.weather = checked_weather(weather)?;
                send_weather(to(Setting::Weather), self.weather, step);
                false
            }
            _ => return Ok(false),
        };
        if is_news {
            self.send(to(Setting::Time), step);
        }
        Ok(true)
    }

    /// Gives how far the time has moved.
    fn correct(&mut self, unix_ms: i64, step: &Step<'_>) -> Result<u32, Reason> {
        let old_ms = self.ms(step.time_ms);
        let Some(Running { since_ms, utc_offset_min: Some(offset_min), .. }) = &mut self.running
        else {
            return Err(Reason::NotRealtime);
        };
        (self.anchor_ms, *since_ms) = (local_ms(unix_ms, *offset_min), step.time_ms);
        let apart_ms = old_ms.abs_diff(self.anchor_ms);
        Ok(apart_ms.min(DAY_MS - apart_ms))
    }

    pub fn greet(&self, player: PlayerId, kept: Kept, step: &mut Step<'_>) {
        let (hour, minute) = hour_and_minute(kept.ms().unwrap_or(self.ms(step.time_ms)));
        let (lane, weather) = (Lane::Reliable, kept.weather.unwrap_or(self.weather));
        step.events.push(Event::ServerHello { to: player.into(), lane, hour, minute, weather });
        if !kept.has(Setting::Time) {
            self.send_pace(player.into(), lane, step);
        }
    }

    /// Puts clients on the server's time.
    pub fn send(&self, to: Recipients, step: &mut Step<'_>) {
        match self.running {
            Some(_) => self.send_pace(to, Lane::Reliable, step),
            None => send_time(to, self.anchor_ms, step),
        }
    }

    #[inline]
    pub fn resync(&mut self, to: Followers<'_>, step: &mut Step<'_>) {
        if let Some(run) = self.running.as_mut().filter(|run| run.resync_at_ms <= step.time_ms) {
            run.resync_at_ms += RESYNC_EVERY_MS;
            self.send_pace(to(Setting::Time), Lane::Droppable, step);
        }
    }

    pub fn explain_time(&self, player: PlayerId, kept: Option<Kept>, time_ms: u64) -> Explanation {
        let face = |ms: u32| clock_face(ms.into());
        let state = match self.running {
            None => "its clock is frozen".into(),
            Some(Running { utc_offset_min: Some(_), .. }) => "its clock is realtime".into(),
            Some(run) => format!("its clock runs at {} ms to the minute", run.minute_ms),
        };
        let own = kept.map(|kept| kept.ms().map(face));
        explain(player, "time", own, &face(self.ms(time_ms)), &state)
    }

    pub fn explain_weather(&self, player: PlayerId, kept: Option<Kept>) -> Explanation {
        let own = kept.map(|kept| kept.weather.map(|weather| weather.to_string()));
        explain(player, "weather", own, &self.weather.to_string(), "that is for everyone")
    }

    fn named_or_current_ms(
        &self,
        hour: Option<i64>,
        minute: Option<i64>,
        step: &Step<'_>,
    ) -> Result<u32, Reason> {
        match hour {
            Some(hour) => time_ms(hour, minute.unwrap_or(0)),
            None => require(minute.is_none(), Reason::OutOfRange).map(|()| self.ms(step.time_ms)),
        }
    }

    fn start(
        &mut self,
        anchor_ms: u32,
        minute_ms: u32,
        utc_offset_min: Option<i16>,
        step: &Step<'_>,
    ) {
        let (since_ms, resync_at_ms) = (step.time_ms, step.time_ms + RESYNC_EVERY_MS);
        self.anchor_ms = anchor_ms;
        self.running = Some(Running { since_ms, minute_ms, resync_at_ms, utc_offset_min });
    }

    /// Sends nothing while frozen.
    fn send_pace(&self, to: Recipients, lane: Lane, step: &mut Step<'_>) {
        if let Some(Running { minute_ms, .. }) = self.running {
            step.events.push(Event::RunClock { to, lane, ms: self.ms(step.time_ms), minute_ms });
        }
    }

    fn check(&self, time_ms: u64) -> Result<(), Invalid> {
        ensure(self.anchor_ms < DAY_MS, "the server's clock lies outside the day")?;
        ensure(self.weather <= LAST_WEATHER, "the weather is out of range")?;
        let Some(run) = self.running else {
            return ensure(
                self.anchor_ms.is_multiple_of(REAL_PACE),
                "the frozen clock is not on a whole minute",
            );
        };
        let is_real = |offset_min: i16| {
            UTC_OFFSETS_MIN.contains(&i64::from(offset_min)) && run.minute_ms == REAL_PACE
        };
        ensure(PACES.contains(&i64::from(run.minute_ms)), "the clock's pace is out of range")?;
        ensure(
            run.utc_offset_min.is_none_or(is_real),
            "the realtime clock's offset or pace is out of range",
        )?;
        ensure(run.since_ms <= time_ms, "the clock's anchor lies in the future")?;
        ensure(
            (time_ms + 1..=time_ms + RESYNC_EVERY_MS).contains(&run.resync_at_ms),
            "the resync is not within 45 s",
        )
    }

    fn mode(&self) -> &'static str {
        match self.running {
            None => "frozen",
            Some(Running { utc_offset_min: None, .. }) => "running",
            Some(_) => "realtime",
        }
    }

    pub fn view(&self, time_ms: u64, path: Path<'_>) -> Read {
        path.record::<(&str, u32)>(
            Some((self.mode(), self.ms(time_ms))),
            &[
                ("mode", Leaf(|(mode, _)| mode.into())),
                ("ms", Leaf(|(_, ms)| ms.into())),
                ("time", Leaf(|(_, ms)| clock_face(ms.into()).into())),
            ],
        )
    }
}

impl System for Clock {
    type Stored = Self;

    fn new(config: &Config) -> Self {
        Self { anchor_ms: DAY_MS / 2, running: None, weather: config.server.weather as u8 }
    }

    fn store(&self) -> Self {
        self.clone()
    }

    fn restore(stored: Self, _: &Config, time_ms: u64) -> Result<Self, Invalid> {
        stored.check(time_ms).and(Ok(stored))
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        [self as _]
    }
}

impl Hashed for Clock {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.anchor_ms);
        fields.number(2, self.weather);
        if let Some(run) = self.running {
            fields.number(3, run.since_ms);
            fields.number(4, run.minute_ms);
            fields.number(5, run.resync_at_ms);
            fields.optional(6, run.utc_offset_min.map(i16::cast_unsigned));
        }
    }
}
