//! The outputs of a tick. Their names, fields and order are permanent: recordings check them.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    Cause, CauseId, Command, Lane, Meters, Name, PickupId, PlayerId, Reason, Recipients, Skills,
    Text, UnitId, VehicleId,
};

/// All that one tick gave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outputs {
    /// The tick that was played.
    pub tick: u64,
    /// What happened in it, in order.
    pub events: Vec<Event>,
}

/// Something that happened in a tick. One with `to` and `lane` is also a packet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Event", tag = "event")
)]
#[serde(rename = "event", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each event's text covers its fields")]
#[non_exhaustive]
pub enum Event {
    /// The `command` named `cmd` changed nothing.
    Rejected { cmd: String, reason: Reason, command: Box<Command> },

    /// Night ended, at the time of day `ms`.
    Dawn { ms: u64, cause: Cause },
    /// Night began, at the time of day `ms`.
    Dusk { ms: u64, cause: Cause },
    /// A false time of `ms` began.
    FalseTimeStart { ms: u64 },
    /// A set moved the false time to `ms`.
    FalseTimeRetarget { ms: u64 },
    /// The false time ran out.
    FalseTimeEnd {},
    /// A trigger's condition became true, at the time of day `ms`.
    Trigger { name: Name, ms: u64, cause: Cause },
    /// A timer reached its deadline.
    Timer { name: Name },

    /// A unit took the nearest enemy in range as its target.
    Acquire { unit: UnitId, target: UnitId },
    /// A unit fell asleep.
    Sleep { unit: UnitId },
    /// A unit woke.
    Wake { unit: UnitId },
    /// A unit finished fading, and only true sight sees it.
    Meld { unit: UnitId },
    /// A melded unit became visible again.
    Unmeld { unit: UnitId },
    /// A unit died, and was removed.
    UnitDeath { unit: UnitId },

    /// Greets a player with the server's time and weather.
    ServerHello { to: Recipients, lane: Lane, hour: u8, minute: u8, weather: u8 },
    /// Holds a client's clock at a time.
    SetTime { to: Recipients, lane: Lane, hour: u8, minute: u8 },
    /// Runs a client's clock from `ms`, at `minute_ms` real milliseconds to the minute.
    RunClock { to: Recipients, lane: Lane, ms: u32, minute_ms: u32 },
    /// Sets a client's weather.
    SetWeather { to: Recipients, lane: Lane, weather: u8 },
    /// A player disconnected, which retires its generation.
    PlayerLeave { to: Recipients, lane: Lane, subject: PlayerId, generation: u64 },

    /// A player is now shown, with its present state.
    PlayerStreamIn {
        to: Recipients,
        lane: Lane,
        subject: PlayerId,
        generation: u64,
        nametag: Text,
        skills: Skills,
        animation: Option<Name>,
        dead: bool,
    },
    /// A player is now hidden. Its frames up to `seq` are out of date.
    PlayerStreamOut { to: Recipients, lane: Lane, subject: PlayerId, seq: u64 },
    /// A vehicle is now shown.
    VehicleStreamIn { to: Recipients, lane: Lane, subject: VehicleId },
    /// A vehicle is now hidden.
    VehicleStreamOut { to: Recipients, lane: Lane, subject: VehicleId },
    /// A pickup is now shown.
    PickupStreamIn { to: Recipients, lane: Lane, subject: PickupId },
    /// A pickup is now hidden.
    PickupStreamOut { to: Recipients, lane: Lane, subject: PickupId },
    /// Where a player is at the end of tick `seq`. Frames are read on demand, and are never among
    /// a tick's own events.
    PlayerFrame {
        to: Recipients,
        lane: Lane,
        subject: PlayerId,
        seq: u64,
        x: Meters,
        y: Meters,
        z: Meters,
        vehicle: Option<VehicleId>,
    },

    /// A player's skill was set.
    Skill { to: Recipients, lane: Lane, subject: PlayerId, skill: u8, level: u16 },
    /// A player's nametag was set.
    Nametag { to: Recipients, lane: Lane, subject: PlayerId, text: Text },
    /// A player's animation started, or with no `animation` stopped.
    Animation { to: Recipients, lane: Lane, subject: PlayerId, animation: Option<Name> },
    /// A player said something.
    Chat { to: Recipients, lane: Lane, subject: PlayerId, text: Text },
    /// A player fired.
    Shot { to: Recipients, lane: Lane, subject: PlayerId, cause: CauseId },
    /// A player threw something.
    Projectile { to: Recipients, lane: Lane, subject: PlayerId, cause: CauseId },
    /// A player was hurt by `amount`, and has `health` left. A vehicle's victim has no `by`.
    Damage { victim: PlayerId, by: Option<PlayerId>, amount: u16, health: u8 },
    /// A player died.
    Death { to: Recipients, lane: Lane, subject: PlayerId },
    /// A player spawned again, and was shown to these both before and after.
    Respawn { to: Recipients, lane: Lane, subject: PlayerId },
}

impl Event {
    /// The name that scripts use, such as `dawn`.
    pub fn name(&self) -> &'static str {
        crate::hash::variant_name(self)
    }

    pub(crate) fn rejected(command: &Command, reason: Reason) -> Self {
        Self::Rejected { cmd: command.name().into(), reason, command: Box::new(command.clone()) }
    }
}
