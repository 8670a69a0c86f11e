//! The one table of natives, for script lines and the map importer alike.

use daystep_sim::Command;
use serde_json::json;

use super::Expanded;
use super::call::Call;
use crate::{Expansion, NameCounts};

pub struct Native {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub expand: fn(&Call, &mut NameCounts) -> Expanded,
}

/// The hour at which a melee game starts.
pub const MELEE_START: f64 = 8.0;

pub const NATIVES: &[Native] = &[
    Native {
        name: "SetFloatGameState",
        parameters: &["state", "hours"],
        expand: |call, _| call.clock_state(0).and_then(|()| set_time(call, call.real(1)?)),
    },
    Native {
        name: "SetTimeOfDay",
        parameters: &["hours"],
        expand: |call, _| set_time(call, call.real(0)?),
    },
    Native {
        name: "MeleeStartingVisibility",
        parameters: &[],
        expand: |call, _| set_time(call, MELEE_START),
    },
    Native {
        name: "GetFloatGameState",
        parameters: &["state"],
        expand: |call, _| call.clock_state(0).and_then(|()| show("day.hours")),
    },
    Native { name: "GetTimeOfDay", parameters: &[], expand: |_, _| show("day.hours") },
    Native { name: "GetTimeOfDayScale", parameters: &[], expand: |_, _| show("day.scale") },
    Native {
        name: "SuspendTimeOfDay",
        parameters: &["suspend"],
        expand: |call, _| suspend(call, call.boolean(0)?),
    },
    Native {
        name: "UseTimeOfDayBJ",
        parameters: &["use"],
        expand: |call, _| suspend(call, !call.boolean(0)?),
    },
    Native {
        name: "SetTimeOfDayScale",
        parameters: &["scale"],
        expand: |call, _| set_scale(call, call.real(0)?),
    },
    Native {
        name: "SetTimeOfDayScalePercentBJ",
        parameters: &["percent"],
        expand: |call, _| set_scale(call, call.real(0)? / 100.0),
    },
    Native {
        name: "TriggerRegisterGameStateEvent",
        parameters: &["trigger", "state", "comparison", "hours"],
        expand: |call, names| call.clock_state(1).and_then(|()| add_trigger(call, 2, names)),
    },
    Native {
        name: "TriggerRegisterGameStateEventTimeOfDay",
        parameters: &["trigger", "comparison", "hours"],
        expand: |call, names| add_trigger(call, 1, names),
    },
    Native {
        name: "SetDayNightModels",
        parameters: &["terrain", "unit"],
        expand: |call, _| {
            let (terrain, unit) = (call.string(0)?, call.string(1)?);
            call.gives(json!({"set_day_night_models": {"terrain": terrain, "unit": unit}}))
        },
    },
    Native {
        name: "SetFalseTimeOfDay",
        parameters: &["hour", "minute", "seconds"],
        expand: |call, _| {
            let (hour, minute, seconds) = (call.integer(0)?, call.integer(1)?, call.real(2)?);
            let fields = json!({"hour": hour, "minute": minute, "seconds": seconds});
            call.gives(json!({"set_false_time": fields}))
        },
    },
    Native { name: "EnableCreepSleepBJ", parameters: &["enable"], expand: enable_creep_sleep },
    Native { name: "UnitAddSleep", parameters: &["unit", "add"], expand: set_can_sleep },
    Native { name: "UnitSetCanSleepBJ", parameters: &["unit", "can_sleep"], expand: set_can_sleep },
    Native { name: "UnitWakeUp", parameters: &["unit"], expand: wake_unit },
    Native { name: "UnitWakeUpBJ", parameters: &["unit"], expand: wake_unit },
    Native { name: "UnitIsSleeping", parameters: &["unit"], expand: show_asleep },
    Native { name: "UnitIsSleepingBJ", parameters: &["unit"], expand: show_asleep },
];

/// Turning sleep off this way also wakes those that sleep already.
fn enable_creep_sleep(call: &Call, _: &mut NameCounts) -> Expanded {
    let on = call.boolean(0)?;
    let wake = (!on).then_some(Command::WakeCreeps {});
    Ok(Expansion::Commands([Command::SetCreepSleep { on }].into_iter().chain(wake).collect()))
}

fn set_can_sleep(call: &Call, _: &mut NameCounts) -> Expanded {
    call.gives(json!({"set_can_sleep": {"unit": call.unit(0)?, "on": call.boolean(1)?}}))
}

fn wake_unit(call: &Call, _: &mut NameCounts) -> Expanded {
    call.gives(json!({"wake_unit": {"unit": call.unit(0)?}}))
}

fn show_asleep(call: &Call, _: &mut NameCounts) -> Expanded {
    show(&format!("units.{}.asleep", call.unit(0)?))
}

fn show(path: &str) -> Expanded {
    Ok(Expansion::Show(path.into()))
}

fn set_time(call: &Call, hours: f64) -> Expanded {
    call.gives(json!({"set_time_of_day": {"hours": hours}}))
}

fn suspend(call: &Call, on: bool) -> Expanded {
    call.gives(json!({"suspend_time_of_day": {"on": on}}))
}

fn set_scale(call: &Call, scale: f64) -> Expanded {
    call.gives(json!({"set_time_scale": {"scale": scale}}))
}

/// The trigger is the first argument, and the hours follow the comparison.
fn add_trigger(call: &Call, comparison: usize, names: &mut NameCounts) -> Expanded {
    let (op, hours) = (call.comparison(comparison)?, call.real(comparison + 1)?);
    let name = trigger_name(&call.variable(0)?, names);
    call.gives(json!({"add_trigger": {"name": name, "op": op, "hours": hours}}))
}

/// The editor makes a variable of a trigger's whole title, which may be longer than a name.
fn trigger_name(variable: &str, names: &mut NameCounts) -> String {
    const LONGEST: usize = 64;
    const ROOM_FOR_COUNT: usize = "#4294967295".len();
    match names.unique(variable) {
        name if name.len() <= LONGEST => name,
        _ => names.unique(&variable[..variable.floor_char_boundary(LONGEST - ROOM_FOR_COUNT)]),
    }
}
