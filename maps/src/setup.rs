//! What a map does as it starts, whether its script or its list of placed units says so, and the
//! commands and settings that do the same.

use std::collections::HashSet;

use daystep_sim::{Command, MapUnits, Name, Thousandths, UnitId};

use crate::binary;
use crate::notes::{Notes, Remark, counted, listed};
use crate::number::MAX_RANGE;
use crate::placed::Record;
use crate::sides::{Alliance, Player, Sides};
use crate::tables::{self, MAX_STRENGTH, RANDOM_KIND, Tables};

/// A scenario's own units are numbered from 1, and will not get this far.
const FIRST_UNIT: u32 = 1_000_001;

/// As many as a world holds.
const MAX_UNITS: usize = 65_536;

#[derive(Default)]
pub struct Setup {
    /// In the order of their ids.
    pub units: Vec<Unit>,
    /// Each with its time in milliseconds.
    pub actions: Vec<(u64, Action)>,
}

pub struct Unit {
    pub kind: Name,
    pub owner: Player,
    pub position: [MapUnits; 2],
    /// The script's variable for it.
    pub name: Option<String>,
}

/// A unit is named by its place in [`Setup::units`].
pub enum Action {
    Command(Command),
    Create(usize),
    Remove(usize),
    /// A command that changes this unit alone.
    Unit(usize, Command),
    Level(usize, i32),
    Alliance(Alliance),
    Ultravision(Player, bool),
    CreepSleep(Player, bool),
}

pub fn unit_id(unit: usize) -> UnitId {
    UnitId(FIRST_UNIT + unit as u32)
}

impl Unit {
    /// `None` if it lies off any map.
    pub fn new(kind: &str, owner: Player, [x, y]: [f64; 2]) -> Option<Self> {
        let on_map = |at: f64| MapUnits::try_from(at).ok().filter(|_| at.abs() <= MAX_RANGE);
        Some(Self {
            kind: kind.parse().ok()?,
            owner,
            position: [on_map(x)?, on_map(y)?],
            name: None,
        })
    }
}

impl Action {
    /// A unit keeps a sliver of life, since only a script's own `KillUnit` means it to be gone.
    pub fn hp(unit: usize, percent: f64) -> Self {
        let percent = Thousandths::try_from(percent.clamp(0.001, 100.0)).unwrap_or_default();
        Self::Unit(unit, Command::SetUnitHp { unit: unit_id(unit), percent })
    }

    pub fn acquire(unit: usize, range: f64) -> Self {
        let range = MapUnits::try_from(range.clamp(0.0, MAX_RANGE)).ok();
        Self::Unit(unit, Command::SetAcquireRange { unit: unit_id(unit), range })
    }

    pub fn strength(unit: usize, strength: f64) -> Self {
        Self::Unit(unit, set_strength(unit, strength))
    }
}

fn set_strength(unit: usize, strength: f64) -> Command {
    Command::SetStrength { unit: unit_id(unit), strength: strength.clamp(0.0, MAX_STRENGTH) as i64 }
}

impl Setup {
    /// Adds a unit at the start, and gives its place.
    pub fn create(&mut self, unit: Unit) -> Result<usize, Remark> {
        if self.units.len() == MAX_UNITS {
            return Err(Remark::new("it is over the limit of 65,536 units"));
        }
        self.actions.push((0, Action::Create(self.units.len())));
        self.units.push(unit);
        Ok(self.units.len() - 1)
    }

