//! Kinds of unit, as a map's tables give them.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{ConfigError, above_zero, within};
use crate::{MapUnits, Name, Thousandths};

const MOST_HP: i32 = 1_000_000_000;

/// What all units of one kind share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Kind {
    /// Full hit points, above 0 and up to 1,000,000,000.
    pub hp: Thousandths,
    /// Hit points gained each second. A negative rate drains them, but not below 1.
    #[serde(default)]
    pub regen: Thousandths,
    /// When `regen` applies.
    #[serde(default)]
    pub regen_type: RegenType,
    /// The sight radius by day, 0 to 500,000.
    #[serde(default)]
    pub sight_day: MapUnits,
    /// The sight radius at night, 0 to 500,000.
    #[serde(default)]
    pub sight_night: MapUnits,
    /// How near an enemy must be to become its target, 0 to 500,000.
    #[serde(default)]
    pub acquire: MapUnits,
    /// The distance that it moves in a second, 0 to 500,000.
    #[serde(default)]
    pub speed: MapUnits,
    /// Whether it sleeps at night, if it is Neutral Hostile.
    #[serde(default)]
    pub can_sleep: bool,
    /// Whether it sees melded units.
    #[serde(default)]
    pub true_sight: bool,
    /// Ids under `abilities`; others are ignored. The first meld ability gives the fade.
    #[serde(default)]
    pub abilities: Vec<Name>,
}

/// When a unit regenerates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RegenType {
    /// Never.
    #[default]
    None,
    /// By day and at night.
    Always,
    /// By day only.
    Day,
    /// At night only.
    Night,
    /// On blight, of which there is none here.
    Blight,
}

impl Kind {
    /// A kind with hit points and nothing else.
    pub fn new(hp: Thousandths) -> Self {
        let (
            regen,
            regen_type,
            sight_day,
            sight_night,
            acquire,
            speed,
            can_sleep,
            true_sight,
            abilities,
        ) = Default::default();
        Self {
            hp,
            regen,
            regen_type,
            sight_day,
            sight_night,
            acquire,
            speed,
            can_sleep,
            true_sight,
            abilities,
        }
    }

    pub(super) fn validate(&self) -> Result<(), ConfigError> {
        let distance =
            |key, value| within(key, value, MapUnits::default(), MapUnits::whole(500_000));
        above_zero("hp", self.hp, Thousandths::whole(MOST_HP))?;
        within("regen", self.regen, Thousandths::whole(-MOST_HP), Thousandths::whole(MOST_HP))?;
        distance("sight_day", self.sight_day)?;
        distance("sight_night", self.sight_night)?;
        distance("acquire", self.acquire)?;
        distance("speed", self.speed)
    }
}
