//! One unit: what is stored of it, and the changes that give events.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::config::{Ability, RegenType};
use crate::hash::{Fields, Hashed};
use crate::quantity::{Length, Position, square};
use crate::{Config, Event, Name, Thousandths, UnitId};

pub(super) const LAST_SIDE: u8 = 27;
pub(super) const NEUTRAL_HOSTILE: u8 = 12;

/// What a unit is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Order {
    /// It stands, acquires targets, and may sleep or meld.
    Stop = 0,
    /// As `stop`, but it never sleeps.
    Hold = 1,
    /// It goes straight to `x` and `y`, and then stops.
    Move = 2,
    /// It has `target` as its target, for as long as its side sees that.
    Attack = 3,
    /// It melds, and acquires nothing until dawn.
    Hide = 4,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Unit {
    pub kind: Name,
    pub side: u8,
    pub position: Position,
    pub hp: Thousandths,
    /// Millionths of a hit point that it has regenerated beyond `hp`.
    pub remainder: u16,
    pub order: Order,
    /// Present exactly while its order is `move`.
    pub leg: Option<Leg>,
    pub target: Option<UnitId>,
    pub asleep: bool,
    /// Overrides its kind.
    pub can_sleep: Option<bool>,
    /// When its fade ends, while it fades.
    pub fading_until_ms: Option<u64>,
    pub melded: bool,
    /// It was ordered, hurt or woken in this tick. The unit step clears it.
    #[serde(skip)]
    pub stirred: bool,
    #[serde(skip)]
    pub stats: Stats,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Leg {
    pub from: Position,
    pub to: Position,
    pub since_ms: u64,
}

/// A cache of a unit's kind, with its abilities looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stats {
    pub hp: Thousandths,
    pub regen: Thousandths,
    pub regen_type: RegenType,
    pub sight_day: Length,
    pub sight_night: Length,
    pub acquire: Length,
    pub speed: Length,
    pub can_sleep: bool,
    pub true_sight: bool,
    /// Present if it can meld.
    pub fade_ms: Option<u64>,
    pub is_passive: bool,
}

impl Stats {
    pub fn of(kind: &Name, config: &Config) -> Option<Self> {
        let kind = config.kinds.get(kind)?;
        let mut melds = kind.abilities.iter().filter_map(|id| match *config.abilities.get(id)? {
            Ability::Meld { fade, passive } => Some((fade.ms().unsigned_abs(), passive)),
            Ability::FalseTime { .. } => None,
        });
        Some(Self {
            hp: kind.hp,
            regen: kind.regen,
            regen_type: kind.regen_type,
            sight_day: kind.sight_day.narrow(),
            sight_night: kind.sight_night.narrow(),
            acquire: kind.acquire.narrow(),
            speed: kind.speed.narrow(),
            can_sleep: kind.can_sleep,
            true_sight: kind.true_sight,
            fade_ms: melds.clone().next().map(|(fade_ms, _)| fade_ms),
            is_passive: melds.any(|(_, passive)| passive),
        })
    }
}

impl Unit {
    pub fn new(kind: Name, stats: Stats, side: u8, position: Position, hp: Thousandths) -> Self {
        let (remainder, leg, target, asleep, can_sleep, fading_until_ms, melded, stirred) =
            Default::default();
        let order = Order::Stop;
        Self {
            kind,
            side,
            position,
            hp,
            remainder,
            order,
            leg,
            target,
            asleep,
            can_sleep,
            fading_until_ms,
            melded,
            stirred,
            stats,
        }
    }

    pub fn sight(&self, is_night: bool) -> Length {
        if is_night { self.stats.sight_night } else { self.stats.sight_day }
    }

    pub fn is_within(&self, range: Length, other: &Self) -> bool {
        self.position.apart_squared(other.position) <= square(range)
    }

    /// The rule of sight. A side sees what any of its units sees, asleep or not.
    pub fn sees(&self, other: &Self, is_night: bool) -> bool {
        self.side != other.side
            && (self.stats.true_sight || !other.melded)
            && self.is_within(self.sight(is_night), other)
    }

    pub fn is_able_to_sleep(&self) -> bool {
        self.can_sleep.unwrap_or(self.stats.can_sleep)
    }

    /// Whether it stands, with no target.
    pub fn is_idle(&self) -> bool {
        matches!(self.order, Order::Stop | Order::Hold | Order::Hide) && self.target.is_none()
    }

    pub fn wake(&mut self, unit: UnitId, events: &mut Vec<Event>) {
        events.extend(core::mem::take(&mut self.asleep).then_some(Event::Wake { unit }));
    }

    /// Wakes it, and keeps it from falling asleep again in this tick.
    pub fn stir(&mut self, unit: UnitId, events: &mut Vec<Event>) {
        self.wake(unit, events);
        self.stirred = true;
    }

    /// Ends its meld, or silently its fade.
    pub fn unmeld(&mut self, unit: UnitId, events: &mut Vec<Event>) {
        self.fading_until_ms = None;
        events.extend(core::mem::take(&mut self.melded).then_some(Event::Unmeld { unit }));
    }

    pub fn lose_target(&mut self) {
        self.target = None;
        if self.order == Order::Attack {
            self.order = Order::Stop;
        }
    }
}

impl Hashed for Unit {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.text(1, &self.kind);
        fields.number(2, self.side);
        fields.position(3, self.position);
        fields.signed(4, self.hp.thousandths());
        fields.number(5, self.remainder);
        fields.number(6, self.order as u8);
        if let Some(leg) = self.leg {
            fields.position(7, leg.from);
            fields.position(8, leg.to);
            fields.number(9, leg.since_ms);
        }
        fields.optional(10, self.target.map(u32::from));
        fields.number(11, self.asleep);
        fields.optional(12, self.can_sleep);
        fields.optional(13, self.fading_until_ms);
        fields.number(14, self.melded);
    }
}