    /// Adds the units that the editor lists.
    pub fn place(&mut self, records: &[&Record], notes: &mut Notes) -> Result<(), Remark> {
        let (random, mut stray) = (binary::id(*RANDOM_KIND), Vec::new());
        for record in records {
            let [x, y] = record.position.map(f64::from);
            let kind = if record.is_random() { &random } else { &record.kind };
            let owner = Player::numbered(record.owner);
            let Some(unit) = owner.and_then(|owner| Unit::new(kind, owner, [x, y])) else {
                stray.push(format!("{} at ({x:.0}, {y:.0})", record.kind));
                continue;
            };
            let (unit, is_hero) = (self.create(unit)?, tables::is_hero(kind));
            let actions = [
                (is_hero && record.level > 1).then_some(Action::Level(unit, record.level)),
                record.strength.filter(|_| is_hero).map(|own| Action::strength(unit, own.into())),
                record.hp_percent.map(|percent| Action::hp(unit, percent.into())),
                record.acquire.map(|range| Action::acquire(unit, range.into())),
            ];
            self.actions.extend(actions.into_iter().flatten().map(|action| (0, action)));
        }
        if !stray.is_empty() {
            notes.warnings.push(Remark::new(format!(
                "left out {}, whose owner or place is out of range: {}",
                counted(stray.len(), "placed unit"),
                listed(&stray, 8)
            )));
        }
        Ok(())
    }

    /// Forgets the units that are removed as soon as they are made, and says how many there were.
    /// Maps do that to make the game load a kind.
    pub fn drop_removed(&mut self) -> usize {
        let removed = self.actions.iter().filter_map(|action| match action {
            (0, Action::Remove(unit)) => Some(*unit),
            _ => None,
        });
        let removed: HashSet<_> = removed.collect();
        self.actions.retain(|(_, action)| match action {
            Action::Create(unit) | Action::Remove(unit) => !removed.contains(unit),
            Action::Unit(unit, _) | Action::Level(unit, _) => !removed.contains(unit),
            _ => true,
        });
        removed.len()
    }

    /// The units that the actions create.
    pub fn created(&self) -> impl Iterator<Item = &Unit> {
        self.actions.iter().filter_map(|(_, action)| match action {
            Action::Create(unit) => Some(&self.units[*unit]),
            _ => None,
        })
    }

    /// Whether a unit belongs to a side that only maps of 24 players have.
    pub fn needs_24_players(&self) -> bool {
        self.units.iter().any(|unit| matches!(unit.owner, Player::Number(16..)))
    }

    /// The commands in order of time. What holds from the start goes into `sides` instead.
    pub fn commands(&self, sides: &mut Sides, tables: &Tables) -> Vec<(u64, Command)> {
        let victim = sides.number(Player::VICTIM);
        if self.units.iter().any(|unit| sides.number(unit.owner) == victim) {
            sides.add_neutral_victim();
        }
        let actions = self.actions.iter();
        let commands = actions
            .filter_map(|(ms, action)| Some((*ms, self.command(action, *ms == 0, sides, tables)?)));
        let mut commands: Vec<_> = commands.collect();
        commands.sort_by_key(|&(ms, _)| ms);
        commands
    }

    fn command(
        &self,
        action: &Action,
        at_start: bool,
        sides: &mut Sides,
        tables: &Tables,
    ) -> Option<Command> {
        let number = |player| i64::from(sides.number(player));
        match *action {
            Action::Command(ref command) | Action::Unit(_, ref command) => Some(command.clone()),
            Action::Remove(unit) => Some(Command::RemoveUnit { unit: unit_id(unit) }),
            Action::Create(at) => {
                let Unit { ref kind, owner, position: [x, y], .. } = self.units[at];
                let (unit, kind, side) = (unit_id(at), kind.clone(), number(owner));
                Some(Command::CreateUnit { unit, kind, side, x, y, hp: None })
            }
            Action::Level(unit, level) => {
                Some(set_strength(unit, tables.strength_at(&self.units[unit].kind, level)?))
            }
            Action::CreepSleep(player, on) => {
                (number(player) == number(Player::HOSTILE)).then_some(Command::SetCreepSleep { on })
            }
            Action::Alliance(alliance) if at_start => {
                sides.ally(alliance);
                None
            }
            Action::Alliance(Alliance { side, other, allied, sight }) => {
                let (side, other) = (number(side), number(other));
                (side != other).then_some(Command::SetAlliance {
                    side,
                    other,
                    allied,
                    sight,
                    one_way: true,
                })
            }
            Action::Ultravision(player, on) if at_start => {
                sides.set_ultravision(player, on);
                None
            }
            Action::Ultravision(player, on) => {
                Some(Command::SetUltravision { side: number(player), on })
            }
        }
    }
}
