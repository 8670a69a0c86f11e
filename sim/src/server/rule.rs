//! Who is shown to whom. This is the whole rule: `streaming/` only finds out, quickly, which pairs
//! are worth asking about.

use super::roster::Slot;
use super::scene::{Layer, Pair, Player, Scene};
use crate::quantity::{Area, Length, square};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Radii {
    pub by_layer: [Length; 3],
    pub margin: Length,
    /// The most players that one player is shown.
    pub cap: Option<u16>,
}

impl Radii {
    /// How far off a thing may be, which is further once it is shown.
    #[inline]
    pub fn limit(&self, layer: Layer, own: Option<Length>, is_shown: bool) -> Length {
        own.unwrap_or(self.by_layer[layer as usize])
            + if is_shown { self.margin } else { Length::ZERO }
    }
}

/// The clause of the rule that decides a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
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

/// The order in which players take the places under a cap: the spectate target, those who ride with
/// the viewer or its target, and then the nearest. A hidden player must be over a fifth nearer than
/// a shown one to take its place, so that none flickers. Ties go to the shown, then to the lower id.
///
/// From its highest bits down, it holds the weighted squared distance, whether the player is hidden,
/// its id and its slot. The distance is below 0 for those whom distance does not decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(i128);

impl Rank {
    /// The weights of squared distances, for a ratio of 4 to 5.
    const SHOWN: i64 = 16;
    const HIDDEN: i64 = 25;
    const IS_HIDDEN: i128 = 1 << 48;

    /// `None` if the rule would not show it even without a cap.
    #[inline]
    pub fn of(verdict: Verdict, apart: Area, is_shown: bool, id: u32, slot: Slot) -> Option<Self> {
        let weighted = match verdict {
            Verdict::Spectated => -2,
            Verdict::Ridden => -1,
            Verdict::Near => apart.to_bits() * if is_shown { Self::SHOWN } else { Self::HIDDEN },
            Verdict::Far | Verdict::OtherScope | Verdict::Nowhere => return None,
        };
        Some(Self::new(weighted, is_shown, id, slot))
    }

    #[inline]
    pub fn new(weight: i64, is_shown: bool, id: u32, slot: Slot) -> Self {
        let hidden = if is_shown { 0 } else { Self::IS_HIDDEN };
        Self(i128::from(weight) << 64 | hidden | i128::from(id) << 16 | i128::from(slot))
    }

    #[inline]
    pub fn weight_if_shown(apart: Area) -> i64 {
        apart.to_bits() * Self::SHOWN
    }

    #[inline]
    pub fn weight(self) -> i64 {
        (self.0 >> 64) as i64
    }

    #[inline]
    pub fn slot(self) -> Slot {
        self.0 as Slot
    }

    #[inline]
    pub fn is_shown(self) -> bool {
        self.0 & Self::IS_HIDDEN == 0
    }

    /// The weighted distance that it has once it is shown.
    #[inline]
    pub fn once_shown(self) -> i64 {
        let weighted = self.weight();
        let is_reweighted = !self.is_shown() && weighted > 0;
        if is_reweighted { weighted / Self::HIDDEN * Self::SHOWN } else { weighted }
    }

    /// The squared distance past which a hidden player cannot take a place from one of the weight `worst`.
    #[inline]
    pub fn admitted(worst: i64) -> Area {
        Area::from_bits((worst - 1).div_euclid(Self::HIDDEN))
    }
}

/// Decides a pair, but for the cap. `is_shown` tells what is shown already.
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
    let near = |pair: Pair, is_in_scope: bool, at, own_radius| {
        let limit = radii.limit(pair.layer, own_radius, is_shown(pair));
        match is_in_scope {
            false => Verdict::OtherScope,
            true if scene.centre(pair.viewer).apart_squared(at) > square(limit) => Verdict::Far,
            true => Verdict::Near,
        }
    };
    let vehicle = |subject: Slot| {
        let sits_in_it = |player: &Player| scene.vehicle_of(player) == Some(subject);
        if sits_in_it(viewer) || target.is_some_and(|target| sits_in_it(&scene.players[target])) {
            return Verdict::Ridden;
        }
        let pair = Pair { layer: Layer::Vehicles, subject, ..pair };
        scene.vehicles.get(subject).map_or(Verdict::Nowhere, |it| {
            near(pair, it.scope == viewer.scope, scene.vehicles.at(subject), it.radius)
        })
    };
    match pair.layer {
        Layer::Pickups => scene.pickups.get(pair.subject).map_or(Verdict::Nowhere, |it| {
            near(pair, it.is_in(viewer.scope), scene.pickups.at(pair.subject), it.radius)
        }),
        Layer::Vehicles => vehicle(pair.subject),
        Layer::Players if target == Some(pair.subject) => Verdict::Spectated,
        Layer::Players => {
            let other = scene
                .players
                .get(pair.subject)
                .filter(|other| other.spawned && pair.subject != pair.viewer);
            match other.and_then(|other| scene.vehicle_of(other)) {
                Some(its_vehicle) => vehicle(its_vehicle),
                None => other.map_or(Verdict::Nowhere, |it| {
                    near(pair, it.scope == viewer.scope, scene.players.at(pair.subject), it.radius)
                }),
            }
        }
    }
}
