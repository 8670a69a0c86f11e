//! The inputs to a tick. Their names and fields are permanent: scripts, recordings and the hash
//! all spell them out. Games write every field out too, so a new option is a new command.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    CauseId, Hours, Invalid, MapUnits, Meters, Name, PickupId, PlayerId, Seconds, Text,
    Thousandths, UnitId, VehicleId, WeaponId, Worlds,
};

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

    /// Creates a unit of a `kind` from config on a `side` (0 to 27), with
    /// the order `stop`. `hp` is above 0 and at most full, which is the default.
    CreateUnit {
        unit: UnitId,
        kind: Name,
        side: i64,
        x: MapUnits,
        y: MapUnits,
        hp: Option<Thousandths>,
    },
    /// Removes a unit.
    RemoveUnit { unit: UnitId },
    /// Gives a unit an order, which wakes it, drops its target and cancels its fade. All but `hide`
    /// also end its meld. `move` needs `x` and `y`, and `attack` a `target` that its side sees.
    Order {
        unit: UnitId,
        order: Order,
        x: Option<MapUnits>,
        y: Option<MapUnits>,
        target: Option<UnitId>,
    },
    /// Wakes a unit, and a creep's camp, and takes `amount` (above 0) of its hit points. At 0 it
    /// dies and is removed.
    DamageUnit { unit: UnitId, amount: Thousandths },
    /// Wakes a unit. If it is still idle in the next tick, it sleeps again.
    WakeUnit { unit: UnitId },
    /// Allows or forbids one unit to sleep. Forbidding also wakes it.
    SetCanSleep { unit: UnitId, on: bool },
    /// The map's switch for creep sleep. Turning it off wakes nobody.
    SetCreepSleep { on: bool },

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
    /// Sends one player a time, which lasts until the next clock packet for everyone. With `keep`,
    /// it lasts until it is cleared or set again.
    SetPlayerTime {
        player: PlayerId,
        hour: i64,
        #[serde(default)]
        minute: i64,
        #[serde(default, skip_serializing_if = "core::ops::Not::not")]
        keep: bool,
    },
    /// Sends one player a weather, which lasts until the next `set_weather`. With `keep`, it lasts
    /// until it is cleared or set again.
    SetPlayerWeather {
        player: PlayerId,
        weather: i64,
        #[serde(default, skip_serializing_if = "core::ops::Not::not")]
        keep: bool,
    },

    /// Connects a player under the next generation, and tells it the time and the weather.
    Join { player: PlayerId },
    /// Disconnects a player. It streams out for all and all for it, spectating of it ends, and
    /// shots at it are dropped.
    Leave { player: PlayerId },
    /// Puts a player at a position with full health, in its own world and in `interior`. Its seat,
    /// its spectating and its animation end.
    Spawn {
        player: PlayerId,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
        #[serde(default)]
        interior: u32,
    },
    /// Moves a player on foot in this tick's motion step. The last move in a tick wins.
    Move {
        player: PlayerId,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
    },
    /// Moves a player at once, out of any seat, and in the same step into a scope.
    Teleport {
        player: PlayerId,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
        world: Option<u32>,
        interior: Option<u32>,
    },
    /// Changes a player's scope. A real change first takes it out of its seat.
    SetScope { player: PlayerId, world: Option<u32>, interior: Option<u32> },
    /// Puts a player in `seat` (0 to 15) of a vehicle in its own scope.
    Seat {
        player: PlayerId,
        vehicle: VehicleId,
        #[serde(default)]
        seat: i64,
    },
    /// Takes a player out of its seat, and leaves it where the vehicle is.
    Unseat { player: PlayerId },
    /// Makes a player see from another's position. With no `target`, ends that.
    Spectate { player: PlayerId, target: Option<PlayerId> },
    /// Puts a player on the player list or takes it off. Streaming never touches the list.
    SetListed { player: PlayerId, listed: bool },
    /// Makes a player walk straight to a position, at `speed` (0 to 1000) metres a second. A move,
    /// a teleport, a spawn, a seat, death or a `speed` of 0 stops it.
    Walk {
        player: PlayerId,
        speed: Meters,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
    },
    /// As `walk`, but for ever, between random points within `radius` (0 to 10,000) of here.
    Wander { player: PlayerId, speed: Meters, radius: Meters },

    /// Creates a vehicle.
    CreateVehicle {
        vehicle: VehicleId,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
        #[serde(default)]
        world: u32,
        #[serde(default)]
        interior: u32,
    },
    /// Moves a vehicle and its occupants in this tick's motion step.
    MoveVehicle {
        vehicle: VehicleId,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
    },
    /// Changes the scope of a vehicle and its occupants.
    SetVehicleScope { vehicle: VehicleId, world: Option<u32>, interior: Option<u32> },
    /// Moves a vehicle and its occupants at once, and in the same step into a scope.
    TeleportVehicle {
        vehicle: VehicleId,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
        world: Option<u32>,
        interior: Option<u32>,
    },
    /// Removes a vehicle. Its occupants stay where it was.
    DestroyVehicle { vehicle: VehicleId },
    /// Creates a pickup.
    CreatePickup {
        pickup: PickupId,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
        #[serde(default)]
        world: u32,
        #[serde(default)]
        interior: u32,
    },
    /// Removes a pickup.
    RemovePickup { pickup: PickupId },
    /// Gives a weapon a `range`, 0 to 10,000. The player radius covers the longest.
    SetWeaponRange { weapon: WeaponId, range: Meters },

    /// Sets a `skill` (0 to 255) to a `level` (0 to 1000).
    SetSkill { player: PlayerId, skill: i64, level: i64 },
    /// Sets the text over a player's head.
    SetNametag { player: PlayerId, text: Text },
    /// Starts an animation. With no `animation`, stops it.
    Animate { player: PlayerId, animation: Option<Name> },
    /// Says something to everyone in every scope, or to those in `to`.
    Chat { player: PlayerId, text: Text, to: Option<Vec<PlayerId>> },
    /// Fires a shot numbered `cause`, which may hit `target` within 2 s. With no `target`, a miss.
    Shoot { player: PlayerId, cause: CauseId, target: Option<PlayerId> },
    /// Lands a shot for `damage` (1 to 10,000), if it was relayed to its target and that is in
    /// the scope it was fired in.
    Hit { cause: CauseId, damage: i64 },
    /// Strikes a player in the same scope.
    Melee { player: PlayerId, victim: PlayerId, damage: i64 },
    /// Throws something numbered `cause`, which may explode within 30 s.
    Throw { player: PlayerId, cause: CauseId },
    /// Hurts each living player within `radius` (0 to 1000), in the scope of the throw.
    Explode {
        cause: CauseId,
        x: Meters,
        y: Meters,
        #[serde(default)]
        z: Meters,
        radius: Meters,
        damage: i64,
    },
    /// Hurts a player in the vehicle's scope.
    RunOver { vehicle: VehicleId, victim: PlayerId, damage: i64 },

    /// Wakes every creep. Those that are still idle in the next tick sleep again, if they may.
    WakeCreeps {},
    /// Sets a unit's hit points to a `percent` (above 0, up to 100) of full. It wakes nobody.
    SetUnitHp { unit: UnitId, percent: Thousandths },
    /// Gives a hero its own `strength`, within ±1,000,000. Its hit points keep their share of full.
    SetStrength { unit: UnitId, strength: i64 },
    /// Gives a unit its own acquire `range`, 0 to 500,000. With no `range`, it has its kind's again.
    SetAcquireRange { unit: UnitId, range: Option<MapUnits> },
    /// Makes two sides `allied` or enemies, and has them share `sight` or not. What is left out
    /// stays as it is. With `one_way`, only what `side` grants to `other` changes.
    SetAlliance {
        side: i64,
        other: i64,
        allied: Option<bool>,
        sight: Option<bool>,
        #[serde(default)]
        one_way: bool,
    },
    /// Gives a side Ultravision, or takes it away.
    SetUltravision { side: i64, on: bool },

    /// Gives one `player`, `vehicle` or `pickup` its own `radius` (0 to 10,000), within which
    /// others are shown it. With no `radius`, it has the usual one again.
    SetRadius {
        player: Option<PlayerId>,
        vehicle: Option<VehicleId>,
        pickup: Option<PickupId>,
        radius: Option<Meters>,
    },
    /// Puts a pickup in several `worlds`, or in all. Its interior stays as it is.
    SetWorlds {
        pickup: PickupId,
        #[serde(default)]
        worlds: Worlds,
    },

    /// Puts a player back on the server's time.
    ClearPlayerTime { player: PlayerId },
    /// Puts a player back on the server's weather.
    ClearPlayerWeather { player: PlayerId },

    /// Moves a unit at once. It keeps its order, so one that is moving goes on from there.
    TeleportUnit { unit: UnitId, x: MapUnits, y: MapUnits },
    /// Hands a unit to another `side`. A real change wakes it, and drops its target.
    SetUnitSide { unit: UnitId, side: i64 },
    /// Gives one unit an `ability` from config, or takes it away, whatever its kind has.
    SetUnitAbility { unit: UnitId, ability: Name, on: bool },
    /// Gives a unit its own sight `range`, 0 to 500,000, by day and at night. With no `range`, it
    /// has its kind's again.
    SetSightRange { unit: UnitId, range: Option<MapUnits> },
    /// Gives a side a `research` that a `detect` ability may need, or takes it away.
    SetResearch { side: i64, research: Name, on: bool },
    /// Tells a map's script to run the trigger `name`, or that the event `name`, such as
    /// `EVENT_PLAYER_CHAT`, has happened. It changes nothing, and gives a `signal` event.
    Signal { name: Name, side: Option<i64>, unit: Option<UnitId>, text: Option<Text> },
}

