//! The units and sides as the script knows them: the world's after the last tick, with all that the
//! script has done since. The script also keeps the hidden and the dead, which the world does not.

use std::collections::BTreeMap;

use daystep_sim::{Command, Digest, Name, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::triggers::value::{Handle, SIDES};

#[derive(Default)]
pub struct Units {
    pub all: FxHashMap<Handle, Unit>,
    pub handles: FxHashMap<UnitId, Handle>,
    pub made: u32,
    /// How often the world's units have been looked at, and their digest and the night then.
    pub looks: u64,
    pub last_look: Option<(Digest, bool)>,
    /// Kinds that the script asked for and config lacks.
    pub lacking: FxHashSet<i32>,
    /// Those that were made for this tick, and of them those that were removed again.
    pub new: FxHashSet<UnitId>,
    pub undone: FxHashSet<UnitId>,
    /// For each side, a bit for each side that it treats as an ally, and one for each that it shares sight with.
    pub sides: [[u32; 2]; SIDES],
}

#[derive(Clone, Default)]
pub struct Unit {
    pub id: u32,
    /// The script's id for its kind, and the kind in config, which may stand in for that.
    pub type_id: i32,
    pub kind: Name,
    pub side: u8,
    pub at: [f32; 2],
    pub life: f32,
    pub max_life: f32,
    pub is_hidden: bool,
    pub is_asleep: bool,
    pub is_concealed: bool,
    pub can_sleep: bool,
    pub sight: f32,
    pub detection: Option<f32>,
    pub acquire: f32,
    pub level: i32,
    pub strength: i32,
    /// Whether any of its kind's values is a guess.
    pub is_guessed: bool,
    /// The level of each.
    pub abilities: BTreeMap<i32, i32>,
    /// What must be said again if it comes back into the world.
    pub settings: Vec<Command>,
    /// The last look at the world that found it there.
    pub seen: u64,
    /// The tick and the place among its commands of the last one that moved it.
    pub moved: (u64, usize),
}

impl Unit {
    pub fn is_in_world(&self) -> bool {
        self.life > 0.0 && !self.is_hidden
    }

    pub fn ability_level(&self, ability: i32) -> i32 {
        self.abilities.get(&ability).copied().unwrap_or_default()
    }

    pub fn is_hero(&self) -> bool {
        self.type_id.to_be_bytes()[0].is_ascii_uppercase()
    }

    pub fn is_within(&self, range: f32, [x, y]: [f32; 2]) -> bool {
        let (dx, dy) = (self.at[0] - x, self.at[1] - y);
        dx * dx + dy * dy <= range * range
    }
}

impl Units {
    pub fn get(&self, handle: Handle) -> Option<&Unit> {
        self.all.get(&handle)
    }

    /// In the order in which they were made.
    pub fn those(&self, wanted: impl Fn(&Unit) -> bool) -> Vec<Handle> {
        let mut found = Vec::from_iter(self.all.iter().filter(|it| wanted(it.1)).map(|it| *it.0));
        found.sort_unstable();
        found
    }

    pub fn handle(&self, id: UnitId) -> Handle {
        self.handles.get(&id).copied().unwrap_or_default()
    }

    pub fn insert(&mut self, handle: Handle, unit: Unit) {
        self.handles.insert(UnitId(unit.id), handle);
        self.all.insert(handle, unit);
    }

    pub fn forget(&mut self, handle: Handle) {
        self.all.remove(&handle).and_then(|unit| self.handles.remove(&UnitId(unit.id)));
    }
}
