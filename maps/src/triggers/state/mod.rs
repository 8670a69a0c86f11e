//! All that a running script has. What it does with that is in the files above this folder.

pub mod doubts;
pub mod lua;
pub mod objects;
pub mod units;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use daystep_replay::recording::{Author, Note};
use daystep_sim::{Command, Config, UnitId};
use rustc_hash::FxHashMap;

use self::doubts::Doubts;
use self::objects::{Agenda, Context, Object};
use self::units::Units;
use super::effect::{Native, Part};
use super::jass::Program;
use super::value::{Doubt, Handle, Site, Value};
use crate::tables::Facts;

/// What [`Triggers`](crate::Triggers) needs of a map. The map may have no script.
#[derive(Default)]
pub struct MapScript {
    /// What config's `script.name` is in a world that this script plays in: its file and a hash.
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) program: Program,
    /// A Lua script, and by the names that `require` gives them, its modules with their paths.
    pub(crate) lua: Option<Vec<u8>>,
    pub(crate) modules: BTreeMap<String, (String, Vec<u8>)>,
    /// All that it could change.
    pub(crate) parts: Vec<Part>,
    /// Whether the game's own Blizzard.j is in `program`.
    pub(crate) has_library: bool,
    pub(crate) has_abilities: bool,
    pub(crate) kinds: BTreeMap<String, Facts>,
    /// The terrain's least x and y, and its greatest.
    pub(crate) bounds: Option<[f32; 4]>,
}

/// A native's function.
pub type Run = fn(&mut Engine, &Arguments) -> Value;

/// One that is left out is `null`.
pub struct Arguments<'a> {
    pub native: &'a Native,
    pub values: &'a [Value],
}

pub enum Halt {
    Wait(f64),
    Crash(String),
    /// The whole script has been stopped.
    Stop,
}

#[derive(Default)]
pub struct Engine {
    pub script: Arc<MapScript>,
    pub config: Arc<Config>,
    /// The natives' functions, by their numbers in the program.
    pub runs: Vec<Option<Run>>,
    pub lua: Option<Box<lua::Lua<Engine>>>,
    pub globals: Vec<Value>,
    pub objects: FxHashMap<Handle, Object>,
    /// What a script sets and reads back, and the world has no rule for.
    pub properties: FxHashMap<(&'static str, [i32; 2]), Value>,
    pub answers: FxHashMap<String, Value>,
    pub agenda: Agenda,
    pub context: Context,
    pub units: Units,
    pub doubts: Doubts,
    /// The tick that the commands are for.
    pub tick: u64,
    pub now_us: u64,
    pub hours: f32,
    /// An hour that was set, and when. It reads back only after that moment, as in the game.
    pub hours_set: Option<(f32, u64)>,
    pub scale: f32,
    pub is_night: bool,
    pub random: u64,
    /// What the native that is running depends on.
    pub taint: Doubt,
    pub site: Site,
    /// Left by a native for the thread that called it.
    pub halt: Option<Halt>,
    pub may_wait: bool,
    pub has_started: bool,
    pub is_stopped: bool,
    /// The last day/night model that the script named and config lacks.
    pub lacking_model: Option<String>,
    /// Each with the one unit that it concerns, if there is one.
    pub commands: Vec<(Command, Author, Option<UnitId>)>,
    pub warnings: Vec<Note>,
    pub crashes: BTreeSet<String>,
    pub handles: Handle,
    pub depth: u32,
    /// All the steps that it has taken, and how many of them the time played has made up for.
    pub steps: u64,
    pub steps_earned: u64,
    /// Those that were Lua's own. Their number varies a little from run to run, as keys are sorted.
    pub steps_of_lua: u64,
    pub steps_to_audit: usize,
    /// When this tick began, and the steps that had been taken then.
    pub tick_began: (Option<std::time::Instant>, u64),
}
