//! The server: its clock, its players and things, and who is shown to whom.
//!
//! Every command that moves anything settles the shown sets before it returns, so a relay later in
//! the same tick already obeys them.

mod bot;
mod cause;
pub(crate) mod clock;
mod columns;
mod commands;
mod damage;
mod explain;
mod keep;
mod player;
mod relay;
mod roster;
mod rule;
mod scene;
pub(crate) mod stored;
mod streaming;
mod vehicle;
mod weapon;

pub use bot::Route;
pub(crate) use clock::Clock;
pub(crate) use roster::Slot;
pub(crate) use scene::Layer;

use crate::rejection::Applied;
use crate::step::Step;
use crate::{Config, Meters, WeaponId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Server {
    pub scene: scene::Scene,
    pub streaming: streaming::Streaming,
    weapons: weapon::Weapons,
    pub causes: cause::Causes,
    pub bots: bot::Bots,
}

impl Server {
    pub fn begin_tick(&mut self, step: &mut Step<'_>) {
        if core::mem::take(&mut self.streaming.is_outdated) {
            self.apply_radii(step);
        }
    }

    /// The motion step, and the shown sets after it.
    pub fn advance(&mut self, step: &mut Step<'_>) {
        let Self { scene, streaming, bots, .. } = self;
        bots.steer(&mut scene.players, step);
        if scene.mover_count() > 0 {
            streaming.make_moves(scene);
            streaming.settle(scene, step);
        }
    }

    pub fn expire_causes(&mut self, step: &Step<'_>) {
        self.causes.expire(step.time_ms);
    }

    pub fn set_weapon_range(
        &mut self,
        weapon: WeaponId,
        range: Meters,
        step: &mut Step<'_>,
    ) -> Applied {
        self.weapons.set_range(weapon, range)?;
        if self.radii(step.config) != *self.streaming.radii() {
            self.apply_radii(step);
        }
        Ok(())
    }

    /// The player radius covers the longest weapon, so that no shot comes from someone unseen.
    fn radii(&self, config: &Config) -> rule::Radii {
        let server = &config.server;
        let by_layer = [
            server.player_radius.max(self.weapons.longest()),
            server.vehicle_radius,
            server.pickup_radius,
        ];
        rule::Radii {
            by_layer: by_layer.map(Meters::narrow),
            margin: server.margin.narrow(),
            cap: server.max_shown.map(|cap| cap as u16),
        }
    }

    fn apply_radii(&mut self, step: &mut Step<'_>) {
        self.streaming.rebuild(&self.scene, self.radii(step.config));
        self.streaming.settle(&self.scene, step);
    }
}
