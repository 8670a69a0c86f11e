//! What goes into a tick, and what comes out of it.

use std::ffi::c_char;

use daystep_replay::script::Line;
use daystep_replay::{Simulation, flat};
use daystep_sim::{Command, Event, Meters, Recipients};

use crate::memory;
use crate::status::{DaystepStatus, Failure, Outcome, guard};
use crate::world::{DaystepWorld, Source, change, read};

/// A `kind` of thing on the server: a player.
pub const DAYSTEP_PLAYER: u32 = 0;
/// A `kind` of thing on the server: a vehicle.
pub const DAYSTEP_VEHICLE: u32 = 1;
/// A `kind` of thing on the server: a pickup.
pub const DAYSTEP_PICKUP: u32 = 2;

/// Where a player or a vehicle is to be, in metres.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DaystepMove {
    pub id: u32,
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A thing that has come into a player's shown set, or left it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DaystepShownChange {
    /// The player whose set has changed.
    pub viewer: u32,
    /// The id of the thing.
    pub subject: u32,
    /// DAYSTEP_PLAYER, DAYSTEP_VEHICLE or DAYSTEP_PICKUP.
    pub kind: u32,
    pub is_shown: bool,
}

/// Adds a command to the next tick of a live world. It is JSON, such as {"cmd":"join","player":1},
/// or a line of a script, such as "join player=1". A command that reads well but breaks a rule
/// is no failure here: its tick gives a `rejected` event.
#[no_mangle]
pub unsafe extern "C" fn daystep_command(
    world: Option<&mut DaystepWorld>,
    command: *const c_char,
) -> DaystepStatus {
    let add = |source: &mut Source| {
        let (live, text) = (source.live()?, unsafe { memory::text(command, "command") }?);
        let line = live.reader.line(text, live.world.timeline()).map_err(|mut error| {
            error.place.iter_mut().for_each(|place| place.file = "command".into());
            error
        });
        match line? {
            Line::Commands { tick: None, commands } => live.commands.extend(commands),
            Line::Commands { .. } => {
                return Err(Failure::invalid(
                    "a command takes no time here: it is for the next tick",
                ));
            }
            _ => return Err(Failure::invalid("expected a command, such as `join player=1`")),
        }
        Ok(())
    };
    guard(|| change(world, add))
}

/// Adds a `move` for each item to the next tick of a live world, or a `move_vehicle` if `kind` is
/// DAYSTEP_VEHICLE. If any coordinate is not finite, none of the moves is added.
#[no_mangle]
pub unsafe extern "C" fn daystep_move(
    world: Option<&mut DaystepWorld>,
    kind: u32,
    moves: *const DaystepMove,
    count: usize,
) -> DaystepStatus {
    let add = |source: &mut Source| {
        let (live, moves) = (source.live()?, unsafe { memory::array(moves, count, "moves") }?);
        if kind > DAYSTEP_VEHICLE {
            return Err(Failure::invalid("only a player or a vehicle can move"));
        }
        let before = live.commands.len();
        for (index, &DaystepMove { id, x, y, z }) in moves.iter().enumerate() {
            let (Ok(x), Ok(y), Ok(z)) =
                (Meters::try_from(x), Meters::try_from(y), Meters::try_from(z))
            else {
                live.commands.truncate(before);
                return Err(Failure::invalid(format_args!("moves[{index}] is not finite")));
            };
            live.commands.push(match kind {
                DAYSTEP_PLAYER => Command::Move { player: id.into(), x, y, z },
                _ => Command::MoveVehicle { vehicle: id.into(), x, y, z },
            });
        }
        Ok(())
    };
    guard(|| change(world, add))
}

/// Plays one tick. A live world plays the commands that were added since the last one, in order,
/// and a replay plays the next tick of its recording.
///
/// If a live world's recording cannot be written, the tick is still played, the recording ends,
/// and the status is DAYSTEP_STATUS_FILE.
#[no_mangle]
pub extern "C" fn daystep_tick(world: Option<&mut DaystepWorld>) -> DaystepStatus {
    guard(|| change(world, tick))
}

fn tick(source: &mut Source) -> Outcome {
    match source {
        Source::Live(live) => {
            let scheduled = live.schedule.at(live.world.current_tick() + 1);
            live.commands.splice(..0, scheduled.iter().cloned());
            live.events = live.world.tick(&live.commands).events;
            let recorded = live.record();
            live.commands.clear();
            recorded
        }
        Source::Replay(playback) => {
            playback.reach(playback.tick() + 1)?;
            playback.step()?;
            Ok(())
        }
    }
}

/// The events of the last tick, each as a line of JSON that ends with a newline. Without
/// `with_shown_changes`, those that daystep_shown_changes() reports are left out.
#[no_mangle]
pub unsafe extern "C" fn daystep_events(
    world: Option<&DaystepWorld>,
    with_shown_changes: bool,
    out: *mut *mut c_char,
) -> DaystepStatus {
    let lines = || {
        let (source, mut lines) = (read(world)?, Vec::new());
        for event in source.events() {
            if with_shown_changes || shown_change(event).is_none() {
                flat::write_event(&mut lines, source.world().current_tick(), event);
            }
        }
        Ok(lines)
    };
    guard(|| unsafe { memory::give_text(out, lines) })
}

/// The last tick's events such as `player_stream_in` and `pickup_stream_out`, in order.
#[no_mangle]
pub unsafe extern "C" fn daystep_shown_changes(
    world: Option<&DaystepWorld>,
    out: *mut *mut DaystepShownChange,
    count: *mut usize,
) -> DaystepStatus {
    let changes = || {
        let changes = read(world)?.events().iter().filter_map(shown_change);
        let for_each_viewer = changes.flat_map(|(to, kind, subject, is_shown)| {
            let viewers = to.list().unwrap_or_default().iter();
            viewers.map(move |viewer| DaystepShownChange {
                viewer: viewer.0,
                subject,
                kind,
                is_shown,
            })
        });
        Ok(for_each_viewer.collect())
    };
    guard(|| unsafe { memory::give_array(out, count, changes) })
}

/// The viewers, the kind, the subject, and whether it is now shown.
fn shown_change(event: &Event) -> Option<(&Recipients, u32, u32, bool)> {
    Some(match event {
        Event::PlayerStreamIn { to, subject, .. } => (to, DAYSTEP_PLAYER, subject.0, true),
        Event::PlayerStreamOut { to, subject, .. } => (to, DAYSTEP_PLAYER, subject.0, false),
        Event::VehicleStreamIn { to, subject, .. } => (to, DAYSTEP_VEHICLE, subject.0, true),
        Event::VehicleStreamOut { to, subject, .. } => (to, DAYSTEP_VEHICLE, subject.0, false),
        Event::PickupStreamIn { to, subject, .. } => (to, DAYSTEP_PICKUP, subject.0, true),
        Event::PickupStreamOut { to, subject, .. } => (to, DAYSTEP_PICKUP, subject.0, false),
        _ => return None,
    })
}
