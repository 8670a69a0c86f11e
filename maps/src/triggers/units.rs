//! Keeps the script's units in step with the world's, and gives the commands that change them.

use daystep_sim::config::Ability;
use daystep_sim::{Command, MapUnits, Meld, Name, SYSTEMS, Thousandths, UnitId, World};

use super::effect::Part;
use super::state::Engine;
use super::state::objects::{
    self as events, Context, DEATH, ENTER_REGION, IN_RANGE, Job, LEAVE_REGION,
};
use super::state::units::Unit;
use super::value::{self, Handle, SIDES, player};
use crate::number::MAX_RANGE;
use crate::placed::{FIRST_UNIT, MAX_UNITS};
use crate::tables::RANDOM_KIND;

/// The game counts a unit with less as dead.
const LEAST_LIFE: f32 = 0.405;
/// How long the game's corpses last, unless a map changes it.
const DECAY_S: f64 = 88.0;

fn real(quantity: impl Into<f64>) -> f32 {
    quantity.into() as f32
}

pub fn on_map(at: f32) -> MapUnits {
    MapUnits::try_from(f64::from(at).clamp(-MAX_RANGE, MAX_RANGE)).unwrap_or_default()
}

fn share(unit: &Unit) -> Command {
    let percent = f64::from(unit.life / unit.max_life * 100.0).clamp(0.001, 100.0);
    Command::SetUnitHp { unit: UnitId(unit.id), percent: percent.try_into().unwrap_or_default() }
}

impl Engine {
    /// Takes in the world, and then tells the script of the units that have moved or been hurt.
    pub fn look(&mut self, world: &World) {
        let digest = SYSTEMS.iter().zip(world.digests()).find(|it| *it.0 == "units");
        let look = digest.map(|it| (*it.1, world.is_night()));
        if std::mem::replace(&mut self.units.last_look, look) == look && look.is_some() {
            return;
        }
        self.units.looks += 1;
        for (side, masks) in (0..).zip(&mut self.units.sides) {
            *masks = (0..SIDES as u8).fold([0, 0], |[allies, sharers], other| {
                let is_ally = u32::from(!world.is_enemy(side, other));
                [
                    allies | is_ally << other,
                    sharers | u32::from(world.shares_sight(side, other)) << other,
                ]
            });
        }
        let mut changed = Vec::new();
        for view in world.units() {
            let mut handle = self.units.handle(view.id);
            let is_new = handle == 0;
            if is_new {
                handle = self.new_handle();
                self.units
                    .insert(handle, self.new_unit(view.id.0, value::number(view.kind), view.kind));
            }
            let Some(unit) = self.units.all.get_mut(&handle) else { continue };
            let (at, life) = (view.position.map(real), real(view.hp));
            // The world's grid is coarser than a real, and rounding to it is no move.
            let has_moved = is_new
                || !unit.is_within(0.1, at)
                || at != unit.at && view.position != unit.at.map(on_map);
            if has_moved || life != unit.life {
                changed.push((
                    handle,
                    has_moved.then_some((!is_new).then_some(unit.at)),
                    unit.life,
                    life,
                ));
            }
            unit.at = if has_moved { at } else { unit.at };
            (unit.life, unit.max_life, unit.side) = (life, real(view.max_hp), view.side);
            (unit.is_asleep, unit.can_sleep, unit.seen) =
                (view.asleep, view.can_sleep, self.units.looks);
            (unit.sight, unit.detection) = (real(view.sight), view.detection.map(real));
            unit.is_concealed = view.invisible || view.meld == Meld::Melded;
        }
        self.spend(8 * changed.len());
        for (handle, from, old, new) in changed {
            self.taint = None;
            from.into_iter().for_each(|from| self.announce_move(handle, from));
            self.announce_change(events::UNIT_STATE_LIMIT, handle, old, new);
        }
    }

    /// Forgets the units that others have removed. Those that died have been heard of by now.
    pub fn forget_removed(&mut self) {
        let is_gone = |unit: &Unit| unit.is_in_world() && unit.seen != self.units.looks;
        self.units.those(is_gone).into_iter().for_each(|handle| self.units.forget(handle));
    }

