//! How the sides stand to one another: config says how they start, and commands override it.

use alloc::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::unit::{Stats, Unit};
use crate::config::{LAST_SIDE, Side};
use crate::hash::{Fields, Hashed, Sum};
use crate::invariant::{Invalid, ensure};
use crate::quantity::Length;
use crate::rejection::{Applied, narrow, require};
use crate::table::Table;
use crate::{Config, Name, Reason};

const SIDES: usize = LAST_SIDE as usize + 1;
/// Of one side. The game has about a hundred.
const MAX_RESEARCH: usize = 4096;

/// A set of sides, one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SideSet(u32);

impl SideSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << SIDES) - 1);

    #[inline]
    pub fn only_if(side: u8, is_member: bool) -> Self {
        Self(u32::from(is_member) << side)
    }

    #[inline]
    pub fn has(self, side: u8) -> bool {
        self.0.checked_shr(side.into()).is_some_and(|bits| bits & 1 == 1)
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..=LAST_SIDE).filter(move |&side| self.has(side))
    }

    fn of(is_member: impl Fn(u8) -> bool) -> Self {
        (0..=LAST_SIDE)
            .map(|side| Self::only_if(side, is_member(side)))
            .fold(Self::NONE, Self::with)
    }

    fn listed(listed: &[u8], overrides: Option<&BTreeMap<u8, bool>>) -> Self {
        let overridden = |side| overrides?.get(&side).copied();
        Self::of(|side| overridden(side).unwrap_or_else(|| listed.contains(&side)))
    }
}

/// What commands have set for one side.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Overrides {
    allies: BTreeMap<u8, bool>,
    shares_sight: BTreeMap<u8, bool>,
    ultravision: Option<bool>,
    #[serde(default)]
    research: BTreeMap<Name, bool>,
}

/// One side as it stands now.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Standing {
    pub allies: SideSet,
    pub enemies: SideSet,
    pub shares_sight: SideSet,
    /// Itself, and the sides that share their sight with it.
    pub sees_with: SideSet,
    pub ultravision: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Sides {
    overrides: Table<u8, Overrides>,
    /// A cache of config with the overrides laid over it.
    #[serde(skip)]
    standings: [Standing; SIDES],
}

pub(super) fn side(number: i64) -> Result<u8, Reason> {
    narrow(number, 0..=LAST_SIDE.into())
}

impl Sides {
    /// A number past the last side has no allies, enemies or sight.
    #[inline]
    pub fn of(&self, side: u8) -> Standing {
        self.standings.get(usize::from(side)).copied().unwrap_or_default()
    }

    #[inline]
    pub fn sight(&self, unit: &Unit, is_night: bool) -> Length {
        let has_ultravision = unit.stats.ultravision && self.of(unit.side).ultravision;
        match is_night {
            true if has_ultravision => unit.stats.sight_day.max(unit.stats.sight_night),
            true => unit.stats.sight_night,
            false => unit.stats.sight_day,
        }
    }

    /// How far a unit detects hidden enemies, if it does.
    #[inline]
    pub fn detection(&self, unit: &Unit, is_night: bool) -> Option<Length> {
        unit.stats.true_sight.then(|| self.sight(unit, is_night)).max(unit.stats.detection)
    }

