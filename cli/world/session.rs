//! What daystep's own world adds to `live`, `host` and `join`.

use daystep_replay::flat;
use daystep_replay::lockstep::Claim;
use daystep_sim::{Command, PlayerId, World};
use serde_json::{Map, Value};

pub const EXAMPLES: &[&str] =
    &["set_time_of_day hours=17:55", "@+10s set_weather weather=8", "call SetTimeOfDayScale(2.0)"];

pub fn status(world: &World) -> String {
    let text = |path| world.view(path).unwrap_or_default().as_str().unwrap_or_default().to_owned();
    let phase = if world.is_night() { "night" } else { "day" };
    format!("{phase} {} | server {} {}", text("day.time"), text("clock.time"), text("clock.mode"))
}

pub fn status_fields(world: &World) -> Map<String, Value> {
    let field = |(name, path): (&str, _)| (name.into(), world.view(path).unwrap_or_default());
    Map::from_iter([("day", "day.time"), ("server", "clock.time")].map(field))
}

/// Brings the real time in as a command, so that the session replays without it.
pub fn live_commands(world: &World, unix_ms: i64) -> Vec<Command> {
    let is_realtime = world.view("clock.mode").is_ok_and(|mode| mode == "realtime");
    Vec::from_iter(is_realtime.then_some(Command::WallClock { unix_ms }))
}

/// A command acts as its `player`, or else as its vehicle's driver or as whoever shot or threw.
pub fn claims(world: &World, command: &Command) -> Vec<Claim> {
    let number = |player: PlayerId| player.0.into();
    match *command {
        // A player that is there already is not anyone's for the asking.
        Command::Join { player } if world.player(player).is_none() => {
            vec![Claim::Joins(number(player))]
        }
        Command::Leave { player } => vec![Claim::Leaves(number(player))],
        _ => actors(world, command).into_iter().map(|it| Claim::Commands(number(it))).collect(),
    }
}

fn actors(world: &World, command: &Command) -> Vec<PlayerId> {
    if let Command::AddTrigger { then, .. } | Command::StartTimer { then, .. } = command {
        return then.commands().iter().flat_map(|command| actors(world, command)).collect();
    }
    // By its fields' names, so that a new command is covered.
    let fields = flat::command(command);
    let id = |name| u32::try_from(fields[name].as_u64()?).ok();
    let actor = (id("player").map(PlayerId))
        .or_else(|| world.driver(id("vehicle")?.into()))
        .or_else(|| world.cause_owner(id("cause")?.into()));
    Vec::from_iter(actor)
}