    /// Leaves out the units that were made and removed for one tick, as maps do to load a kind.
    pub fn drop_undone(&mut self) {
        let undone = std::mem::take(&mut self.units.undone);
        self.commands.retain(|(.., unit)| unit.is_none_or(|id| !undone.contains(&id)));
        self.units.new.clear();
    }

    /// Gives a script line a unit by its number.
    pub fn adopt(&mut self, id: u32) -> Handle {
        let handle = self.new_handle();
        self.units.insert(handle, Unit { id, life: 1.0, ..Unit::default() });
        handle
    }

    fn new_unit(&self, id: u32, type_id: i32, name: &Name) -> Unit {
        let unit = Unit { id, type_id, kind: name.clone(), level: 1, ..Unit::default() };
        let Some(kind) = self.config.kinds.get(name) else { return unit };
        let life = real(self.config.full_hp(kind));
        Unit {
            life,
            max_life: life,
            can_sleep: kind.can_sleep,
            sight: real(kind.sight_day),
            acquire: real(kind.acquire),
            strength: kind.strength as i32,
            is_guessed: kind.stand_in
                || self.script.kinds.get(&**name).is_some_and(|it| !it.guessed.is_empty()),
            abilities: kind.abilities.iter().map(|id| (value::number(id), 1)).collect(),
            ..unit
        }
    }

    pub fn create(&mut self, side: Option<u8>, type_id: i32, at: [f32; 2]) -> Handle {
        let (Some(side), true) = (side, type_id != 0) else { return 0 };
        if self.units.all.len() >= MAX_UNITS {
            self.stop("the script is over the limit of 65,536 units");
            return 0;
        }
        let config = self.config.clone();
        let found = config.kinds.get_key_value(&*value::spell(type_id)).or_else(|| {
            self.units.lacking.insert(type_id);
            config.kinds.get_key_value(RANDOM_KIND)
        });
        let Some((name, _)) = found else { return 0 };
        self.befriend_victim(side);
        let (handle, unit) =
            (self.new_handle(), self.new_unit(FIRST_UNIT + self.units.made, type_id, name));
        self.units.made += 1;
        self.units.new.insert(UnitId(unit.id));
        self.units.insert(handle, Unit { side, at, ..unit });
        self.bring_in(handle);
        self.announce_move(handle, None);
        handle
    }

    /// The game makes Neutral Victim attack nobody, and the creeps leave it alone. That is said
    /// only once it has a unit.
    fn befriend_victim(&mut self, side: u8) {
        let hostile = self.neutral_hostile();
        if side == hostile + 1 && self.units.all.values().all(|unit| unit.side != side) {
            (0..=hostile).for_each(|other| self.ally(side, other, 0, true));
            self.ally(hostile, side, 0, true);
        }
    }

    pub fn neutral_hostile(&self) -> u8 {
        self.config.units.neutral_hostile.map_or(12, |side| side as u8)
    }

    /// `which` is 0 for peace, and 1 for shared sight.
    pub fn ally(&mut self, side: u8, other: u8, which: usize, on: bool) {
        let mask = &mut self.units.sides[usize::from(side)][which];
        if side != other && (*mask >> other & 1 == 1) != on {
            *mask ^= 1 << other;
            let [allied, sight] = [0, 1].map(|it| (it == which).then_some(on));
            let (side, other) = (side.into(), other.into());
            self.give(Command::SetAlliance { side, other, allied, sight, one_way: true });
        }
    }

    fn bring_in(&mut self, handle: Handle) {
        let Some(unit) = self.units.all.get_mut(&handle).filter(|it| it.is_in_world()) else {
            return;
        };
        (unit.seen, unit.moved) = (self.units.looks, (0, 0));
        let (id, kind, [x, y]) = (UnitId(unit.id), unit.kind.clone(), unit.at.map(on_map));
        let mut all =
            vec![Command::CreateUnit { unit: id, kind, side: unit.side.into(), x, y, hp: None }];
        all.extend(
            unit.settings.iter().cloned().chain((unit.life < unit.max_life).then(|| share(unit))),
        );
        all.into_iter().for_each(|command| self.give_for(Some(id), command));
    }

