//! Reads of a world as it stands: plain structs for what a game needs in every frame, and JSON for
//! the rest. The C# and JavaScript bindings repeat the structs' layouts, so those never change.

use std::ffi::c_char;

use daystep_replay::blame::Past;
use daystep_replay::world::why;
use daystep_replay::{Simulation, flat};
use daystep_sim::{Meld, PlayerView, UnitView, World};

use crate::memory;
use crate::play::{DAYSTEP_PICKUP, DAYSTEP_PLAYER, DAYSTEP_VEHICLE};
use crate::status::{DaystepStatus, Failure, Outcome, guard};
use crate::world::{DaystepWorld, Source, read};

/// The time, the weather and the hash after the last tick.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DaystepNow {
    pub tick: u64,
    pub time_ms: u64,
    /// The time of day in force, in hours.
    pub time_of_day: f64,
    /// The server's clock, in hours.
    pub clock: f64,
    /// The same on every platform and in every language.
    pub hash: [u8; 32],
    /// How long a tick is.
    pub frame_ms: u32,
    pub weather: u8,
    pub is_night: bool,
}

/// The light on the terrain or on the units. Colours are red, green and blue.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DaystepLight {
    pub color: [f64; 3],
    pub intensity: f64,
    pub ambient_color: [f64; 3],
    pub ambient_intensity: f64,
    /// The way toward the light.
    pub direction: [f64; 3],
    /// The colour that level ground is multiplied by.
    pub lit: [f64; 3],
}

/// A connected player. Its position, in metres, is 0 until it has spawned.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DaystepPlayer {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub id: u32,
    pub world: u32,
    pub interior: u32,
    /// The vehicle that it sits in, if `is_seated`.
    pub vehicle: u32,
    pub health: u8,
    pub is_spawned: bool,
    pub is_dead: bool,
    pub is_seated: bool,
}

/// A vehicle or a pickup, with its position in metres.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DaystepThing {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    /// How near a player must be to be shown it.
    pub radius: f64,
    pub id: u32,
    pub world: u32,
    pub interior: u32,
}

/// A unit, with its position in the map's units.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DaystepUnit {
    pub x: f64,
    pub y: f64,
    pub hp: f64,
    pub max_hp: f64,
    /// How far it sees at the time in force.
    pub sight: f64,
    pub id: u32,
    /// The unit that it attacks or has acquired, if `has_target`.
    pub target: u32,
    pub side: u8,
    pub has_target: bool,
    pub is_asleep: bool,
    pub is_melded: bool,
}

impl From<PlayerView<'_>> for DaystepPlayer {
    fn from(player: PlayerView) -> Self {
        let [x, y, z] = player.position.unwrap_or_default().map(f64::from);
        let PlayerView { world, interior, health, .. } = player;
        Self {
            x,
            y,
            z,
            id: player.id.0,
            world,
            interior,
            vehicle: player.vehicle.map_or(0, u32::from),
            health,
            is_spawned: player.position.is_some(),
            is_dead: player.dead,
            is_seated: player.vehicle.is_some(),
        }
    }
}

impl From<UnitView<'_>> for DaystepUnit {
    fn from(unit: UnitView) -> Self {
        let [x, y] = unit.position.map(f64::from);
        Self {
            x,
            y,
            hp: unit.hp.into(),
            max_hp: unit.max_hp.into(),
            sight: unit.sight.into(),
            id: unit.id.0,
            target: unit.target.map_or(0, u32::from),
            side: unit.side,
            has_target: unit.target.is_some(),
            is_asleep: unit.asleep,
            is_melded: unit.meld == Meld::Melded,
        }
    }
}

/// A `VehicleView` or a `PickupView` as a `DaystepThing`.
macro_rules! thing {
    ($view:ident) => {{
        let ([x, y, z], radius) = ($view.position.map(f64::from), $view.radius.into());
        DaystepThing {
            x,
            y,
            z,
            radius,
            id: $view.id.0,
            world: $view.world,
            interior: $view.interior,
        }
    }};
}

/// Fills in the time, the weather and the hash.
#[no_mangle]
pub unsafe extern "C" fn daystep_now(
    world: Option<&DaystepWorld>,
    out: *mut DaystepNow,
) -> DaystepStatus {
    guard(|| {
        let out = unsafe { memory::place(out, DaystepNow::default()) }?;
        let world = read(world)?.world();
        *out = DaystepNow {
            tick: world.current_tick(),
            time_ms: world.time_ms(),
            time_of_day: world.time_of_day().into(),
            clock: world.clock().into(),
            hash: world.hash(),
            frame_ms: world.timeline().frame_ms,
            weather: world.weather(),
            is_night: world.is_night(),
        };
        Ok(())
    })
}

/// Fills in the light on the terrain, or with `on_units` the light on the units.
#[no_mangle]
pub unsafe extern "C" fn daystep_light(
    world: Option<&DaystepWorld>,
    on_units: bool,
    out: *mut DaystepLight,
) -> DaystepStatus {
    guard(|| {
        let out = unsafe { memory::place(out, DaystepLight::default()) }?;
        let world = read(world)?.world();
        let light = if on_units { world.unit_light() } else { world.terrain_light() };
        *out = DaystepLight {
            color: light.color.map(f64::from),
            intensity: light.intensity.into(),
            ambient_color: light.ambient_color.map(f64::from),
            ambient_intensity: light.ambient_intensity.into(),
            direction: light.direction.map(f64::from),
            lit: light.lit.map(f64::from),
        };
        Ok(())
    })
}

