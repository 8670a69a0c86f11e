//! The inputs to a tick. Their names and fields are permanent: scripts, recordings and the hash
//! all spell them out. A field added later goes last, and has a default.

use serde::{Deserialize, Serialize};

use crate::{Hours, Name, Op, PlayerId, Seconds, Text, Then, Thousandths};

/// One input to a tick. It applies whole, or changes nothing and gives a `rejected` event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Command", tag = "cmd")
)]
#[serde(rename = "cmd", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each command's text covers its fields")]
#[non_exhaustive]
pub enum Command {
    /// Sets the time of day in this tick's day update, even while suspended. `hours` wraps into
    /// the day, and the last set in a tick wins.
    SetTimeOfDay { hours: Hours },
    /// Stops or resumes the day's ordinary progression.
    SuspendTimeOfDay { on: bool },
    /// Multiplies the day's pace by `scale`, 0 to 1000.
    SetTimeScale { scale: Thousandths },
    /// Shows `hour` (0 to 999) and `minute` for `seconds`, while the real time of day waits.
    SetFalseTime {
        hour: i64,
        #[serde(default)]
        minute: i64,
        seconds: Seconds,
    },
    /// Starts the false time that config gives under `abilities.ID`.
    UseItem { ability: Name },
    /// Allows or forbids `day` and `night`.
    SetCheats { on: bool },
    /// A cheat: sets the time to the middle of the map's day.
    Day {},
    /// A cheat: sets the time to the middle of the map's night.
    Night {},
    /// Gives a `trigger` event whenever "the time of day `op` `hours`" becomes true, and runs
    /// `then` in the next tick.
    AddTrigger {
        name: Name,
        op: Op,
        hours: Hours,
        #[serde(default, skip_serializing_if = "Then::is_empty")]
        then: Then,
    },
    /// Removes a trigger.
    RemoveTrigger { name: Name },
    /// Gives a `timer` event after `seconds`, and runs `then` in the next tick. It replaces a timer
    /// of that name. With `repeat`, the period is at least a frame.
    StartTimer {
        name: Name,
        seconds: Seconds,
        #[serde(default)]
        repeat: bool,
        #[serde(default, skip_serializing_if = "Then::is_empty")]
        then: Then,
    },
    /// Removes a timer.
    CancelTimer { name: Name },
    /// Names the models that light the terrain and the units, by path or by name.
    SetDayNightModels { terrain: Text, unit: Text },

    /// Holds the server's clock at `hour` and `minute`, or else at its current minute.
    FreezeClock { hour: Option<i64>, minute: Option<i64> },
    /// Runs the server's clock at `minute_ms` (10 to 3,600,000) real milliseconds to the minute,
    /// from `hour` and `minute`, or else from its current time.
    RunClock { minute_ms: i64, hour: Option<i64>, minute: Option<i64> },
    /// Makes the server's clock the wall clock `unix_ms`, at `utc_offset_min` (−720 to 840).
    RealtimeClock { utc_offset_min: i64, unix_ms: i64 },
    /// Corrects the realtime clock.
    WallClock { unix_ms: i64 },
    /// Sets the weather, 0 to 22, for everyone.
    SetWeather { weather: i64 },
    /// Sends one player a time. The server does not remember it.
    SetPlayerTime {
        player: PlayerId,
        hour: i64,
        #[serde(default)]
        minute: i64,
    },
    /// Sends one player a weather. The server does not remember it.
    SetPlayerWeather { player: PlayerId, weather: i64 },

    /// Connects a player under the next generation, and tells it the time and the weather.
    Join { player: PlayerId },
    /// Disconnects a player.
    Leave { player: PlayerId },
}

impl Command {
    /// The name that scripts use, such as `set_time_of_day`.
    pub fn name(&self) -> &'static str {
        crate::hash::variant_name(self)
    }
}
