//! The server's clock and weather. The time is computed from an anchor on demand, so an idle tick
//! changes nothing here.

use core::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::hash::{Fields, Hashed};
use crate::quantity::{HOUR_MS, MINUTE_MS, clock_face};
use crate::rejection::{Applied, Taken, narrow, require};
use crate::state::{InvalidState, ensure};
use crate::step::Step;
use crate::system::System;
use crate::view::Field::{Leaf, Tree};
use crate::view::{self, Path, Read};
use crate::{Command, Config, Event, Lane, PlayerId, Reason, Recipients, World};

pub(crate) const LAST_WEATHER: u8 = 22;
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

/// The time that a clock shows `elapsed_ms` after it showed `anchor_ms`.
pub(crate) fn run_on(anchor_ms: u32, elapsed_ms: u64, minute_ms: u32) -> u32 {
    let run_ms = u128::from(elapsed_ms) * u128::from(MINUTE_MS) / u128::from(minute_ms);
    ((u128::from(anchor_ms) + run_ms) % u128::from(DAY_MS)) as u32
}

pub(crate) fn time_ms(hour: i64, minute: i64) -> Result<u32, Reason> {
    Ok((narrow::<u32>(hour, 0..=23)? * 60 + narrow::<u32>(minute, 0..=59)?) * REAL_PACE)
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

    pub fn apply(&mut self, command: &Command, step: &mut Step<'_>) -> Taken {
        match *command {
            Command::FreezeClock { hour, minute } => self.freeze(hour, minute, step)?,
            Command::RunClock { minute_ms, hour, minute } => {
                self.run(minute_ms, hour, minute, step)?
            }
            Command::RealtimeClock { utc_offset_min, unix_ms } => {
                self.follow_wall_clock(utc_offset_min, unix_ms, step)?;
            }
            Command::WallClock { unix_ms } => self.correct(unix_ms, step)?,
            Command::SetWeather { weather } => self.set_weather(weather, step)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn freeze(&mut self, hour: Option<i64>, minute: Option<i64>, step: &mut Step<'_>) -> Applied {
        let ms = self.named_or_current_ms(hour, minute, step)?;
        (self.anchor_ms, self.running) = (ms - ms % REAL_PACE, None);
        Self::send_time(Recipients::ALL, ms, step);
        Ok(())
    }

    fn run(
        &mut self,
        minute_ms: i64,
        hour: Option<i64>,
        minute: Option<i64>,
        step: &mut Step<'_>,
    ) -> Applied {
        self.start(
            self.named_or_current_ms(hour, minute, step)?,
            narrow(minute_ms, PACES)?,
            None,
            step,
        );
        Ok(())
    }

    fn follow_wall_clock(
        &mut self,
        utc_offset_min: i64,
        unix_ms: i64,
        step: &mut Step<'_>,
    ) -> Applied {
        let offset_min = narrow(utc_offset_min, UTC_OFFSETS_MIN)?;
        self.start(local_ms(unix_ms, offset_min), REAL_PACE, Some(offset_min), step);
        Ok(())
    }

    /// A small correction waits for the next resync.
    fn correct(&mut self, unix_ms: i64, step: &mut Step<'_>) -> Applied {
        let old_ms = self.ms(step.time_ms);
        let Some(Running { since_ms, utc_offset_min: Some(offset_min), .. }) = &mut self.running
        else {
            return Err(Reason::NotRealtime);
        };
        (self.anchor_ms, *since_ms) = (local_ms(unix_ms, *offset_min), step.time_ms);
        let apart_ms = old_ms.abs_diff(self.anchor_ms);
        if apart_ms.min(DAY_MS - apart_ms) > REAL_PACE {
            self.send_pace(Recipients::ALL, Lane::Reliable, step);
        }
        Ok(())
    }

    fn set_weather(&mut self, weather: i64, step: &mut Step<'_>) -> Applied {
        self.weather = Self::send_weather(Recipients::ALL, weather, step)?;
        Ok(())
    }

    pub fn override_time(to: Recipients, hour: i64, minute: i64, step: &mut Step<'_>) -> Applied {
        time_ms(hour, minute).map(|ms| Self::send_time(to, ms, step))
    }

    pub fn override_weather(to: Recipients, weather: i64, step: &mut Step<'_>) -> Applied {
        Self::send_weather(to, weather, step).map(drop)
    }

    pub fn greet(&self, player: PlayerId, step: &mut Step<'_>) {
        let ((hour, minute), weather) = (hour_and_minute(self.ms(step.time_ms)), self.weather);
        step.events.push(Event::ServerHello {
            to: player.into(),
            lane: Lane::Reliable,
            hour,
            minute,
            weather,
        });
        self.send_pace(player.into(), Lane::Reliable, step);
    }

    pub fn resync(&mut self, step: &mut Step<'_>) {
        if let Some(run) = self.running.as_mut().filter(|run| run.resync_at_ms <= step.time_ms) {
            run.resync_at_ms += RESYNC_EVERY_MS;
            self.send_pace(Recipients::ALL, Lane::Droppable, step);
        }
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
        step: &mut Step<'_>,
    ) {
        let (since_ms, resync_at_ms) = (step.time_ms, step.time_ms + RESYNC_EVERY_MS);
        self.anchor_ms = anchor_ms;
        self.running = Some(Running { since_ms, minute_ms, resync_at_ms, utc_offset_min });
        self.send_pace(Recipients::ALL, Lane::Reliable, step);
    }

    /// Sends nothing while frozen.
    fn send_pace(&self, to: Recipients, lane: Lane, step: &mut Step<'_>) {
        if let Some(Running { minute_ms, .. }) = self.running {
            step.events.push(Event::RunClock { to, lane, ms: self.ms(step.time_ms), minute_ms });
        }
    }

    fn send_time(to: Recipients, ms: u32, step: &mut Step<'_>) {
        let (hour, minute) = hour_and_minute(ms);
        step.events.push(Event::SetTime { to, lane: Lane::Reliable, hour, minute });
    }

    fn send_weather(to: Recipients, weather: i64, step: &mut Step<'_>) -> Result<u8, Reason> {
        let weather = narrow(weather, 0..=LAST_WEATHER.into())?;
        step.events.push(Event::SetWeather { to, lane: Lane::Reliable, weather });
        Ok(weather)
    }

    fn check(&self, time_ms: u64) -> Result<(), InvalidState> {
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

    fn view(&self, time_ms: u64, path: Path<'_>) -> Read {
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

    fn restore(stored: Self, _: &Config, time_ms: u64) -> Result<Self, InvalidState> {
        stored.check(time_ms).and(Ok(stored))
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        [self as _]
    }

    fn view<'w>() -> view::Fields<'w, &'w World> {
        const {
            &[
                ("clock", Tree(|world, path| world.systems.clock.view(world.time_ms, path))),
                ("weather", Leaf(|world| world.weather().into())),
            ]
        }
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
