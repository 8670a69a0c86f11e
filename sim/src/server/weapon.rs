//! The weapons' ranges, of which only the longest matters.

use alloc::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::scene::MAX_THINGS;
use crate::hash::{Fields, Hashed};
use crate::invariant::{Invalid, ensure};
use crate::rejection::{Applied, require};
use crate::table::Table;
use crate::{Meters, Reason, WeaponId};

const LONGEST_RANGE: i32 = 10_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Weapons {
    /// A range of 0 is no entry.
    ranges: Table<WeaponId, Meters>,
    #[serde(skip)]
    by_range: BTreeSet<(Meters, WeaponId)>,
}

impl Weapons {
    pub fn longest(&self) -> Meters {
        self.by_range.last().map_or(Meters::default(), |&(range, _)| range)
    }

    pub fn set_range(&mut self, weapon: WeaponId, range: Meters) -> Applied {
        crate::quantity::length(range.bits(), LONGEST_RANGE)?;
        match self.ranges.remove(&weapon) {
            Some(old) => drop(self.by_range.remove(&(old, weapon))),
            None => require(range.bits() == 0 || self.ranges.len() < MAX_THINGS, Reason::Full)?,
        }
        if range.bits() > 0 {
            self.ranges.insert(weapon, range);
            self.by_range.insert((range, weapon));
        }
        Ok(())
    }

    /// Checks what was loaded, and rebuilds the cache.
    pub fn restore(&mut self) -> Result<(), Invalid> {
        let is_in_range =
            |range: &Meters| range.bits() > 0 && *range <= Meters::whole(LONGEST_RANGE);
        ensure(self.ranges.len() <= MAX_THINGS, "there are too many weapons")?;
        ensure(self.ranges.values().all(is_in_range), "a weapon's range is out of range")?;
        self.by_range = self.ranges.iter().map(|(&weapon, &range)| (range, weapon)).collect();
        Ok(())
    }
}

impl Hashed for Weapons {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.sum(1, self.ranges.sum());
    }
}

impl Hashed for Meters {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.signed(1, self.bits());
    }
}
