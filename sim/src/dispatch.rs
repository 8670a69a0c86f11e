//! Hands each command to the system that owns it.

use crate::day::Calendar;
use crate::quantity::Position;
use crate::rejection::Applied;
use crate::server::{Clock, Rescope, Scope};
use crate::units::Instruction;
use crate::world::{Step, Systems};
use crate::{Command, Event};

impl Systems {
    pub fn apply_all(&mut self, commands: &[Command], step: &mut Step<'_>) {
        for command in commands {
            if let Err(reason) = self.apply(command, step) {
                step.events.push(Event::rejected(command, reason));
            }
        }
    }

    fn apply(&mut self, command: &Command, step: &mut Step<'_>) -> Applied {
        use Command as C;
        let Self { day, triggers, timers, then: queue, light, units, clock, server } = self;
        let config = step.config;
        match *command {
            C::SetTimeOfDay { hours } => day.set(hours, config),
            C::SuspendTimeOfDay { on } => day.suspend(on),
            C::SetTimeScale { scale } => day.set_scale(scale),
            C::SetFalseTime { hour, minute, seconds } => day
                .falsify(hour, minute, seconds, config)
                .map(|change| triggers.fire(change, queue, step)),
            C::UseItem { ref ability } => {
                day.use_item(ability, config).map(|change| triggers.fire(change, queue, step))
            }
            C::SetCheats { on } => day.set_cheats(on),
            C::Day {} => day.cheat_to(Calendar::of(config).midday_ms()),
            C::Night {} => day.cheat_to(Calendar::of(config).midnight_ms()),
            C::AddTrigger { ref name, op, hours, ref then } => triggers.add(name, op, hours, then),
            C::RemoveTrigger { ref name } => triggers.remove(name),
            C::StartTimer { ref name, seconds, repeat, ref then } => {
                timers.start(name, seconds, repeat, then, step)
            }
            C::CancelTimer { ref name } => timers.cancel(name),
            C::SetDayNightModels { ref terrain, ref unit } => light.set_models(terrain, unit),

            C::CreateUnit { unit, ref kind, side, x, y, hp } => {
                units.create(unit, kind, side, (x, y), hp, config)
            }
            C::RemoveUnit { unit } => units.remove(unit),
            C::Order { unit, order, x, y, target } => units.order(
                unit,
                Instruction { order, goal: x.zip(y), target },
                day.is_night(config),
                step,
            ),
            C::DamageUnit { unit, amount } => units.damage(unit, amount, step),
            C::WakeUnit { unit } => units.wake(unit, step),
            C::SetCanSleep { unit, on } => units.set_can_sleep(unit, on, step),
            C::SetCreepSleep { on } => units.set_creep_sleep(on),
            C::WakeCreeps {} => units.wake_creeps(step),
            C::SetUnitHp { unit, percent } => units.set_hp(unit, percent),
            C::SetStrength { unit, strength } => units.set_strength(unit, strength, config),
            C::SetAcquireRange { unit, range } => units.set_acquire_range(unit, range),
            C::SetAlliance { side, other, allied, sight, one_way } => {
                units.change_sides().set_alliance([side, other], allied, sight, one_way, config)
            }
            C::SetUltravision { side, on } => {
                units.change_sides().set_ultravision(side, on, config)
            }

            C::FreezeClock { hour, minute } => clock.freeze(hour, minute, step),
            C::RunClock { minute_ms, hour, minute } => clock.run(minute_ms, hour, minute, step),
            C::RealtimeClock { utc_offset_min, unix_ms } => {
                clock.follow_wall_clock(utc_offset_min, unix_ms, step)
            }
            C::WallClock { unix_ms } => clock.correct(unix_ms, step),
            C::SetWeather { weather } => clock.set_weather(weather, step),
            C::SetPlayerTime { player, hour, minute } => {
                Clock::override_time(server.address(player)?, hour, minute, step)
            }
            C::SetPlayerWeather { player, weather } => {
                Clock::override_weather(server.address(player)?, weather, step)
            }

            C::Join { player } => server.join(player, clock, step),
            C::Leave { player } => server.leave(player, step),
            C::Spawn { player, x, y, z, interior } => {
                server.spawn(player, Position::new(x, y, z)?, interior, step)
            }
            C::Move { player, x, y, z } => server.move_player(player, Position::new(x, y, z)?),
            C::Teleport { player, x, y, z, world, interior } => {
                server.teleport(player, Position::new(x, y, z)?, Rescope { world, interior }, step)
            }
            C::SetScope { player, world, interior } => {
                server.set_scope(player, Rescope { world, interior }, step)
            }
            C::Seat { player, vehicle, seat } => server.seat(player, vehicle, seat, step),
            C::Unseat { player } => server.unseat(player, step),
            C::Spectate { player, target } => server.spectate(player, target, step),
            C::SetListed { player, listed } => server.set_listed(player, listed),
            C::Walk { player, speed, x, y, z } => {
                server.walk(player, speed, Position::new(x, y, z)?, step)
            }
            C::Wander { player, speed, radius } => server.wander(player, speed, radius, step),

            C::CreateVehicle { vehicle, x, y, z, world, interior } => server.create_vehicle(
                vehicle,
                Position::new(x, y, z)?,
                Scope { world, interior },
                step,
            ),
            C::MoveVehicle { vehicle, x, y, z } => {
                server.move_vehicle(vehicle, Position::new(x, y, z)?)
            }
            C::SetVehicleScope { vehicle, world, interior } => {
                server.relocate_vehicle(vehicle, None, Rescope { world, interior }, step)
            }
            C::TeleportVehicle { vehicle, x, y, z, world, interior } => server.relocate_vehicle(
                vehicle,
                Some(Position::new(x, y, z)?),
                Rescope { world, interior },
                step,
            ),
            C::DestroyVehicle { vehicle } => server.destroy_vehicle(vehicle, step),
            C::CreatePickup { pickup, x, y, z, world, interior } => server.create_pickup(
                pickup,
                Position::new(x, y, z)?,
                Scope { world, interior },
                step,
            ),
            C::RemovePickup { pickup } => server.remove_pickup(pickup, step),
            C::SetWeaponRange { weapon, range } => server.set_weapon_range(weapon, range, step),

            C::SetSkill { player, skill, level } => server.set_skill(player, skill, level, step),
            C::SetNametag { player, ref text } => server.set_nametag(player, text, step),
            C::Animate { player, ref animation } => server.animate(player, animation.clone(), step),
            C::Chat { player, ref text, ref to } => server.chat(player, text, to.as_deref(), step),
            C::Shoot { player, cause, target } => server.shoot(player, cause, target, step),
            C::Hit { cause, damage } => server.hit(cause, damage, step),
            C::Melee { player, victim, damage } => server.melee(player, victim, damage, step),
            C::Throw { player, cause } => server.throw(player, cause, step),
            C::Explode { cause, x, y, z, radius, damage } => {
                server.explode(cause, Position::new(x, y, z)?, radius, damage, step)
            }
            C::RunOver { vehicle, victim, damage } => {
                server.run_over(vehicle, victim, damage, step)
            }
        }
    }
}
