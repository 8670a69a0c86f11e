//! Turns one update's changes into events, in the order that recordings check: by recipient, then
//! by kind, then by subject.

use alloc::vec::Vec;

use crate::server::roster::Slot;
use crate::server::rule::{Layer, Pair};
use crate::server::scene::Scene;
use crate::world::Step;
use crate::{Event, Lane, PlayerId};

/// Hides go before shows, and a vehicle is there for as long as any of its occupants.
#[derive(Clone, Copy, Debug)]
enum Kind {
    PlayerOut,
    VehicleOut,
    PickupOut,
    PickupIn,
    VehicleIn,
    PlayerIn,
}

#[derive(Clone, Copy, Debug)]
struct Change {
    recipient: u32,
    kind: Kind,
    subject: u32,
    subject_slot: Slot,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Changes(Vec<Change>);

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn push(&mut self, pair: Pair, (recipient, subject): (u32, u32), shows: bool) {
        let kinds = match pair.layer {
            Layer::Players => [Kind::PlayerOut, Kind::PlayerIn],
            Layer::Vehicles => [Kind::VehicleOut, Kind::VehicleIn],
            Layer::Pickups => [Kind::PickupOut, Kind::PickupIn],
        };
        self.0.push(Change {
            recipient,
            kind: kinds[usize::from(shows)],
            subject,
            subject_slot: pair.subject,
        });
    }

    pub fn announce(&mut self, scene: &Scene, step: &mut Step<'_>) {
        self.0.sort_unstable_by_key(|c| {
            u128::from(c.recipient) << 64 | (c.kind as u128) << 32 | u128::from(c.subject)
        });
        // The last frame relayed was that of the tick before.
        let seq = step.tick.saturating_sub(1);
        step.events.extend(self.0.drain(..).map(|change| change.into_event(scene, seq)));
    }
}

impl Change {
    #[inline]
    fn into_event(self, scene: &Scene, seq: u64) -> Event {
        let (to, lane, id) = (PlayerId(self.recipient).into(), Lane::Reliable, self.subject);
        match self.kind {
            Kind::PlayerOut => Event::PlayerStreamOut { to, lane, subject: id.into(), seq },
            Kind::VehicleOut => Event::VehicleStreamOut { to, lane, subject: id.into() },
            Kind::PickupOut => Event::PickupStreamOut { to, lane, subject: id.into() },
            Kind::PickupIn => Event::PickupStreamIn { to, lane, subject: id.into() },
            Kind::VehicleIn => Event::VehicleStreamIn { to, lane, subject: id.into() },
            Kind::PlayerIn => {
                let player = &scene.players[self.subject_slot];
                Event::PlayerStreamIn {
                    to,
                    lane,
                    subject: id.into(),
                    generation: player.generation,
                    nametag: player.nametag.clone(),
                    skills: player.skills.clone(),
                    animation: player.animation.clone(),
                    dead: player.is_dead(),
                }
            }
        }
    }
}
