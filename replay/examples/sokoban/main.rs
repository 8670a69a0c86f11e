//! A game of another kind gets recording, verifying, seeking, diffing and shrinking from its
//! `Simulation` alone: `cargo run -p daystep-replay --no-default-features --example sokoban`.

mod game;

use std::error::Error;
use std::path::Path;

use daystep_replay::playback::Playback;
use daystep_replay::recording::{self, Options, Recorder, Recording};
use daystep_replay::script::{self, Script, format};
use daystep_replay::{Schedule, Simulation, diff, shrink};
use game::{Command, Event, Level, Sokoban};

const DITHERING: &str = include_str!("dithering.day");
const LAST_TICK: u64 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let script =
        Script::<Sokoban>::parse(Path::new("dithering.day"), DITHERING, script::read_file)?;
    let moves = script.plan(Sokoban::new(Level::default())?.timeline()).schedule;
    let played = record(&moves)?;

    // Verify: play it again, and compare every tick.
    let report = recording::verify::<Sokoban>(played.bytes(), &Options::default())?;
    assert_eq!(report.divergence, None);
    println!("verified {} ticks", report.last_tick);

    // Seek, forward or back.
    let mut playback = Playback::<Sokoban>::recorded(played)?;
    for tick in [8, 3] {
        playback.seek(tick)?;
        println!("tick {tick}: {}", playback.world().view("")?);
    }

    // Diff against a run with one more move.
    let mut other_moves = moves.clone();
    other_moves.push(5, Command::Right);
    let mut other = Playback::recorded(record(&other_moves)?)?;
    let found = diff::first_difference([&mut playback, &mut other], 0..=LAST_TICK, || {})?;
    let found = found.ok_or("the runs are the same")?;
    println!("the runs part at tick {}, in {}", found.tick, found.systems.join(", "));
    for change in found.fields.iter().flat_map(|fields| &fields.changes) {
        println!("  {change}");
    }

    // Shrink to the moves that matter. A real hunt would ask whether the bug still shows.
    let shrunk = shrink::minimize(&moves, solves)?;
    println!("of {} moves, these solve it:", moves.iter().count());
    for (tick, command) in shrunk.schedule.iter() {
        println!("  @{tick} {}", format::command(command));
    }
    Ok(())
}

/// Records in memory. `Recorder::create` would write a file.
fn record(moves: &Schedule<Command>) -> Result<Recording, Box<dyn Error>> {
    let mut game = Sokoban::new(Level::default())?;
    let mut recorder = Recorder::new(Vec::new(), &game)?;
    for tick in 1..=LAST_TICK {
        let events = game.tick(moves.at(tick));
        recorder.record(&game, moves.at(tick), &events)?;
    }
    Ok(Recording::from_bytes(recorder.finish(&game)?)?)
}

fn solves(moves: &Schedule<Command>) -> Result<bool, Box<dyn Error>> {
    let mut game = Sokoban::new(Level::default())?;
    let mut events = (1..=LAST_TICK).flat_map(|tick| game.tick(moves.at(tick)));
    Ok(events.any(|event| matches!(event, Event::Solved)))
}
