//! Typed reads of units and sides, for a game that contains a world.

use alloc::vec::Vec;

use serde::Serialize;

use crate::units::Units;
use crate::units::tree::{KdTree, Layout};
use crate::units::unit::Unit;
use crate::{MapUnits, Name, Order, Thousandths, UnitId, World};

/// A unit as it stands after the last tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitView<'a> {
    /// Its id.
    pub id: UnitId,
    /// Its key in config's `kinds`.
    pub kind: &'a Name,
    /// Its side, 0 to 27.
    pub side: u8,
    /// Its x and y.
    pub position: [MapUnits; 2],
    /// Its hit points.
    pub hp: Thousandths,
    /// Its full hit points.
    pub max_hp: Thousandths,
    /// How far it sees at the time in force.
    pub sight: MapUnits,
    /// How near an enemy must be to become its target. It is 0 for an unarmed unit, which has none.
    pub acquire: MapUnits,
    /// How far it detects melded and invisible enemies, if it does.
    pub detection: Option<MapUnits>,
    /// What it is doing.
    pub order: Order,
    /// The unit that it attacks or has acquired.
    pub target: Option<UnitId>,
    /// Whether it sleeps.
    pub asleep: bool,
    /// How far it has melded.
    pub meld: Meld,
    /// Whether an `invisible` ability hides it now.
    pub invisible: bool,
    /// Whether it would sleep at night, as an idle creep.
    pub can_sleep: bool,
}

/// How far a unit has got with Shadow Meld.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Meld {
    /// It is not melding.
    None,
    /// It stands still at night, and is still visible.
    Fading,
    /// Only detection reveals it.
    Melded,
}

/// What every side sees. Making one costs a pass over all units, so keep it to ask about many sides.
pub struct Sight<'a> {
    units: &'a Units,
    tree: KdTree,
}

impl Sight<'_> {
    /// The enemy units that a side sees, in id order.
    pub fn seen_by(&self, side: u8) -> impl Iterator<Item = UnitId> {
        let standing = self.units.sides.of(side);
        self.units.all.iter().filter(move |(_, it)| self.tree.sees(standing, it)).map(|(&id, _)| id)
    }
}

impl World {
    /// One unit, if it exists.
    pub fn unit(&self, id: UnitId) -> Option<UnitView<'_>> {
        let units = &self.systems.units;
        units.all.get(&id).map(|unit| units.read(id, unit, self.is_night()))
    }

    /// Every unit, in id order.
    pub fn units(&self) -> impl Iterator<Item = UnitView<'_>> {
        let (units, is_night) = (&self.systems.units, self.is_night());
        units.all.iter().map(move |(&id, unit)| units.read(id, unit, is_night))
    }

    /// What every side sees.
    pub fn sight(&self) -> Sight<'_> {
        let units = &self.systems.units;
        let (all, layout) = (units.all.values(), &mut Layout::default());
        Sight { units, tree: KdTree::of_units(all, &units.sides, self.is_night(), layout) }
    }

    /// The enemy units that one side sees, in id order.
    pub fn seen_by(&self, side: u8) -> Vec<UnitId> {
        self.sight().seen_by(side).collect()
    }

    /// Whether the units of `side` treat those of `other` as enemies.
    pub fn is_enemy(&self, side: u8, other: u8) -> bool {
        self.systems.units.sides.of(side).enemies.has(other)
    }

    /// Whether a side has a research, from config or from `set_research`.
    pub fn has_research(&self, side: u8, research: &str) -> bool {
        self.systems.units.sides.has_research(side, research, &self.config)
    }

    /// Whether `with`, another side, sees all that the units of `side` see.
    pub fn shares_sight(&self, side: u8, with: u8) -> bool {
        self.systems.units.sides.of(side).shares_sight.has(with)
    }
}

impl Units {
    fn read<'a>(&self, id: UnitId, unit: &'a Unit, is_night: bool) -> UnitView<'a> {
        let [x, y, _] = unit.position.0.map(MapUnits::of);
        let meld = match (unit.melded, unit.fading_until_ms) {
            (true, _) => Meld::Melded,
            (false, Some(_)) => Meld::Fading,
            (false, None) => Meld::None,
        };
        let acquire = MapUnits::of(unit.acquire_range());
        UnitView {
            id,
            kind: &unit.kind,
            side: unit.side,
            position: [x, y],
            hp: unit.hp,
            max_hp: unit.stats.hp,
            sight: MapUnits::of(self.sides.sight(unit, is_night)),
            acquire: if unit.stats.unarmed { MapUnits::ZERO } else { acquire },
            detection: self.sides.detection(unit, is_night).map(MapUnits::of),
            order: unit.order,
            target: unit.target,
            asleep: unit.asleep,
            meld,
            invisible: unit.is_invisible(),
            can_sleep: unit.is_able_to_sleep(),
        }
    }
}