impl Command {
    /// The name that scripts use, such as `set_time_of_day`.
    pub fn name(&self) -> &'static str {
        crate::hash::variant_name(self)
    }
}

/// How a trigger compares the time of day with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// Before.
    Lt = 1,
    /// At or before.
    Le = 2,
    /// At. It also fires when the running clock steps over the value.
    Eq = 3,
    /// At or after.
    Ge = 4,
    /// After.
    Gt = 5,
    /// At any other time.
    Ne = 6,
}

/// What a unit is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Order {
    /// It stands, acquires targets, and may sleep or meld.
    Stop = 0,
    /// As `stop`, but it never sleeps.
    Hold = 1,
    /// It goes straight to `x` and `y`, and then stops.
    Move = 2,
    /// It has `target` as its target, for as long as its side sees that.
    Attack = 3,
    /// It melds, and acquires nothing until dawn. It may also be written `ambush`.
    #[serde(alias = "ambush")]
    Hide = 4,
}

const MAX_THEN: usize = 64;

/// Up to 64 commands, none with a `then` of its own.
///
/// Make one from a `Vec` with `try_into`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "Vec<Command>")]
pub struct Then(Vec<Command>);

impl Then {
    /// The commands, in order.
    pub fn commands(&self) -> &[Command] {
        &self.0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl TryFrom<Vec<Command>> for Then {
    type Error = Invalid;

    fn try_from(commands: Vec<Command>) -> Result<Self, Invalid> {
        if commands.len() > MAX_THEN {
            Err(Invalid::value("a `then` is limited to 64 commands"))
        } else if commands.iter().any(has_then) {
            Err(Invalid::value("a command in a `then` cannot have a `then` of its own"))
        } else {
            Ok(Self(commands))
        }
    }
}

pub(crate) fn has_then(command: &Command) -> bool {
    matches!(command, Command::AddTrigger { then, .. } | Command::StartTimer { then, .. } if !then.is_empty())
}
