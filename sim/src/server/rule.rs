//! Who is shown to whom. This is the whole rule: `streaming/` only finds out, quickly, which pairs
//! are worth asking about.

use super::roster::{Slot, Thing};
use super::scene::{Player, Scene};
use crate::quantity::{Length, square};

/// The three kinds of thing that can be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layer {
    Players = 0,
    Vehicles = 1,
    Pickups = 2,
}

pub(super) const LAYERS: [Layer; 3] = [Layer::Players, Layer::Vehicles, Layer::Pickups];

/// A player, and a thing that may be shown to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub layer: Layer,
    pub viewer: Slot,
    pub subject: Slot,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Radii {
    pub by_layer: [Length; 3],
    pub margin: Length,
}

impl Radii {
    /// How far off a thing may be, which is further once it is shown.
    #[inline]
    pub fn limit(&self, layer: Layer, is_shown: bool) -> Length {
        self.by_layer[layer as usize] + if is_shown { self.margin } else { Length::ZERO }
    }
}

/// The clause of the rule that decides a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Near,
    Spectated,
    /// The viewer or its spectate target sits in the vehicle.
    Ridden,
    Far,
    OtherScope,
    /// One of the two is gone or has not spawned, or they are one and the same.
    Nowhere,
}

impl Verdict {
    pub fn shows(self) -> bool {
        matches!(self, Self::Near | Self::Spectated | Self::Ridden)
    }
}

/// Decides a pair. `is_shown` tells what is shown already.
#[inline]
pub(super) fn judge(
    scene: &Scene,
    radii: &Radii,
    is_shown: &impl Fn(Pair) -> bool,
    pair: Pair,
) -> Verdict {
    let Some(viewer) = scene.players.get(pair.viewer).filter(|viewer| viewer.spawned) else {
        return Verdict::Nowhere;
    };
    let target = scene.target_of(viewer);
    let near = |pair: Pair, place: Option<(_, _)>| match place {
        None => Verdict::Nowhere,
        Some((scope, _)) if scope != viewer.scope => Verdict::OtherScope,
        Some((_, at))
            if scene.centre(viewer).apart_squared(at)
                > square(radii.limit(pair.layer, is_shown(pair))) =>
        {
            Verdict::Far
        }
        Some(_) => Verdict::Near,
    };
    let vehicle = |subject: Slot| {
        let sits_in_it = |player: &Player| scene.vehicle_of(player) == Some(subject);
        if sits_in_it(viewer) || target.is_some_and(|target| sits_in_it(&scene.players[target])) {
            return Verdict::Ridden;
        }
        near(
            Pair { layer: Layer::Vehicles, subject, ..pair },
            scene.vehicles.get(subject).map(Thing::place),
        )
    };
    match pair.layer {
        Layer::Pickups => near(pair, scene.pickups.get(pair.subject).map(Thing::place)),
        Layer::Vehicles => vehicle(pair.subject),
        Layer::Players if target == Some(pair.subject) => Verdict::Spectated,
        Layer::Players => {
            let other = scene
                .players
                .get(pair.subject)
                .filter(|other| other.spawned && pair.subject != pair.viewer);
            match other.and_then(|other| scene.vehicle_of(other)) {
                Some(its_vehicle) => vehicle(its_vehicle),
                None => near(pair, other.map(Thing::place)),
            }
        }
    }
}
