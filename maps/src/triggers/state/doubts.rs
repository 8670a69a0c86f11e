//! What is uncertain so far, and the causes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::objects::*;
use crate::triggers::effect::Part;
use crate::triggers::jass::{Reach, Start};
use crate::triggers::value::{Data, Doubt, Handle, Kinds, Site};

#[derive(Clone, Default)]
pub struct Doubts {
    /// Each says what is not known and what would settle it, and whether it is a table's value.
    pub causes: Vec<(String, bool)>,
    pub numbers: FxHashMap<(Site, Arc<str>), u32>,
    pub parts: BTreeMap<Part, Doubted>,
    pub objects: FxHashMap<Handle, u32>,
    pub properties: FxHashMap<&'static str, u32>,
    /// One for each global.
    pub watches: Vec<Watch>,
    /// The watched globals that have been written since they were last settled.
    pub written: Vec<u32>,
    /// The kinds of object that doubted code may fetch from each table.
    pub tables: FxHashMap<Handle, (Kinds, u32)>,
    /// The code that has been looked through, by its function and where it starts there.
    pub reaches: FxHashMap<(u32, Start), Arc<Reach>>,
    /// What is yet to be exposed, while anything is.
    pub pending: Option<Vec<(Data, Kinds, u32)>>,
}

/// What doubted code may do with a global, at any time.
#[derive(Clone, Copy, Default)]
pub struct Watch {
    pub set_by: Doubt,
    /// The kinds of object that it may take from there and change.
    pub read_by: Option<(Kinds, u32)>,
    pub is_written: bool,
}

#[derive(Clone)]
pub struct Doubted {
    pub tick: u64,
    /// How many units the script had made by then.
    pub units_made: u32,
    pub cause: u32,
}

impl Doubts {
    pub fn latest(&self) -> Doubt {
        (self.causes.len() as u32).checked_sub(1)
    }

    pub fn of(&self, parts: &[Part]) -> Doubt {
        parts.iter().find_map(|it| Some(self.parts.get(it)?.cause))
    }

    /// The doubt on whether an event happens.
    pub fn behind(&self, event: i32, source: Handle) -> Doubt {
        use Part::*;
        match event {
            VARIABLE_LIMIT => self.watches.get(source as usize)?.set_by,
            PLAYER_STATE_LIMIT => self.properties.get("PlayerState").copied(),
            SYNC_DATA => self.properties.get("SyncData").copied(),
            TIME_OF_DAY => self.of(&[Clock]),
            ENTER_REGION | LEAVE_REGION | IN_RANGE => self.of(&[Creation, Removal, Places]),
            UNIT_STATE_LIMIT => self.of(&[Health]),
            _ if DROP.contains(&event) => {
                self.properties.get("Drop").or(self.properties.get("Items")).copied()
            }
            _ if ITEM.contains(&event) => self.properties.get("Items").copied(),
            _ if SELECTION.contains(&event) => self.properties.get("Selection").copied(),
            _ if HERO_SKILL.contains(&event) => self.of(&[Sight]),
            _ if ALLIANCE.contains(&event) => self.of(&[Sides]),
            _ if ORDERED.as_flattened().contains(&event) => self.of(&[Places]),
            _ if HERO_LEVEL.contains(&event) || DAMAGE.contains(&event) => self.of(&[Health]),
            _ if event == WIDGET_DEATH
                || DEATH.contains(&event)
                || CHANGE_OWNER.contains(&event) =>
            {
                self.of(&[Removal])
            }
            _ if ACQUIRED_TARGET.contains(&event) => {
                self.of(&[Clock, Sides, Creation, Removal, Places, Sight, Sleep])
            }
            _ => None,
        }
    }
}
