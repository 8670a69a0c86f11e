//! The commands for vehicles and pickups.

use super::Server;
use super::roster::{Rescope, Scope};
use super::rule::Layer;
use super::scene::{MAX_THINGS, Pickup, Vehicle};
use crate::quantity::Position;
use crate::rejection::{Applied, require};
use crate::world::Step;
use crate::{PickupId, Reason, VehicleId};

impl Server {
    pub fn create_vehicle(
        &mut self,
        id: VehicleId,
        at: Position,
        scope: Scope,
        step: &mut Step<'_>,
    ) -> Applied {
        require(self.scene.vehicles.find(id).is_none(), Reason::Exists)?;
        require(self.scene.vehicles.len() < MAX_THINGS, Reason::Full)?;
        let slot = self.scene.vehicles.insert(id, at, scope, Vehicle::default());
        self.streaming.touch_vehicle(&self.scene, slot);
        self.streaming.settle(&self.scene, step);
        Ok(())
    }

    pub fn move_vehicle(&mut self, id: VehicleId, goal: Position) -> Applied {
        self.scene.vehicle(id).map(|slot| self.scene.vehicles.aim(slot, goal))
    }

    /// At once, with its occupants.
    pub fn relocate_vehicle(
        &mut self,
        id: VehicleId,
        at: Option<Position>,
        scope: Rescope,
        step: &mut Step<'_>,
    ) -> Applied {
        let slot = self.scene.vehicle(id)?;
        if let Some(at) = at {
            self.scene.vehicles.place(slot, at);
        }
        self.scene.vehicles.set_scope(slot, scope.of(self.scene.vehicles[slot].scope));
        self.scene.carry(slot);
        self.streaming.touch_vehicle(&self.scene, slot);
        self.streaming.settle(&self.scene, step);
        Ok(())
    }

    pub fn destroy_vehicle(&mut self, id: VehicleId, step: &mut Step<'_>) -> Applied {
        let slot = self.scene.vehicle(id)?;
        for occupant in self.scene.vehicles[slot].occupants.clone() {
            self.scene.unseat(occupant);
            self.streaming.touch_player(&self.scene, occupant);
        }
        self.streaming.withdraw(&self.scene, Layer::Vehicles, slot);
        self.scene.vehicles.remove(slot);
        self.streaming.settle(&self.scene, step);
        Ok(())
    }

    pub fn create_pickup(
        &mut self,
        id: PickupId,
        at: Position,
        scope: Scope,
        step: &mut Step<'_>,
    ) -> Applied {
        require(self.scene.pickups.find(id).is_none(), Reason::Exists)?;
        require(self.scene.pickups.len() < MAX_THINGS, Reason::Full)?;
        let slot = self.scene.pickups.insert(id, at, scope, Pickup);
        self.streaming.add_pickup(&self.scene, slot);
        self.streaming.settle(&self.scene, step);
        Ok(())
    }

    pub fn remove_pickup(&mut self, id: PickupId, step: &mut Step<'_>) -> Applied {
        let slot = self.scene.pickups.find(id).ok_or(Reason::UnknownPickup)?;
        self.streaming.withdraw(&self.scene, Layer::Pickups, slot);
        self.scene.pickups.remove(slot);
        self.streaming.settle(&self.scene, step);
        Ok(())
    }
}
