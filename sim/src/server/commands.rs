//! Hands each of the server's commands to its method.

use super::bot::Goal;
use super::roster::{Rescope, Scope};
use super::{Clock, Server};
use crate::Command;
use crate::quantity::Position;
use crate::rejection::Taken;
use crate::step::Step;

impl Server {
    /// Applies the moves at the start of `commands`, up to one that needs more than a new goal, and
    /// gives their number. Nearly every command in a large session is such a move.
    #[inline]
    pub fn apply_moves(&mut self, commands: &[Command]) -> usize {
        let bots = self.bots.any().then_some(&self.bots);
        self.scene.players.aim_each(commands, |command| match *command {
            Command::Move { player, x, y, z } if !bots.is_some_and(|it| it.moves(player)) => {
                Some((player.0, Position::new(x, y, z).ok()?))
            }
            _ => None,
        })
    }

    pub fn apply(&mut self, command: &Command, clock: &Clock, step: &mut Step<'_>) -> Taken {
        use Command as C;
        let applied = match *command {
            C::SetPlayerTime { player, hour, minute, keep } => {
                self.set_time(player, hour, minute, keep, step)
            }
            C::SetPlayerWeather { player, weather, keep } => {
                self.set_weather(player, weather, keep, step)
            }
            C::ClearPlayerTime { player } => self.clear_time(player, clock, step),
            C::ClearPlayerWeather { player } => {
                self.set_weather(player, clock.weather().into(), false, step)
            }

            C::Join { player } => self.join(player, clock, step),
            C::Leave { player } => self.leave(player, step),
            C::Spawn { player, x, y, z, interior } => {
                self.spawn(player, Position::new(x, y, z)?, interior, step)
            }
            C::Move { player, x, y, z } => self.move_player(player, Position::new(x, y, z)?),
            C::Teleport { player, x, y, z, world, interior } => {
                self.teleport(player, Position::new(x, y, z)?, Rescope { world, interior }, step)
            }
            C::SetScope { player, world, interior } => {
                self.set_scope(player, Rescope { world, interior }, step)
            }
            C::Seat { player, vehicle, seat } => self.seat(player, vehicle, seat, step),
            C::Unseat { player } => self.unseat(player, step),
            C::Spectate { player, target } => self.spectate(player, target, step),
            C::SetListed { player, listed } => self.set_listed(player, listed),
            C::Walk { player, speed, x, y, z } => {
                self.start_bot(player, speed, Goal::Point(Position::new(x, y, z)?), step)
            }
            C::Wander { player, speed, radius } => {
                self.start_bot(player, speed, Goal::Within(radius), step)
            }

            C::CreateVehicle { vehicle, x, y, z, world, interior } => self.create_vehicle(
                vehicle,
                Position::new(x, y, z)?,
                Scope { world, interior },
                step,
            ),
            C::MoveVehicle { vehicle, x, y, z } => {
                self.move_vehicle(vehicle, Position::new(x, y, z)?)
            }
            C::SetVehicleScope { vehicle, world, interior } => {
                self.relocate_vehicle(vehicle, None, Rescope { world, interior }, step)
            }
            C::TeleportVehicle { vehicle, x, y, z, world, interior } => self.relocate_vehicle(
                vehicle,
                Some(Position::new(x, y, z)?),
                Rescope { world, interior },
                step,
            ),
            C::DestroyVehicle { vehicle } => self.destroy_vehicle(vehicle, step),
            C::CreatePickup { pickup, x, y, z, world, interior } => {
                self.create_pickup(pickup, Position::new(x, y, z)?, Scope { world, interior }, step)
            }
            C::RemovePickup { pickup } => self.remove_pickup(pickup, step),
            C::SetRadius { player, vehicle, pickup, radius } => {
                self.set_radius((player, vehicle, pickup), radius, step)
            }
            C::SetWorlds { pickup, ref worlds } => self.set_worlds(pickup, worlds, step),
            C::SetWeaponRange { weapon, range } => self.set_weapon_range(weapon, range, step),

            C::SetSkill { player, skill, level } => self.set_skill(player, skill, level, step),
            C::SetNametag { player, ref text } => self.set_nametag(player, text, step),
            C::Animate { player, ref animation } => self.animate(player, animation.clone(), step),
            C::Chat { player, ref text, ref to } => self.chat(player, text, to.as_deref(), step),
            C::Shoot { player, cause, target } => self.shoot(player, cause, target, step),
            C::Hit { cause, damage } => self.hit(cause, damage, step),
            C::Melee { player, victim, damage } => self.melee(player, victim, damage, step),
            C::Throw { player, cause } => self.throw(player, cause, step),
            C::Explode { cause, x, y, z, radius, damage } => {
                self.explode(cause, Position::new(x, y, z)?, radius, damage, step)
            }
            C::RunOver { vehicle, victim, damage } => self.run_over(vehicle, victim, damage, step),
            _ => return Ok(false),
        };
        applied.and(Ok(true))
    }
}
