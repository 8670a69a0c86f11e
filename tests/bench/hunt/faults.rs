//! Ten faults of the kinds that games really have, each of which the game's fixtures miss.

#[path = "../../../replay/examples/sokoban/game.rs"]
mod sokoban;

use std::collections::HashSet;

use daystep::replay::{MessagePack, Simulation};
use daystep::sim::{Command, Event, World};
use rts::Rts;
use serde_json::{Value, json};
use sokoban::Sokoban;

use crate::planted::{Fault, Host, Wrong};
use crate::search::measure;

pub fn run() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.location().is_none_or(|place| place.file() != file!()) {
            usual(panic);
        }
    }));
    println!(
        "| fault | runs, for each seed | the slowest | blind runs |\n| --- | --- | --- | --- |"
    );
    let world =
        |number, name, script, always| measure::<World>(number, name, "fixtures", script, always);
    let (damage, seats) = ("cases/visibility/damage.day", "cases/visibility/seats.day");
    world(1, "the interior of a shot or a throw is left out of the save", damage, "");
    world(2, "an explosion hurts its victims in `HashSet` order", seats, "");
    let short_sight = "always units.*.sight <= 1200 when day.night is true";
    world(3, "a unit made in the very tick of dusk keeps its day sight", "ambush.day", short_sight);
    world(4, "a shown set is stale after a change from one vehicle to another", seats, "");
    world(5, "a player leaves while seated and spectating: a panic", seats, "");
    world(6, "a walk to where the player stands divides by zero", "cases/visibility/bots.day", "");
    let sokoban = |number, name, always| {
        measure::<Sokoban>(number, name, "examples/sokoban/scenarios", "solve.day", always)
    };
    sokoban(1, "Sokoban: a crate pushed up into another is lost", "always crates.1 is not null");
    sokoban(2, "Sokoban: a crate pushed into the left wall underflows", "");
    let rts =
        |number, name| measure::<Rts>(number, name, "examples/rts/scenarios", "skirmish.day", "");
    rts(1, "RTS: the count of trained units is not saved, but guessed from the living");
    rts(2, "RTS: a unit that dies in the very tick of dawn is looked up for its pay: a panic");
}

impl Host for World {
    const FAULTS: &'static [Fault<Self>] = &[
        Fault::NONE,
        Fault { save: save_without_interiors, ..Fault::NONE },
        Fault::in_tick(explode_in_hash_order),
        Fault::in_tick(miss_dusk),
        Fault { is_cached: true, ..Fault::in_tick(keep_shown_set) },
        Fault::in_tick(leave_while_spectating),
        Fault::in_tick(walk_nowhere),
    ];
}

fn save_without_interiors(world: &World) -> Vec<u8> {
    let mut state = json!(world.state());
    for cause in state["server"]["causes"].as_object_mut().unwrap().values_mut() {
        cause["scope"]["interior"] = 0.into();
    }
    World::restore(serde_json::from_value(state).unwrap()).unwrap().save()
}

fn explode_in_hash_order(world: &mut World, _: &mut Wrong, commands: &[Command]) -> Vec<Event> {
    let mut events = world.tick(commands).events;
    let blows =
        commands.iter().filter(|it| ["hit", "melee", "run_over", "explode"].contains(&it.name()));
    if let [Command::Explode { .. }] = Vec::from_iter(blows)[..] {
        let places = Vec::from_iter((0..events.len()).filter(|&at| events[at].name() == "damage"));
        let in_order = events.clone();
        for (&to, &from) in places.iter().zip(HashSet::<&usize>::from_iter(&places)) {
            events[to] = in_order[from].clone();
        }
    }
    events
}

/// A unit's sight is kept with it, and dusk changes that of the units that were there before.
fn miss_dusk(world: &mut World, wrong: &mut Wrong, commands: &[Command]) -> Vec<Event> {
    let new = commands.iter().filter_map(|command| match command {
        Command::CreateUnit { unit, kind, .. } if world.unit(*unit).is_none() => {
            Some((format!("units.{unit}.sight"), json!(world.config().kinds.get(kind)?.sight_day)))
        }
        _ => None,
    });
    let (new, was_night) = (Vec::from_iter(new), world.is_night());
    let events = world.tick(commands).events;
    match (was_night, world.is_night()) {
        (false, true) => wrong.extend(new),
        (true, false) => wrong.clear(),
        _ => {}
    }
    events
}

