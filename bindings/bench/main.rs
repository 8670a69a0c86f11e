//! A tick with 1,000 moves from each language, beside the same tick from Rust. `./run` starts it.
//!
//! Its arguments are a folder, and the command of each other language's program. Those read
//! `opening.day` and `positions` (x, y and z as doubles, by tick and by player) from that folder, and
//! print a line for each play: every tick's nanoseconds, `=`, the number of events, and the last hash.

#[allow(dead_code, reason = "the benchmarks share it")]
#[path = "../../replay/benches/crowd/mod.rs"]
mod crowd;

use std::time::Instant;
use std::{env, fs, process};

use crowd::Crowd;
use daystep_replay::{diff, script};
use daystep_sim::{Command, Config, Meters, PlayerId, World};

const PLAYERS: usize = 1000;
const TICKS: u64 = 600;
const PLAYS: usize = 3;
const ROUNDS: usize = 7;

/// Each tick's nanoseconds, and how the play ended.
type Play = (Vec<u64>, String);

fn main() {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|argument| argument != "--bench"));
    let Some((folder, programs)) = arguments.split_first() else {
        return println!("skipped: bindings/bench/run builds the other languages, and runs this");
    };
    let crowd = Crowd::new(PLAYERS);
    let at = |tick| Vec::from_iter(crowd.positions(tick).map(|(_, at)| at.map(f64::from)));
    let positions = Vec::from_iter((1..=TICKS).map(at));
    let bytes = positions.iter().flatten().flatten().flat_map(|number| number.to_ne_bytes());
    let opening = Vec::from_iter(crowd.opening().iter().map(script::format::command));
    env::set_current_dir(folder).unwrap();
    fs::write("positions", Vec::from_iter(bytes)).unwrap();
    fs::write("opening.day", opening.join("\n")).unwrap();

    let names = ["Rust", "Rust, with its commands made beforehand"];
    let names = Vec::from_iter(names.into_iter().chain(programs.iter().map(String::as_str)));
    let ending = play(&crowd, &positions, true).1;
    // A tick counts at its quickest, which leaves out what else the machine was doing.
    let mut least = vec![vec![u64::MAX; positions.len()]; names.len()];
    for _ in 0..ROUNDS {
        for (index, (name, least)) in names.iter().zip(&mut least).enumerate() {
            let plays = match index {
                0 | 1 => Vec::from_iter((0..PLAYS).map(|_| play(&crowd, &positions, index == 0))),
                _ => run(name),
            };
            assert_eq!(plays.len(), PLAYS, "{name}");
            for (times, its_ending) in plays {
                assert_eq!((times.len(), &its_ending), (least.len(), &ending), "{name}");
                least.iter_mut().zip(times).for_each(|(least, time)| *least = time.min(*least));
            }
        }
    }

    println!("{PLAYERS} players on {}; events and hash: {ending}", crowd.source);
    let micros = |times: &[u64]| times.iter().sum::<u64>() as f64 / TICKS as f64 / 1000.0;
    for (name, times) in names.iter().zip(&least) {
        let ratio = micros(times) / micros(&least[0]);
        println!("{:7.1} µs a tick  {ratio:4.2}×  {name}", micros(times));
    }
}

/// With `times_commands`, the time includes making the commands from doubles, as the others' does.
fn play(crowd: &Crowd, positions: &[Vec<[f64; 3]>], times_commands: bool) -> Play {
    let mut world = World::new(Config::default()).unwrap();
    world.tick(&crowd.opening());
    let (mut commands, mut times, mut events) = (Vec::new(), Vec::new(), 0);
    for positions in positions {
        let positions = positions.clone();
        let mut started = Instant::now();
        commands.clear();
        commands.extend((0..).zip(&positions).map(|(id, &[x, y, z])| {
            let meters = |number| Meters::try_from(number).unwrap();
            Command::Move { player: PlayerId(id), x: meters(x), y: meters(y), z: meters(z) }
        }));
        if !times_commands {
            started = Instant::now();
        }
        events += world.tick(&commands).events.len();
        times.push(started.elapsed().as_nanos() as u64);
    }
    (times, format!("{events} {}", diff::hex(&world.hash())))
}

fn run(program: &str) -> Vec<Play> {
    let words = Vec::from_iter(program.split(' '));
    let output = process::Command::new(words[0]).args(&words[1..]).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    let play = |line: &str| {
        let (times, ending) = line.split_once(" = ").unwrap();
        (times.split(' ').map(|time| time.parse().unwrap()).collect(), ending.into())
    };
    String::from_utf8(output.stdout).unwrap().lines().map(play).collect()
}
