//! `why`, `find` and `shrink` on 1,000 wanderers, each beside a plain play of the same run.

use std::fmt::Write;
use std::path::Path;

use daystep::replay::blame::Past;
use daystep::replay::playback::Playback;
use daystep::replay::recording::{self, Options, Recorder, Recording};
use daystep::replay::script::{Condition, Script, read_file};
use daystep::replay::shrink::{self, Hooks};
use daystep::replay::world::why;
use daystep::replay::{MessagePack, Simulation, Tick, search};
use daystep::sim::{PlayerId, World};
use serde_json::Value;

use crate::timed;

const PLAYERS: u32 = 1000;
const HOUR: Tick = 36_000;
/// How many pairs of each kind are asked about.
const PAIRS: usize = 6;

/// Wanderers spread over 4 km square, so that each is shown a dozen others.
fn script(ending: &str) -> Script<World> {
    let mut text = String::new();
    for id in 1..=PLAYERS {
        let random = u128::from_le_bytes(MessagePack::digest(&id));
        let (x, y, speed) = (random % 4000, (random >> 32) % 4000, 1 + (random >> 64) % 7);
        writeln!(text, "join player={id}\nspawn player={id} x={x} y={y}").unwrap();
        writeln!(text, "wander player={id} speed={speed} radius=250").unwrap();
    }
    Script::parse(Path::new("crowd.day"), text + ending, read_file).unwrap()
}

pub fn run() {
    let ((end, _), play) = timed(|| script(&format!("@{HOUR}")).play(|_| None).unwrap());
    println!("An hour of {PLAYERS} wanderers plays in {play:.2} s");
    let recording = record();
    println!("  its recording has {} keyframes", recording.keyframes().count());
    ask(&recording, &end, play);
    find(&recording);
    shrink();
}

fn record() -> Recording {
    let script = script("");
    let mut world = script.start(None, &Value::Null).unwrap();
    let schedule = script.plan(world.timeline()).schedule;
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    for tick in 1..=HOUR {
        let events = world.tick(schedule.at(tick)).events;
        recorder.record(&world, schedule.at(tick), &events).unwrap();
    }
    Recording::from_bytes(recorder.finish(&world).unwrap()).unwrap()
}

fn ask(recording: &Recording, end: &World, play: f64) {
    let viewers = || (1..=PLAYERS).step_by(37);
    let shown = viewers().filter_map(|id| Some((id, end.shown_players(PlayerId(id)).first()?.0)));
    let any = viewers().map(|id| (id, id + 1));
    for (kind, pairs) in [("that is shown", Vec::from_iter(shown)), ("of any two", any.collect())] {
        let mut shares = Vec::from_iter(pairs.iter().take(PAIRS).map(|(a, b)| {
            let (answer, seconds) = timed(|| {
                let mut run = Playback::recorded(recording.clone()).unwrap();
                why::answer(&mut Past::new(&mut run), HOUR, &format!("shown {a} {b}")).unwrap()
            });
            assert_eq!(answer.since.is_some(), answer.cause.is_some());
            seconds / play
        }));
        shares.sort_by(f64::total_cmp);
        println!("  why shown, for a pair {kind}: {shares:.2?} plays (target 0.2)");
    }
}

fn find(recording: &Recording) {
    let verify = || recording::verify::<World>(recording.bytes(), &Options::default().threads(1));
    let (report, verifying) = timed(verify);
    assert_eq!(report.unwrap().divergence, None);
    for text in ["day.night is true", "players.7.shown has 8 and players.7.x > 100"] {
        let condition = Condition::parse::<World>(text).unwrap();
        let (_, seconds) = timed(|| {
            let mut run = Playback::<World>::recorded(recording.clone()).unwrap();
            search::find(&mut run, 0..=HOUR, &condition, 1, &|| ()).unwrap()
        });
        println!("  find `{text}`: {:.2} times verify (target 1.5)", seconds / verifying);
    }
}

fn shrink() {
    const END: Tick = 3000;
    let (_, play) = timed(|| script(&format!("@{END}")).play(|_| None).unwrap());
    for player in [5, 100, 200, 300, 400, 500, 600, 700, 800, 900, 990] {
        let script = script(&format!("@{END} expect players.{player}.shown is []"));
        let start = script.start(None, &Value::Null).unwrap();
        let plan = script.plan(start.timeline());
        let (found, seconds) = timed(|| shrink::script(&start, &plan, false, &Hooks::default()));
        let shrunk = found.unwrap().unwrap().shrunk;
        let (commands, plays) = (shrunk.schedule.iter().count(), seconds / play);
        println!(
            "  shrink on what {player} is shown at tick {END}: {commands} commands (target 20) after \
             {} runs, in {plays:.1} plays (target 30)",
            shrunk.runs
        );
    }
}
