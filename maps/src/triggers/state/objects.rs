//! The objects that a script makes, and the agenda of what they wait for.

use std::collections::BTreeMap;

use daystep_sim::{Hours, Name, Op};
use rustc_hash::FxHashMap;

use crate::triggers::jass;
use crate::triggers::value::{Handle, Value};

// The game's numbers for its events.
pub const VARIABLE_LIMIT: i32 = 2;
pub const TIME_OF_DAY: i32 = 3;
pub const TIMER_EXPIRED: i32 = 4;
pub const ENTER_REGION: i32 = 5;
pub const LEAVE_REGION: i32 = 6;
pub const PLAYER_STATE_LIMIT: i32 = 11;
pub const CHAT: i32 = 16;
pub const UNIT_STATE_LIMIT: i32 = 59;
pub const IN_RANGE: i32 = 61;
pub const WIDGET_DEATH: i32 = 89;
pub const SYNC_DATA: i32 = 309;
// Each of these has a number for a player's units, and one for a single unit.
pub const DEATH: [i32; 2] = [20, 53];
pub const HERO_LEVEL: [i32; 2] = [41, 78];
pub const CHANGE_OWNER: [i32; 2] = [270, 287];
pub const ORDERED: [[i32; 2]; 3] = [[38, 75], [39, 76], [40, 77]];
pub const DAMAGE: [i32; 4] = [308, 52, 315, 314];
pub const ALLIANCE: [i32; 1] = [12];
pub const HERO_SKILL: [i32; 2] = [42, 79];
pub const SELECTION: [i32; 4] = [24, 25, 57, 58];
pub const DROP: [i32; 2] = [48, 85];
/// A tome or a rune is picked up, used and dropped at once.
pub const ITEM: [i32; 6] = [48, 49, 50, 85, 86, 87];
pub const SPELL: [i32; 10] = [272, 273, 274, 275, 276, 289, 290, 291, 292, 293];
pub const ACQUIRED_TARGET: [i32; 2] = [-1, 60];

pub enum Thread {
    Jass(jass::Thread),
    /// With its function, until it has started.
    Lua(mlua::Thread, Option<mlua::Function>),
}

pub enum Object {
    Trigger(Box<Trigger>),
    Timer(Timer),
    /// A group or a force.
    List(Vec<Handle>),
    /// The least x and y and then the greatest, of a rect, a region's rects, or a location.
    Area(Vec<[f32; 4]>),
    /// A hashtable or a game cache. The inner key begins with the type of the value.
    Table(FxHashMap<i32, FxHashMap<(u8, i32), Value>>),
    /// `And`, `Or` or `Not`.
    Logic(u8, [Value; 2]),
}

#[derive(Default)]
pub struct Trigger {
    pub is_disabled: bool,
    /// Each with the handle that can remove it.
    pub conditions: Vec<(Handle, Value)>,
    pub actions: Vec<(Handle, Value)>,
    /// Those of its events.
    pub filters: Vec<Value>,
    /// The world has these triggers for as long as this one is enabled.
    pub times: Vec<(Name, Op, Hours)>,
    pub evaluations: i32,
    pub executions: i32,
    pub name: Option<String>,
}

#[derive(Default)]
pub struct Timer {
    pub callback: Value,
    pub seconds: f64,
    pub repeats: bool,
    /// Its place in the agenda while it runs, and otherwise the time that it has left.
    pub due: Option<Due>,
    pub left_us: u64,
}

/// What a thread is told of why it runs.
#[derive(Clone, Default)]
pub struct Context {
    pub trigger: Handle,
    pub event: i32,
    /// The timer, the region or the like that the event came from.
    pub source: Handle,
    pub unit: Handle,
    pub player: Handle,
    /// A unit's target, or its last owner.
    pub other: Handle,
    /// The order that the script gave it, or 0.
    pub order: i32,
    /// What was said, and the part of it that the trigger waited for.
    pub texts: [Value; 2],
    /// The unit and the player that a loop has picked, and those that a filter is asked about.
    pub picked: [Handle; 2],
    pub filtered: [Handle; 2],
}

#[derive(Clone, Default)]
pub struct Listener {
    pub trigger: Handle,
    pub source: Handle,
    /// A filter of units, or a text to wait for.
    pub filter: Value,
    /// A comparison and a limit, a range, or whether a text must match exactly.
    pub op: i32,
    pub limit: f32,
}

pub enum Job {
    Expire(Handle),
    /// With its period, if it repeats.
    Fire(Context, Option<f64>),
    Resume(Thread, Context),
    Kill(Handle),
    Decay(Handle),
}

/// A time in microseconds, and a count that keeps the order of jobs with the same time.
pub type Due = (u64, u64);

#[derive(Default)]
pub struct Agenda {
    pub jobs: BTreeMap<Due, Job>,
    pub count: u64,
    /// By event and source. The source is 0 for those that every unit's move concerns.
    pub listeners: FxHashMap<(i32, Handle), Vec<Listener>>,
    /// It is dropped when they change.
    pub borders: Option<Borders>,
    pub running: Vec<Handle>,
    /// Whose each of the world's triggers is.
    pub times: BTreeMap<Name, Handle>,
    pub time_names: daystep_replay::NameCounts,
}

/// The rects of the regions that a trigger waits at, and those near each cell that a unit was in.
#[derive(Default)]
pub struct Borders {
    pub all: Vec<([f32; 4], Handle)>,
    pub cells: FxHashMap<[i32; 2], Vec<([f32; 4], Handle)>>,
}

impl Agenda {
    pub fn size(&self) -> usize {
        let of_job = |job: &Job| match job {
            Job::Resume(Thread::Jass(thread), _) => size_of::<Job>() + thread.size(),
            _ => size_of::<Job>(),
        };
        let listeners = self.listeners.values().map(|it| size_of_val(&it[..]));
        let cells = self.borders.iter().flat_map(|it| it.cells.values());
        self.jobs
            .values()
            .map(of_job)
            .chain(listeners)
            .chain(cells.map(|it| size_of_val(&it[..])))
            .sum()
    }
}

impl Trigger {
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + (self.conditions.len() + self.actions.len() + self.filters.len()) * size_of::<Value>()
    }
}
