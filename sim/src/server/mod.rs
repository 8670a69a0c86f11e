//! The server: its clock, its players and things, and who is shown to whom.
//!
//! Every command that moves anything settles the shown sets before it returns, so a relay later in
//! the same tick already obeys them.

mod bot;
mod cause;
pub(crate) mod clock;
mod damage;
mod explain;
mod packet;
mod player;
mod read;
mod relay;
mod roster;
mod rule;
mod scene;
pub(crate) mod skills;
mod stored;
mod streaming;
mod vehicle;
mod view;
mod weapon;

pub use bot::Route;
pub(crate) use clock::{Clock, LAST_WEATHER};
pub use packet::{Lane, Recipients};
pub use read::{PickupView, PlayerView, VehicleView};
pub(crate) use roster::{Rescope, Scope};
pub use skills::Skills;
pub(crate) use stored::StoredServer;

use crate::hash::Hashed;

use crate::rejection::Applied;
use crate::world::Step;
use crate::{Config, Meters, WeaponId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Server {
    scene: scene::Scene,
    streaming: streaming::Streaming,
    weapons: weapon::Weapons,
    causes: cause::Causes,
    bots: bot::Bots,
}

impl Server {
    pub fn new(config: &Config) -> Self {
        let mut server = Self::default();
        server.streaming.rebuild(&server.scene, server.radii(config));
        server
    }

    /// Only a tick can give events, so new radii wait for the next one to begin.
    pub fn reconfigure(&mut self, config: &Config) {
        if self.radii(config) != *self.streaming.radii() {
            self.streaming.postpone(self.radii(config));
        }
    }

    pub fn begin_tick(&mut self, step: &mut Step<'_>) {
        if core::mem::take(&mut self.streaming.is_outdated) {
            self.apply_radii(step);
        }
    }

    /// The motion step, and the shown sets after it.
    pub fn advance(&mut self, step: &mut Step<'_>) {
        let Self { scene, streaming, bots, .. } = self;
        bots.steer(&mut scene.players, step);
        let movers = scene.players.mover_count() + scene.vehicles.mover_count();
        if movers == 0 {
            return;
        }
        streaming.expect_movers(movers);
        while let Some((player, from)) = scene.players.next_move() {
            streaming.follow_player(scene, player, from);
        }
        while let Some((vehicle, from)) = scene.vehicles.next_move() {
            scene.carry(vehicle);
            streaming.follow_vehicle(scene, vehicle, from);
        }
        streaming.settle(scene, step);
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

    /// The systems from `players` to `bots`.
    pub fn systems(&self) -> [&dyn Hashed; 7] {
        let Self { scene, streaming, weapons, causes, bots } = self;
        [scene, &scene.vehicles, &scene.pickups, streaming, weapons, causes, bots]
    }

    /// The player radius covers the longest weapon, so that no shot comes from someone unseen.
    fn radii(&self, config: &Config) -> rule::Radii {
        let server = &config.server;
        let by_layer = [
            server.player_radius.max(self.weapons.longest()),
            server.vehicle_radius,
            server.pickup_radius,
        ];
        rule::Radii { by_layer: by_layer.map(Meters::narrow), margin: server.margin.narrow() }
    }

    fn apply_radii(&mut self, step: &mut Step<'_>) {
        self.streaming.rebuild(&self.scene, self.radii(step.config));
        self.streaming.settle(&self.scene, step);
    }
}