    /// Gives a command for a unit, if the world has it.
    pub fn tell(&mut self, handle: Handle, command: impl FnOnce(UnitId) -> Command) {
        if let Some(id) = self
            .units
            .get(handle)
            .filter(|it| it.is_in_world() && it.seen == self.units.looks)
            .map(|it| UnitId(it.id))
        {
            self.give_for(Some(id), command(id));
        }
    }

    /// The same for a command that holds even while the unit is hidden or dead.
    pub fn set(&mut self, handle: Handle, edit: impl FnOnce(&mut Unit, UnitId) -> Command) {
        let Some(unit) = self.units.all.get_mut(&handle) else { return };
        let command = edit(unit, UnitId(unit.id));
        unit.settings.retain(|old| match (old, &command) {
            (
                Command::SetUnitAbility { ability, .. },
                Command::SetUnitAbility { ability: new, .. },
            ) => ability != new,
            _ => std::mem::discriminant(old) != std::mem::discriminant(&command),
        });
        unit.settings.push(command.clone());
        self.tell(handle, |_| command);
    }

    pub fn remove(&mut self, handle: Handle) {
        self.tell(handle, |unit| Command::RemoveUnit { unit });
        let id = self.units.get(handle).map(|unit| UnitId(unit.id));
        self.units.undone.extend(id.filter(|id| self.units.new.contains(id)));
        self.units.forget(handle);
    }

    pub fn show(&mut self, handle: Handle, is_shown: bool) {
        if self.units.get(handle).is_some_and(|unit| unit.is_hidden == is_shown) {
            self.tell(handle, |unit| Command::RemoveUnit { unit });
            self.units.all.entry(handle).and_modify(|unit| unit.is_hidden = !is_shown);
            self.bring_in(handle);
        }
    }

    pub fn kill(&mut self, handle: Handle) {
        let amount = Thousandths::whole(1_000_000_000);
        self.tell(handle, |unit| Command::DamageUnit { unit, amount });
        self.die(handle);
    }

    pub fn die(&mut self, handle: Handle) {
        let Some(unit) = self.units.all.get_mut(&handle).filter(|it| it.life > 0.0) else { return };
        let (life, player) = (std::mem::take(&mut unit.life), player(unit.side));
        self.schedule(DECAY_S, Job::Decay(handle));
        self.announce_change(events::UNIT_STATE_LIMIT, handle, life, 0.0);
        self.announce_of_unit(DEATH, handle, 0);
        let event = events::WIDGET_DEATH;
        self.announce(handle, Context { event, unit: handle, player, ..Context::default() });
    }

    pub fn decay(&mut self, handle: Handle) {
        if self.units.get(handle).is_some_and(|unit| unit.life == 0.0 && !unit.is_hero()) {
            self.units.forget(handle);
        }
    }

    pub fn revive(&mut self, handle: Handle, at: [f32; 2]) -> bool {
        let dead = self.units.all.get_mut(&handle).filter(|it| it.life == 0.0 && it.is_hero());
        let Some(unit) = dead else { return false };
        let from = std::mem::replace(&mut unit.at, at);
        unit.life = unit.max_life;
        self.bring_in(handle);
        self.announce_move(handle, Some(from));
        true
    }

    pub fn set_life(&mut self, handle: Handle, life: f32) {
        let Some(unit) = self.units.all.get_mut(&handle).filter(|it| it.life > 0.0) else { return };
        let (old, new) = (unit.life, life.min(unit.max_life));
        if new < LEAST_LIFE {
            self.kill(handle);
        } else if new != old {
            unit.life = new;
            let command = share(unit);
            self.tell(handle, |_| command);
            self.announce_change(events::UNIT_STATE_LIMIT, handle, old, new);
        }
    }

