//! Players that move by themselves, in straight legs, and the random stream that wanderers use.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::roster::Roster;
use super::scene::{Player, Scene};
use crate::hash::{Fields, Hashed};
use crate::invariant::{Invalid, ensure};
use crate::quantity::{Length, Position, length, square};
use crate::random::{Random, Stream};
use crate::step::Step;
use crate::table::Table;
use crate::{Meters, PlayerId};

pub(super) const FASTEST: i32 = 1000;
pub(super) const WIDEST_RANGE: i32 = 10_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bots {
    /// The position in the random stream, in 32-bit words.
    drawn: u64,
    moving: Table<PlayerId, Bot>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bot {
    speed: Meters,
    from: Position,
    to: Position,
    since_ms: u64,
    /// Where a wanderer looks for its next leg. A walker stops on arrival.
    range: Option<Range>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    centre: Position,
    radius: Meters,
}

/// Where a bot is sent.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Point(Position),
    /// Random points, for ever, within this radius of where it starts.
    Within(Meters),
}

/// Where a player that moves by itself is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// In metres a second.
    pub speed: Meters,
    /// The end of its present leg.
    pub to: [Meters; 3],
    /// The centre and the radius within which it wanders. A walker has none, and stops on arrival.
    pub range: Option<([Meters; 3], Meters)>,
}

impl Bots {
    pub fn route(&self, id: PlayerId) -> Option<Route> {
        let &Bot { speed, to, range, .. } = self.moving.get(&id)?;
        Some(Route { speed, to: to.into(), range: range.map(|it| (it.centre.into(), it.radius)) })
    }

    /// Sets a player on its way from `from`. Its first step is in this very tick.
    pub fn start(
        &mut self,
        id: PlayerId,
        speed: Meters,
        from: Position,
        goal: Goal,
        step: &Step<'_>,
    ) {
        let (to, range) = match goal {
            Goal::Point(to) => (to, None),
            Goal::Within(radius) => {
                let range = Range { centre: from, radius };
                (self.draw_within(range, step.config.seed), Some(range))
            }
        };
        self.moving.insert(id, Bot { speed, from, to, since_ms: step.previous_ms(), range });
    }

    pub fn any(&self) -> bool {
        !self.moving.is_empty()
    }

    #[inline]
    pub fn moves(&self, id: PlayerId) -> bool {
        self.moving.contains_key(&id)
    }

    pub fn stop(&mut self, id: PlayerId) {
        self.moving.remove(&id);
    }

    /// Aims each bot at its next step. Those that arrive draw their next legs in id order.
    pub fn steer(&mut self, players: &mut Roster<Player>, step: &Step<'_>) {
        let mut arrived = Vec::new();
        for (&id, bot) in self.moving.iter() {
            let next = bot.from.on_the_way(bot.to, bot.speed.narrow(), step.time_ms - bot.since_ms);
            players.aim(players.find(id).expect("a bot stops when its player leaves"), next);
            arrived.extend((next == bot.to).then_some((id, *bot)));
        }
        for (id, bot) in arrived {
            self.stop(id);
            if let Some(range) = bot.range {
                let to = self.draw_within(range, step.config.seed);
                self.moving.insert(id, Bot { from: bot.to, to, since_ms: step.time_ms, ..bot });
            }
        }
    }

    /// A point of the level disc, each as likely as another: points of its square until one fits.
    fn draw_within(&mut self, Range { centre, radius }: Range, seed: u64) -> Position {
        let (mut random, radius) = (Random::new(seed, Stream::World, self.drawn), radius.narrow());
        loop {
            let [x, y] = [(); 2].map(|()| {
                Length::from_bits(random.up_to(2 * radius.to_bits().unsigned_abs()).cast_signed())
                    - radius
            });
            self.drawn = self.drawn.wrapping_add(2);
            if square(x) + square(y) <= square(radius) {
                return centre.shifted([x, y, Length::ZERO]);
            }
        }
    }

    pub fn check(&self, scene: &Scene, time_ms: u64) -> Result<(), Invalid> {
        self.moving.iter().try_for_each(|(&id, bot)| {
            ensure(scene.on_foot(id).is_ok(), "a bot is not a living player on foot")?;
            ensure(
                bot.speed.bits() > 0 && length(bot.speed.bits(), FASTEST).is_ok(),
                "a bot's speed is out of range",
            )?;
            ensure(
                bot.range.is_none_or(|r| length(r.radius.bits(), WIDEST_RANGE).is_ok()),
                "a bot wanders too widely",
            )?;
            ensure(bot.since_ms <= time_ms, "a bot set out in the future")
        })
    }
}

impl Hashed for Bots {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.drawn);
        fields.sum(2, self.moving.sum());
    }
}

impl Hashed for Bot {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.signed(1, self.speed.bits());
        fields.position(2, self.from);
        fields.position(3, self.to);
        fields.number(4, self.since_ms);
        fields.optional(5, self.range.map(|range| range.radius.bits().unsigned_abs()));
        fields.position(6, self.range.map(|range| range.centre).unwrap_or_default());
    }
}
