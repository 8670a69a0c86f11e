//! What a native can change, in the world or among a script's objects.

use std::sync::Arc;

use super::value::{Kinds, TRIGGER, Type};

#[derive(Clone)]
pub struct Native {
    pub name: Arc<str>,
    pub effect: Effect,
    /// As some file declares it.
    pub returns: Type,
    /// If not, only its name says what it does.
    pub is_written: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Nothing,
    Changes(Part),
    /// A unit's life, and so whether it dies.
    Hurts,
    /// Its arguments of these kinds. It may also run any code that it is given.
    Edits(Kinds),
    /// It runs whatever a string names.
    Runs,
    /// When the rest of its thread runs.
    Waits,
    /// The property with this name.
    Notes(&'static str),
}

/// A part of the world that is certain or uncertain as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Clock,
    Light,
    Sides,
    Creation,
    Removal,
    Places,
    Health,
    Sight,
    Fog,
    Sleep,
}

impl Effect {
    pub fn changes(self, part: Part) -> bool {
        self == Self::Changes(part)
            || self == Self::Hurts && matches!(part, Part::Health | Part::Removal)
    }

    /// Whether it may run a trigger before it returns.
    pub fn may_fire(self) -> bool {
        self.kinds() & TRIGGER != 0 || self.changes(Part::Removal)
    }

    pub fn kinds(self) -> Kinds {
        if let Self::Edits(kinds) = self { kinds } else { 0 }
    }
}

impl Part {
    pub const ALL: [Self; 10] = {
        use Part::*;
        [Clock, Light, Sides, Creation, Removal, Places, Health, Sight, Fog, Sleep]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Clock => "the clock",
            Self::Light => "the light",
            Self::Sides => "who is allied",
            Self::Creation => "which units are made",
            Self::Removal => "which units stay, and whose they are",
            Self::Places => "where units are",
            Self::Health => "the health of units",
            Self::Sight => "how units see and hide",
            Self::Fog => "what the fog covers",
            Self::Sleep => "who may sleep",
        }
    }
}

/// Whether a native gives the trigger, the timer or the region that set its thread off.
pub fn names_a_cause(native: &str) -> bool {
    matches!(native, "GetTriggeringTrigger" | "GetExpiredTimer" | "GetTriggeringRegion")
}