    pub fn set_strength(&mut self, handle: Handle, strength: i32) {
        let Some(unit) = self.units.get(handle).filter(|it| it.is_hero()) else { return };
        let strength = strength.clamp(0, crate::tables::MAX_STRENGTH as i32);
        let gain = real(self.config.units.hp_per_strength) * (strength - unit.strength) as f32;
        self.set(handle, |it, unit| {
            let max_life = (it.max_life + gain).max(1.0);
            (it.life, it.max_life, it.strength) =
                (it.life * max_life / it.max_life, max_life, strength);
            Command::SetStrength { unit, strength: strength.into() }
        });
    }

    /// Says whether the level changed.
    pub fn set_ability(&mut self, handle: Handle, id: i32, level: impl FnOnce(i32) -> i32) -> bool {
        let Some(old) = self.units.get(handle).map(|it| it.ability_level(id)) else {
            return false;
        };
        let (new, name) = (level(old), value::spell(id));
        self.units.all.entry(handle).and_modify(|unit| _ = unit.abilities.insert(id, new));
        match self.config.abilities.get_key_value(&*name) {
            _ if (old > 0) == (new > 0) => {}
            Some((_, Ability::FalseTime { .. })) => {}
            Some((ability, _)) => {
                let (ability, on) = (ability.clone(), new > 0);
                self.set(handle, |_, unit| Command::SetUnitAbility { unit, ability, on });
            }
            None if matches!(&*name, "ACsp" | "Asla") => {
                self.lacks_rule("UnitAddAbility", Part::Sleep)
            }
            None if !self.script.has_abilities => {
                let cause = self.guess(&name, "AbilityData.slk");
                self.doubt(Part::Sight, cause);
            }
            None => {}
        }
        old != new
    }

    pub fn teleport(&mut self, handle: Handle, to: [f32; 2]) {
        let (tick, count) = (self.tick, self.commands.len());
        let Some(unit) = self.units.all.get_mut(&handle).filter(|it| it.at != to) else { return };
        let (from, [x, y]) = (std::mem::replace(&mut unit.at, to), to.map(on_map));
        let command = Command::TeleportUnit { unit: UnitId(unit.id), x, y };
        // Maps slide units many times in a tick, and only the last place counts.
        if unit.moved.0 == tick {
            self.commands[unit.moved.1].0 = command;
        } else if unit.is_in_world() && unit.seen == self.units.looks {
            unit.moved = (tick, count);
            self.tell(handle, |_| command);
        }
        self.announce_move(handle, Some(from));
    }

    /// As in the game, a filter is asked at once, and its trigger runs when this thread has ended.
    fn announce_move(&mut self, handle: Handle, from: Option<[f32; 2]>) {
        let to = self.units.get(handle).map(|unit| unit.at);
        let crossed = to.map(|to| self.regions_crossed(from, to)).unwrap_or_default();
        for event in [ENTER_REGION, LEAVE_REGION, IN_RANGE]
            .into_iter()
            .filter(|&it| !crossed.is_empty() || it == IN_RANGE)
        {
            for listener in
                self.listeners(event, 0, |it| event == IN_RANGE || crossed.contains(&it.source))
            {
                let Some(unit) = self.units.get(handle) else { return };
                let nears = |other: &Unit| {
                    let is_near = |at| other.is_within(listener.limit, at);
                    other.id != unit.id
                        && other.is_in_world()
                        && is_near(unit.at)
                        && !from.is_some_and(is_near)
                };
                let holds = |at| self.holds(listener.source, at);
                let comers = match event {
                    IN_RANGE if listener.source == handle => self.units.those(nears),
                    IN_RANGE => Vec::from_iter(
                        self.units.get(listener.source).filter(|it| nears(it)).map(|_| handle),
                    ),
                    _ => {
                        let enters = event == ENTER_REGION;
                        let crosses = holds(unit.at) == enters && from.is_some_and(holds) != enters;
                        Vec::from_iter(crosses.then_some(handle))
                    }
                };
                for unit in comers {
                    let (trigger, source, taint) = (listener.trigger, listener.source, self.taint);
                    let context = Context { trigger, event, source, unit, ..Context::default() };
                    if self.passes(&listener, &context)
                        && self.trigger(trigger).is_some_and(|it| !it.is_disabled)
                    {
                        self.schedule(0.0, Job::Fire(context, None));
                    }
                    self.taint = taint;
                }
            }
        }
    }
}