/// A player's set is marked for a new look when it gets into a seat from its feet, but not from
/// another seat. Whatever moves next puts that right.
fn keep_shown_set(world: &mut World, wrong: &mut Wrong, commands: &[Command]) -> Vec<Event> {
    if commands.iter().any(|command| command.name().starts_with("move")) {
        wrong.clear();
    }
    let changing = commands.iter().filter_map(|command| match *command {
        Command::Seat { player, vehicle, .. } => {
            let from = world.player(player)?.vehicle.filter(|&from| from != vehicle)?;
            Some((player, from, world.shown_players(player)))
        }
        _ => None,
    });
    let changing = Vec::from_iter(changing);
    let events = world.tick(commands).events;
    for (player, from, shown) in changing {
        let has_changed = world.player(player).is_some_and(|now| now.vehicle != Some(from));
        // Those that go out of sight are still noticed from their own side.
        if has_changed && world.shown_players(player).iter().any(|new| !shown.contains(new)) {
            wrong.insert(format!("players.{player}.shown"), json!(shown));
        }
    }
    events
}

fn leave_while_spectating(world: &mut World, _: &mut Wrong, commands: &[Command]) -> Vec<Event> {
    for command in commands {
        if let Command::Leave { player } = *command
            && let Some(player) = world.player(player)
        {
            assert!(player.vehicle.is_none() || player.spectating.is_none(), "no such seat");
        }
    }
    world.tick(commands).events
}

fn walk_nowhere(world: &mut World, _: &mut Wrong, commands: &[Command]) -> Vec<Event> {
    for command in commands {
        if let Command::Walk { player, speed, x, y, z } = *command
            && (1.0..=1000.0).contains(&f64::from(speed))
            && let Some(player) = world.player(player).filter(|it| !it.dead && it.vehicle.is_none())
        {
            assert!(player.position != Some([x, y, z]), "attempt to divide by zero");
        }
    }
    world.tick(commands).events
}

impl Host for Sokoban {
    const FAULTS: &'static [Fault<Self>] = &[
        Fault::NONE,
        Fault::in_tick(|game, _, commands| {
            each_step(game, commands, |state, way| {
                let [x, y] = keeper(state);
                let crates = state["crates"].as_array_mut().unwrap();
                if way == "up" && [1, 2].iter().all(|up| crates.contains(&json!([x, y - up]))) {
                    crates.retain(|cell| *cell != json!([x, y - 2]));
                }
            })
        }),
        Fault::in_tick(|game, _, commands| {
            each_step(game, commands, |state, way| {
                let [x, y] = keeper(state);
                let is_at_wall =
                    x == 1 && state["crates"].as_array().unwrap().contains(&json!([0, y]));
                assert!(way != "left" || !is_at_wall, "attempt to subtract with overflow");
            })
        }),
    ];
}

fn keeper(state: &Value) -> [i64; 2] {
    [0, 1].map(|axis| state["keeper"][axis].as_i64().unwrap())
}

/// Plays a tick one step at a time, and lets `spoil` at the stored state before each.
fn each_step(
    game: &mut Sokoban,
    commands: &[sokoban::Command],
    spoil: impl Fn(&mut Value, &str),
) -> Vec<sokoban::Event> {
    let (tick, mut events) = (game.timeline().tick, Vec::new());
    for command in commands {
        let mut state = json!(game);
        state["tick"] = tick.into();
        spoil(&mut state, daystep::replay::flat::name(command));
        *game = MessagePack::unpack(&MessagePack::pack(&state)).unwrap();
        events.extend(game.tick(&[*command]));
    }
    if commands.is_empty() { game.tick(&[]) } else { events }
}

impl Host for Rts {
    const FAULTS: &'static [Fault<Self>] = &[
        Fault::NONE,
        Fault { save: save_without_count, ..Fault::NONE },
        Fault::in_tick(pay_the_dead),
    ];
}

fn save_without_count(game: &Rts) -> Vec<u8> {
    let mut copy = Rts::load(<Rts as Simulation>::FORMAT, &game.save()).unwrap();
    let trained = game.0.inner.units().map(|unit| unit.id.0.saturating_sub(5000));
    copy.0.state.trained =
        trained.filter(|&count| count <= game.0.state.trained).max().unwrap_or(0);
    copy.save()
}

fn pay_the_dead(game: &mut Rts, _: &mut Wrong, commands: &[rts::Command]) -> Vec<rts::Event> {
    let paid =
        Vec::from_iter(game.0.inner.units().filter(|unit| unit.side < 2).map(|unit| unit.id));
    let events = game.tick(commands);
    if events.iter().any(|event| matches!(event, rts::Event::Payday { .. })) {
        assert!(paid.iter().all(|&unit| game.0.inner.unit(unit).is_some()), "no such unit");
    }
    events
}
