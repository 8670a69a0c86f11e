//! Units, so that a designer can see what night does to a map. They live on a plane of their own,
//! apart from the server's players, and never fight by themselves: damage comes in as a command.

mod explain;
mod read;
mod restore;
mod sides;
mod step;
mod tree;
mod unit;
pub(crate) mod view;

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub use read::{Meld, Sight, UnitView};
use sides::Sides;
pub use unit::Order;
use unit::{Leg, Stats, Unit};

use crate::config::{FARTHEST_RANGE, LAST_SIDE, MOST_STRENGTH};
use crate::hash::{Fields, Hashed};
use crate::quantity::{Position, length};
use crate::rejection::{Applied, narrow, require};
use crate::table::Table;
use crate::world::Step;
use crate::{Config, Event, MapUnits, Name, Reason, Thousandths, UnitId};

const MAX_UNITS: usize = 65_536;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Units {
    /// The map's switch for creep sleep is off.
    sleepless: bool,
    all: Table<UnitId, Unit>,
    #[serde(default)]
    sides: Sides,
    /// Where creeps were hurt in this tick. The unit step wakes their camps.
    #[serde(skip)]
    blows: Vec<Position>,
    /// Those removed in this tick, which others may still have as their target.
    #[serde(skip)]
    removed: BTreeSet<UnitId>,
    /// A cache: under this value of "it is night", the unit step has nothing left to do.
    #[serde(skip)]
    at_rest: Option<bool>,
}

/// An `order` command's fields.
#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub order: Order,
    pub goal: Option<(MapUnits, MapUnits)>,
    pub target: Option<UnitId>,
}

fn on_the_plane((x, y): (MapUnits, MapUnits)) -> Result<Position, Reason> {
    Position::from_bits([x.bits(), y.bits(), 0])
}

impl Units {
    pub fn new(config: &Config) -> Self {
        let mut units = Self::default();
        units.sides.refresh(config);
        units
    }

    pub fn create(
        &mut self,
        id: UnitId,
        kind: &Name,
        side: i64,
        at: (MapUnits, MapUnits),
        hp: Option<Thousandths>,
        config: &Config,
    ) -> Applied {
        let (side, position) = (narrow(side, 0..=LAST_SIDE.into())?, on_the_plane(at)?);
        require(!self.all.contains_key(&id), Reason::Exists)?;
        let stats = Stats::of(kind, None, config).ok_or(Reason::UnknownKind)?;
        let hp = hp.unwrap_or(stats.hp);
        require(hp.thousandths() > 0 && hp <= stats.hp, Reason::OutOfRange)?;
        require(self.all.len() < MAX_UNITS, Reason::Full)?;
        if self.removed.remove(&id) {
            // The newcomer is not the one that they had as their target.
            self.all.edit_where(|unit| unit.target == Some(id), Unit::lose_target);
        }
        self.all.insert(id, Unit::new(kind.clone(), stats, side, position, hp));
        self.at_rest = None;
        Ok(())
    }

    pub fn remove(&mut self, id: UnitId) -> Applied {
        self.all.remove(&id).ok_or(Reason::UnknownUnit)?;
        self.removed.insert(id);
        self.at_rest = None;
        Ok(())
    }

    pub fn order(
        &mut self,
        id: UnitId,
        instruction: Instruction,
        is_night: bool,
        step: &mut Step<'_>,
    ) -> Applied {
        let (unit, order) = (self.get(id)?, instruction.order);
        let (mut leg, mut target) = (None, None);
        match order {
            Order::Stop | Order::Hold => {}
            Order::Move => {
                let to = on_the_plane(instruction.goal.ok_or(Reason::OutOfRange)?)?;
                leg = Some(Leg { from: unit.position, to, since_ms: step.previous_ms() });
            }
            Order::Attack => {
                let enemy =
                    self.get(*target.insert(instruction.target.ok_or(Reason::OutOfRange)?))?;
                require(!unit.stats.unarmed, Reason::Unarmed)?;
                let seers = [unit].into_iter().chain(self.all.values());
                require(self.sides.sees(unit.side, seers, enemy, is_night), Reason::NotVisible)?;
            }
            Order::Hide => {
                require(unit.stats.fade_ms.is_some(), Reason::NoAbility)?;
                require(is_night, Reason::Daytime)?;
            }
        }
        self.edit(id, |unit| {
            unit.stir(id, &mut step.events);
            (unit.order, unit.leg, unit.target, unit.fading_until_ms) = (order, leg, target, None);
            if order != Order::Hide {
                unit.unmeld(id, &mut step.events);
            }
        })
    }