/// Every connected player, in id order.
#[no_mangle]
pub unsafe extern "C" fn daystep_players(
    world: Option<&DaystepWorld>,
    out: *mut *mut DaystepPlayer,
    count: *mut usize,
) -> DaystepStatus {
    unsafe { list(world, out, count, |world| Ok(world.players().map(Into::into).collect())) }
}

/// Every vehicle, in id order.
#[no_mangle]
pub unsafe extern "C" fn daystep_vehicles(
    world: Option<&DaystepWorld>,
    out: *mut *mut DaystepThing,
    count: *mut usize,
) -> DaystepStatus {
    unsafe { list(world, out, count, |world| Ok(world.vehicles().map(|it| thing!(it)).collect())) }
}

/// Every pickup, in id order.
#[no_mangle]
pub unsafe extern "C" fn daystep_pickups(
    world: Option<&DaystepWorld>,
    out: *mut *mut DaystepThing,
    count: *mut usize,
) -> DaystepStatus {
    unsafe { list(world, out, count, |world| Ok(world.pickups().map(|it| thing!(it)).collect())) }
}

/// Every unit, in id order.
#[no_mangle]
pub unsafe extern "C" fn daystep_units(
    world: Option<&DaystepWorld>,
    out: *mut *mut DaystepUnit,
    count: *mut usize,
) -> DaystepStatus {
    unsafe { list(world, out, count, |world| Ok(world.units().map(Into::into).collect())) }
}

/// The ids of the things of one `kind` that are shown to the player `viewer`, in order.
#[no_mangle]
pub unsafe extern "C" fn daystep_shown(
    world: Option<&DaystepWorld>,
    kind: u32,
    viewer: u32,
    out: *mut *mut u32,
    count: *mut usize,
) -> DaystepStatus {
    let shown = |world: &World| match kind {
        DAYSTEP_PLAYER => Ok(numbers(world.shown_players(viewer.into()))),
        DAYSTEP_VEHICLE => Ok(numbers(world.shown_vehicles(viewer.into()))),
        DAYSTEP_PICKUP => Ok(numbers(world.shown_pickups(viewer.into()))),
        _ => Err(Failure::invalid("only a player, a vehicle or a pickup can be shown")),
    };
    unsafe { list(world, out, count, shown) }
}

/// The ids of the enemy units that a side sees, in order.
#[no_mangle]
pub unsafe extern "C" fn daystep_seen(
    world: Option<&DaystepWorld>,
    side: u32,
    out: *mut *mut u32,
    count: *mut usize,
) -> DaystepStatus {
    let seen = |world: &World| {
        // The view knows which sides there can be.
        world.view(&format!("sides.{side}.name")).map_err(Failure::invalid)?;
        Ok(numbers(world.seen_by(side.try_into().map_err(Failure::invalid)?)))
    };
    unsafe { list(world, out, count, seen) }
}

/// The value at a view path, such as "players.3.nametag", as JSON. The path "" gives all of it.
#[no_mangle]
pub unsafe extern "C" fn daystep_view(
    world: Option<&DaystepWorld>,
    path: *const c_char,
    out: *mut *mut c_char,
) -> DaystepStatus {
    let value = || {
        let (world, path) = (read(world)?.world(), unsafe { memory::text(path, "path") }?);
        // Its error suggests a path, where that of `World::view` does not.
        let value = Simulation::view(world, path);
        Ok(value.map_err(Failure::invalid)?.to_string().into())
    };
    guard(|| unsafe { memory::give_text(out, value) })
}

/// Answers a question of `daystep why`, such as "shown 1 2", as JSON with `holds`, `claim` and
/// `reason`. A replay has a past, so it adds since when and by which command, and it also answers
/// for a view path and for "rejected".
#[no_mangle]
pub unsafe extern "C" fn daystep_why(
    world: Option<&DaystepWorld>,
    question: *const c_char,
    out: *mut *mut c_char,
) -> DaystepStatus {
    let answer = || {
        let (source, question) = (read(world)?, unsafe { memory::text(question, "question") }?);
        let mut json = Vec::new();
        match source {
            Source::Live(live) => {
                flat::write_line(&mut json, &why::explain(&live.world, question)?)
            }
            Source::Replay(playback) => {
                // The search moves the playback that it is given.
                let (mut copy, tick) = (playback.reopen()?, playback.tick());
                flat::write_line(
                    &mut json,
                    &why::answer(&mut Past::new(&mut copy), tick, question)?,
                );
            }
        }
        Ok(json.trim_ascii_end().into())
    };
    guard(|| unsafe { memory::give_text(out, answer) })
}

unsafe fn list<T: Copy>(
    world: Option<&DaystepWorld>,
    out: *mut *mut T,
    count: *mut usize,
    items: impl FnOnce(&World) -> Outcome<Vec<T>>,
) -> DaystepStatus {
    guard(|| unsafe { memory::give_array(out, count, || items(read(world)?.world())) })
}

fn numbers(ids: Vec<impl Into<u32>>) -> Vec<u32> {
    ids.into_iter().map(Into::into).collect()
}
