//! Shortcuts for players that walk or wander by themselves. Their commands lie far back, and all
//! wanderers draw from one random stream, so a trial without one would play the whole run again.

use std::ops::RangeInclusive;

use daystep_sim::{Command, Meters, PickupId, PlayerId, VehicleId, World};

use super::topic::{Thing, Topic};
use crate::blame::{Error, Past};
use crate::recording::Inputs;
use crate::{Simulation, Tick};

/// Allows for the rounding of positions, in metres.
const SLACK: f64 = 1.0;

/// All the commands of a run that bear on a topic, each with its tick and its place in that.
pub struct Outline(Vec<(Tick, usize, Command)>);

impl Outline {
    /// Reads them without playing. It gives `None` if a trigger or a timer may queue another, or if
    /// the recording has a hole.
    pub fn read(past: &mut Past<World>, until: Tick, topic: &Topic) -> Result<Option<Self>, Error> {
        let start = past.playback.reopen()?.into_world();
        let has = |table| start.view(table).is_ok_and(|all| all != serde_json::json!({}));
        let mut is_whole = start.queued().is_empty() && !has("triggers") && !has("timers");
        let mut found = Vec::new();
        let mut add = |tick, commands: &[Command]| {
            for (place, command) in commands.iter().enumerate() {
                if let Command::AddTrigger { then, .. } | Command::StartTimer { then, .. } = command
                {
                    is_whole &= !then.commands().iter().any(|queued| topic.suspects(queued));
                } else if topic.suspects(command) {
                    found.push((tick, place, command.clone()));
                }
            }
        };
        if let Some(schedule) = past.playback.schedule() {
            (start.current_tick() + 1..=until).for_each(|tick| add(tick, schedule.at(tick)));
        } else if let Some(Ok((_, inputs))) = past.playback.recording().map(Inputs::<World>::of) {
            for input in inputs.take_while(|input| !matches!(input, Ok((tick, _)) if *tick > until))
            {
                let Ok((tick, commands)) = input else { return Ok(None) };
                add(tick, &commands);
            }
        } else {
            return Ok(None);
        }
        Ok(is_whole.then_some(Self(found)))
    }

    pub fn is_empty_in(&self, ticks: &RangeInclusive<Tick>) -> bool {
        !self.0.iter().any(|(tick, ..)| ticks.contains(tick))
    }

    /// The tick and the place of the `walk` or `wander` that a player follows in `world`.
    pub fn bot_command(&self, world: &World, id: PlayerId) -> Option<(Tick, usize)> {
        let route = world.route(id)?;
        let is_followed = |command: &Command| match *command {
            Command::Walk { player, speed, x, y, z } => {
                (player, speed, [x, y, z], None) == (id, route.speed, route.to, route.range)
            }
            Command::Wander { player, speed, radius } => {
                (player, speed, Some(radius)) == (id, route.speed, route.range.map(|it| it.1))
            }
            _ => false,
        };
        let mut played = self.0.iter().rev().filter(|&&(tick, ..)| tick <= world.current_tick());
        played.find(|(.., command)| is_followed(command)).map(|&(tick, place, _)| (tick, place))
    }
}

/// Whether, with no command, `subject` stays too far from `viewer` to be shown for so many `ticks`.
pub fn stays_hidden(world: &World, viewer: PlayerId, subject: Thing, ticks: u64) -> bool {
    let seconds = ticks as f64 * f64::from(world.timeline().frame_ms) / 1000.0;
    let (Some(one), Some(other)) = (
        Reach::of(world, ("players", viewer.0.into()), seconds),
        Reach::of(world, subject, seconds),
    ) else {
        return false;
    };
    let limit = f64::from(other.radius) + f64::from(world.margin()) + SLACK;
    one.balls.iter().any(|(centre, radius)| {
        other.balls.iter().any(|(own, extent)| distance(*centre, *own) - radius - extent > limit)
    })
}

/// Where something can get to by itself.
struct Reach {
    /// It stays within each of these, given as a centre and a radius.
    balls: [([f64; 3], f64); 2],
    /// Within which it is shown.
    radius: Meters,
}

impl Reach {
    /// `None` for a player whose position alone does not decide what it sees, or who sees it.
    fn of(world: &World, (table, id): Thing, seconds: f64) -> Option<Self> {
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
        let here = position.map(f64::from);
        let balls = route.map_or([(here, 0.0); 2], |route| {
            let bounds = match route.range {
                Some((centre, radius)) => (centre.map(f64::from), radius.into()),
                None => (here, distance(here, route.to.map(f64::from))),
            };
            [bounds, (here, f64::from(route.speed) * seconds)]
        });
        Some(Self { balls, radius })
    }
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}