    /// The rule of sight, for one side with the help of `units`. An enemy is seen if one of them has
    /// sight of its place, asleep or not, and if it is hidden, one of them also detects it.
    #[inline]
    pub fn sees<'a>(
        &self,
        side: u8,
        units: impl Iterator<Item = &'a Unit> + Clone,
        other: &Unit,
        is_night: bool,
    ) -> bool {
        let Standing { enemies, sees_with, .. } = self.of(side);
        let mut units = units.filter(|unit| sees_with.has(unit.side));
        let detects = |unit: &Unit| {
            self.detection(unit, is_night).is_some_and(|range| unit.is_within(range, other))
        };
        enemies.has(other.side)
            && (!other.is_hidden() || units.clone().any(detects))
            && units.any(|unit| unit.is_within(self.sight(unit, is_night), other))
    }

    pub fn set_alliance(
        &mut self,
        [first, second]: [i64; 2],
        allied: Option<bool>,
        sight: Option<bool>,
        one_way: bool,
        config: &Config,
    ) -> Applied {
        let (first, second) = (side(first)?, side(second)?);
        require(allied.or(sight).is_some(), Reason::OutOfRange)?;
        require(first != second, Reason::SelfTarget)?;
        for &(side, other) in &[(first, second), (second, first)][..if one_way { 1 } else { 2 }] {
            self.edit(side, |overrides| {
                overrides.allies.extend(allied.map(|on| (other, on)));
                overrides.shares_sight.extend(sight.map(|on| (other, on)));
            });
        }
        self.refresh(config);
        Ok(())
    }

    pub fn set_ultravision(&mut self, number: i64, on: bool, config: &Config) -> Applied {
        self.edit(side(number)?, |overrides| overrides.ultravision = Some(on));
        self.refresh(config);
        Ok(())
    }

    pub fn set_research(&mut self, side: u8, research: &Name, on: bool) -> Applied {
        let has_room = |set: &Overrides| {
            set.research.len() < MAX_RESEARCH || set.research.contains_key(research)
        };
        require(self.overrides.get(&side).is_none_or(has_room), Reason::Full)?;
        self.edit(side, |overrides| _ = overrides.research.insert(research.clone(), on));
        Ok(())
    }

    pub fn has_research(&self, side: u8, research: &str, config: &Config) -> bool {
        let set = self.overrides.get(&side).and_then(|set| set.research.get(research));
        let is_listed = |first: &Side| first.research.iter().any(|name| **name == *research);
        set.copied().unwrap_or_else(|| config.sides.get(&side).is_some_and(is_listed))
    }

    /// All that a side has researched, in order.
    pub fn research<'a>(&'a self, side: u8, config: &'a Config) -> BTreeSet<&'a str> {
        let first = config.sides.get(&side).into_iter().flat_map(|first| &first.research);
        let set = self.overrides.get(&side).into_iter().flat_map(|set| set.research.keys());
        let named = first.chain(set).map(|name| &**name);
        named.filter(|name| self.has_research(side, name, config)).collect()
    }

    pub fn stats_of(&self, unit: &Unit, config: &Config) -> Stats {
        Stats::of(unit, |research| self.has_research(unit.side, research, config), config)
    }

    pub fn refresh(&mut self, config: &Config) {
        let unlisted = Side::default();
        let is_passive = |side: u8| config.units.neutral_passive == Some(side.into());
        for (side, standing) in (0..).zip(&mut self.standings) {
            let (first, set) =
                (config.sides.get(&side).unwrap_or(&unlisted), self.overrides.get(&side));
            let others = |sides: SideSet| SideSet::of(|other| other != side && sides.has(other));
            let allies = others(SideSet::listed(&first.allies, set.map(|set| &set.allies)));
            let is_enemy = |other| !allies.has(other) && !is_passive(side) && !is_passive(other);
            let shares = SideSet::listed(&first.shares_sight, set.map(|set| &set.shares_sight));
            standing.allies = allies;
            standing.enemies = others(SideSet::of(is_enemy));
            standing.shares_sight = others(shares);
            standing.ultravision = set.and_then(|set| set.ultravision).unwrap_or(first.ultravision);
        }
        for side in 0..=LAST_SIDE {
            self.standings[usize::from(side)].sees_with =
                SideSet::of(|other| other == side || self.of(other).shares_sight.has(side));
        }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        let is_valid = |(&side, set): (&u8, &Overrides)| {
            let mut others = set.allies.keys().chain(set.shares_sight.keys());
            side <= LAST_SIDE && others.all(|&other| other <= LAST_SIDE && other != side)
        };
        ensure(self.overrides.iter().all(is_valid), "an alliance names a side that cannot be in it")
    }

    pub fn sum(&self) -> Sum {
        self.overrides.sum()
    }

    fn edit(&mut self, side: u8, change: impl FnOnce(&mut Overrides)) {
        let mut overrides = self.overrides.remove(&side).unwrap_or_default();
        change(&mut overrides);
        self.overrides.insert(side, overrides);
    }
}

impl Hashed for Overrides {
    fn list(&self, fields: &mut Fields<'_>) {
        for (tag, set) in [(1, &self.allies), (2, &self.shares_sight)] {
            for (&other, &on) in set {
                fields.optional(tag, Some(u16::from(other) << 8 | u16::from(on)));
            }
        }
        fields.optional(3, self.ultravision);
        for (research, &on) in &self.research {
            fields.optional(4, Some(on));
            fields.text(5, research);
        }
    }
}