    pub fn damage(&mut self, id: UnitId, amount: Thousandths, step: &mut Step<'_>) -> Applied {
        require(amount.thousandths() > 0, Reason::OutOfRange)?;
        let &Unit { hp, side, position, .. } = self.get(id)?;
        let (left, rules) = (hp.thousandths() - amount.thousandths(), &step.config.units);
        if side == rules.creep_side() && rules.camp_radius.is_some() {
            self.blows.push(position);
        }
        self.edit(id, |unit| {
            unit.stir(id, &mut step.events);
            unit.hp = Thousandths::from_thousandths(left);
        })?;
        if left > 0 {
            return Ok(());
        }
        step.events.push(Event::UnitDeath { unit: id });
        self.remove(id)
    }

    pub fn wake(&mut self, id: UnitId, step: &mut Step<'_>) -> Applied {
        self.edit(id, |unit| unit.stir(id, &mut step.events))
    }

    pub fn set_can_sleep(&mut self, id: UnitId, on: bool, step: &mut Step<'_>) -> Applied {
        self.edit(id, |unit| {
            unit.can_sleep = Some(on);
            if !on && unit.asleep {
                unit.stir(id, &mut step.events);
            }
        })
    }

    pub fn set_creep_sleep(&mut self, on: bool) -> Applied {
        (self.sleepless, self.at_rest) = (!on, None);
        Ok(())
    }

    pub fn wake_creeps(&mut self, step: &mut Step<'_>) -> Applied {
        let sleepers = self.all.iter().filter(|(_, unit)| unit.asleep).map(|(&id, _)| id);
        Vec::from_iter(sleepers).into_iter().try_for_each(|id| self.wake(id, step))
    }

    pub fn set_hp(&mut self, id: UnitId, percent: Thousandths) -> Applied {
        const ALL: Thousandths = Thousandths::whole(100);
        require(Thousandths::ZERO < percent && percent <= ALL, Reason::OutOfRange)?;
        self.edit(id, |unit| unit.set_share_of_hp(percent, ALL))
    }

    pub fn set_strength(&mut self, id: UnitId, strength: i64, config: &Config) -> Applied {
        let strength = Some(narrow(strength, -MOST_STRENGTH..=MOST_STRENGTH)?);
        let stats = Stats::of(&self.get(id)?.kind, strength, config).ok_or(Reason::UnknownKind)?;
        self.edit(id, |unit| {
            let old_full = unit.stats.hp;
            (unit.strength, unit.stats) = (strength, stats);
            unit.set_share_of_hp(unit.hp, old_full);
        })
    }

    pub fn set_acquire_range(&mut self, id: UnitId, range: Option<MapUnits>) -> Applied {
        length(range.unwrap_or_default().bits(), FARTHEST_RANGE)?;
        self.edit(id, |unit| unit.acquire = range)
    }

    pub fn change_sides(&mut self) -> &mut Sides {
        self.at_rest = None;
        &mut self.sides
    }

    fn get(&self, id: UnitId) -> Result<&Unit, Reason> {
        self.all.get(&id).ok_or(Reason::UnknownUnit)
    }

    fn edit(&mut self, id: UnitId, change: impl FnOnce(&mut Unit)) -> Applied {
        let mut unit = self.all.remove(&id).ok_or(Reason::UnknownUnit)?;
        change(&mut unit);
        self.all.insert(id, unit);
        self.at_rest = None;
        Ok(())
    }
}

impl Hashed for Units {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.sleepless);
        fields.sum(2, self.all.sum());
        fields.sum(3, self.sides.sum());
    }
}
