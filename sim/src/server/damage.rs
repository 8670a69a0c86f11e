//! Harm. Each kind checks the scope of its own cause, not that of whoever is behind it now.

use alloc::vec::Vec;

use super::Server;
use super::cause::Aim;
use super::roster::Slot;
use crate::quantity::{Position, length, square};
use crate::rejection::{Applied, narrow, require};
use crate::step::Step;
use crate::{CauseId, Event, Lane, Meters, PlayerId, Reason, VehicleId};

const WIDEST_BLAST: i32 = 1000;

fn amount(damage: i64) -> Result<u16, Reason> {
    narrow(damage, 1..=10_000)
}

impl Server {
    pub fn shoot(
        &mut self,
        subject: PlayerId,
        cause: CauseId,
        target: Option<PlayerId>,
        step: &mut Step<'_>,
    ) -> Applied {
        let slot = self.launcher(subject, cause)?;
        let to = self.onlookers(slot);
        if let Some(target) = target {
            require(target != subject, Reason::SelfTarget)?;
            self.scene.spawned(target)?;
            let aim = Aim { target, was_shown: to.includes(target) };
            self.causes.begin(
                cause,
                subject,
                self.scene.players[slot].scope,
                Some(aim),
                step.time_ms,
            )?;
        }
        step.events.push(Event::Shot { to, lane: Lane::Reliable, subject, cause });
        Ok(())
    }

    pub fn hit(&mut self, id: CauseId, damage: i64, step: &mut Step<'_>) -> Applied {
        let amount = amount(damage)?;
        let (shot, aim) = self
            .causes
            .get(id)
            .and_then(|cause| Some((cause, cause.aim?)))
            .ok_or(Reason::UnknownCause)?;
        let victim = self.scene.living(aim.target)?;
        require(self.scene.players[victim].scope == shot.scope, Reason::OtherScope)?;
        require(aim.was_shown, Reason::NotShown)?;
        self.causes.end(id);
        self.hurt(&[victim], Some(shot.owner), amount, step);
        Ok(())
    }

    pub fn melee(
        &mut self,
        by: PlayerId,
        victim: PlayerId,
        damage: i64,
        step: &mut Step<'_>,
    ) -> Applied {
        let (amount, attacker) = (amount(damage)?, self.scene.living(by)?);
        require(victim != by, Reason::SelfTarget)?;
        let victim = self.scene.living(victim)?;
        require(
            self.scene.players[victim].scope == self.scene.players[attacker].scope,
            Reason::OtherScope,
        )?;
        self.hurt(&[victim], Some(by), amount, step);
        Ok(())
    }

    pub fn throw(&mut self, subject: PlayerId, cause: CauseId, step: &mut Step<'_>) -> Applied {
        let slot = self.launcher(subject, cause)?;
        self.causes.begin(cause, subject, self.scene.players[slot].scope, None, step.time_ms)?;
        step.events.push(Event::Projectile {
            to: self.onlookers(slot),
            lane: Lane::Reliable,
            subject,
            cause,
        });
        Ok(())
    }

    pub fn explode(
        &mut self,
        id: CauseId,
        at: Position,
        radius: Meters,
        damage: i64,
        step: &mut Step<'_>,
    ) -> Applied {
        let (amount, reach) = (amount(damage)?, square(length(radius.bits(), WIDEST_BLAST)?));
        let throw =
            self.causes.get(id).filter(|cause| cause.aim.is_none()).ok_or(Reason::UnknownCause)?;
        let living =
            self.scene.players.iter().filter(|(_, player)| player.spawned && !player.is_dead());
        let caught = living.filter(|&(slot, player)| {
            player.scope == throw.scope && self.scene.players.at(slot).apart_squared(at) <= reach
        });
        let victims = Vec::from_iter(caught.map(|(slot, _)| slot));
        self.causes.end(id);
        self.hurt(&victims, Some(throw.owner), amount, step);
        Ok(())
    }

    pub fn run_over(
        &mut self,
        vehicle: VehicleId,
        victim: PlayerId,
        damage: i64,
        step: &mut Step<'_>,
    ) -> Applied {
        let (amount, vehicle, victim) =
            (amount(damage)?, self.scene.vehicle(vehicle)?, self.scene.living(victim)?);
        require(
            self.scene.players[victim].scope == self.scene.vehicles[vehicle].scope,
            Reason::OtherScope,
        )?;
        self.hurt(&[victim], None, amount, step);
        Ok(())
    }

    fn launcher(&self, player: PlayerId, cause: CauseId) -> Result<Slot, Reason> {
        let slot = self.scene.living(player)?;
        require(self.causes.get(cause).is_none(), Reason::Exists).and(Ok(slot))
    }

    fn hurt(&mut self, victims: &[Slot], by: Option<PlayerId>, amount: u16, step: &mut Step<'_>) {
        for &slot in victims {
            let victim = PlayerId(self.scene.players[slot].id);
            let health = self.scene.players.edit(slot, |player| {
                player.health = player.health.saturating_sub(amount.try_into().unwrap_or(u8::MAX));
                player.animation.take_if(|_| player.health == 0);
                player.health
            });
            step.events.push(Event::Damage { victim, by, amount, health });
            if health == 0 {
                step.events.push(Event::Death {
                    to: self.onlookers(slot),
                    lane: Lane::Reliable,
                    subject: victim,
                });
                if self.halt(slot) {
                    self.streaming.touch_player(&self.scene, slot);
                }
            }
        }
        self.streaming.settle(&self.scene, step);
    }
}
