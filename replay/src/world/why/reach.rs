//! Tells from two states that a pair cannot have met between them, which saves playing those ticks.

use daystep_sim::{Meters, PickupId, PlayerId, VehicleId, World};

use super::topic::Thing;
use crate::{Simulation, Tick};

/// Allows for the rounding of positions, in metres.
const SLACK: f64 = 1.0;

/// Where a viewer and a subject hidden from it are after one tick, and where they are going.
pub struct Sighting {
    tick: Tick,
    both: [Reach; 2],
}

impl Sighting {
    pub fn of(world: &World, [viewer, subject]: [Thing; 2]) -> Option<Self> {
        let both = [Reach::of(world, viewer)?, Reach::of(world, subject)?];
        Some(Self { tick: world.current_tick(), both })
    }

    /// Whether the subject is surely hidden from here to `later`, if no command lies between them.
    pub fn stays_hidden(&self, later: &Self) -> bool {
        let (mut tick, limit) = (self.tick, f64::from(self.both[1].radius) + SLACK);
        while tick <= later.tick {
            let [ones, others] = [0, 1].map(|which| {
                let (reach, end) = (&self.both[which], later.both[which].leg[0]);
                let [on_its_way, range] = reach.after(tick - self.tick);
                [on_its_way, range, (end, reach.pace * (later.tick - tick) as f64)]
            });
            let gaps = ones.into_iter().flat_map(|(centre, radius)| {
                others.map(|(own, extent)| distance(centre, own) - radius - extent)
            });
            let room = gaps.fold(0.0, f64::max) - limit;
            if room <= 0.0 {
                return false;
            }
            // Heading straight for each other, they would need this long to use it up.
            let ticks = room / (self.both[0].pace + self.both[1].pace);
            tick += (ticks as Tick).min(later.tick - tick).max(1);
        }
        true
    }
}

/// A centre and a radius.
type Ball = ([f64; 3], f64);

/// Where something can get to by itself.
struct Reach {
    /// The ends of what is left of its present leg.
    leg: [[f64; 3]; 2],
    /// In metres a tick.
    pace: f64,
    /// What a wanderer never leaves.
    range: Option<Ball>,
    /// Within which it is shown.
    radius: Meters,
}

impl Reach {
    /// `None` for a player whose position alone does not decide what it sees, or who sees it.
    fn of(world: &World, (table, id): Thing) -> Option<Self> {
        let id = u32::try_from(id).ok()?;
        let (position, radius, route) = match table {
            "vehicles" => world.vehicle(VehicleId(id)).map(|it| (it.position, it.radius, None))?,
            "pickups" => world.pickup(PickupId(id)).map(|it| (it.position, it.radius, None))?,
            _ => {
                let player = world.player(PlayerId(id))?;
                let is_plain = player.vehicle.is_none() && player.spectating.is_none();
                (player.position.filter(|_| is_plain)?, player.radius, world.route(player.id))
            }
        };
        let seconds = f64::from(world.timeline().frame_ms) / 1000.0;
        let range = route.and_then(|route| route.range);
        Some(Self {
            leg: [position, route.map_or(position, |it| it.to)].map(|end| end.map(f64::from)),
            pace: route.map_or(0.0, |route| f64::from(route.speed) * seconds),
            range: range.map(|(centre, radius)| (centre.map(f64::from), radius.into())),
            radius,
        })
    }

    /// It is within both of these. Past the end of its leg, a wanderer may have gone any way.
    fn after(&self, ticks: u64) -> [Ball; 2] {
        let [from, to] = self.leg;
        let (covered, length) = (self.pace * ticks as f64, distance(from, to));
        let share = if covered < length { covered / length } else { 1.0 };
        let centre = [0, 1, 2].map(|axis| from[axis] + share * (to[axis] - from[axis]));
        match self.range {
            Some(range) => [(centre, (covered - length).max(0.0)), range],
            None => [(centre, 0.0); 2],
        }
    }
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

#[cfg(test)]
mod tests {
    use daystep_sim::{Command, Config};

    use super::*;

    #[test]
    fn a_pair_that_is_said_to_stay_hidden_does_and_most_that_do_are_said_to() {
        let (mut world, ticks) = (World::new(Config::default()).unwrap(), 200);
        let players = Vec::from_iter((0..30).map(PlayerId));
        let arrive = |&player: &PlayerId| {
            let id = player.0.cast_signed();
            let [x, y, z, speed, radius] =
                [id % 6 * 150, id / 6 * 150, 0, 1 + id % 9, 250].map(Meters::whole);
            let go = match id % 5 {
                0 => Command::Walk { player, speed, x: y, y: x, z },
                _ => Command::Wander { player, speed, radius },
            };
            [Command::Join { player }, Command::Spawn { player, x, y, z, interior: 0 }, go]
        };
        world.tick(&Vec::from_iter(players.iter().flat_map(arrive)));
        let (mut foreseen, mut hidden) = (0, 0);
        for _ in 0..10 {
            let (before, mut met) = (world.clone(), std::collections::BTreeSet::new());
            for _ in 0..ticks {
                world.tick(&[]);
                for &viewer in &players {
                    met.extend(world.shown_players(viewer).into_iter().map(|it| (viewer, it)));
                }
            }
            for pair in players.iter().flat_map(|&a| players.iter().map(move |&b| (a, b))) {
                if before.shown_players(pair.0).contains(&pair.1) {
                    continue;
                }
                let things = [pair.0, pair.1].map(|id| ("players", id.0.into()));
                let [first, last] = [&before, &world].map(|it| Sighting::of(it, things).unwrap());
                let stays = first.stays_hidden(&last);
                assert!(!stays || !met.contains(&pair), "{pair:?}");
                foreseen += usize::from(stays);
                hidden += usize::from(!met.contains(&pair));
            }
        }
        assert!(foreseen > hidden * 4 / 5, "{foreseen} of {hidden}");
    }
}
