//! An hour of 1,000 players, each of which sends a `move` on every tick.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::io::Write;

use daystep_replay::playback::Playback;
use daystep_replay::recording::{self, Options, Recorder, Recording};
use daystep_replay::{Simulation, Tick};
use daystep_sim::{Command, Config, Meters, PlayerId, World};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::json;

use crate::{best_of, row, row_with_target, seconds};

const PLAYERS: u32 = 1000;
const HOUR: Tick = 36_000;

/// Three cities, each 2 km across.
const CITIES: [[f64; 2]; 3] = [[1500.0, -1500.0], [-2000.0, 500.0], [2000.0, 1700.0]];
const CITY_RADIUS: f64 = 1000.0;

pub fn run() {
    println!("An hour of {PLAYERS} moving players");
    let file = tempfile::NamedTempFile::new().unwrap();
    record(file.as_file());
    let recording = Recording::open(&file).unwrap();
    let worst = worst_tick(&recording);
    let [bare, one_core, all_cores, seek] = best_of(3, || {
        let verify = |threads| seconds(|| verify(&recording, threads));
        [bare_ticks(), verify(1), verify(0), seconds(|| seek(&file, worst))]
    });
    let bytes = std::fs::read(&file).unwrap();
    let keyframe_bytes = keyframe_bytes(&bytes) as f64;
    let moves = f64::from(PLAYERS) * HOUR as f64;
    row("a bare tick", bare * 1e6 / HOUR as f64, "µs");
    row("the recording", bytes.len() as f64 / 1e6, "MB");
    row("its keyframes", recording.keyframes().count() as f64, "");
    row_with_target("a move", (bytes.len() as f64 - keyframe_bytes) / moves, "bytes", 3.0);
    row_with_target(
        "keyframes, of the file",
        keyframe_bytes * 100.0 / bytes.len() as f64,
        "%",
        25.0,
    );
    row_with_target("the worst seek, of playing the whole", seek * 100.0 / one_core, "%", 2.0);
    row_with_target("verify on one core", one_core / bare, "× bare", 1.3);
    let cores = std::thread::available_parallelism().unwrap();
    row(&format!("verify on {cores} cores"), all_cores / bare, "× bare");
}

/// Goes in a straight line at up to 8 m/s, and turns at the edge of its city.
struct Walker {
    city: [f64; 2],
    at: [f64; 2],
    step: [f64; 2],
}

struct Crowd {
    random: ChaCha8Rng,
    walkers: Vec<Walker>,
    commands: Vec<Command>,
}

impl Crowd {
    fn new() -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(1), walkers: Vec::new(), commands: Vec::new() }
    }

    fn next_tick(&mut self) -> &[Command] {
        self.commands.clear();
        if self.walkers.is_empty() {
            (0..PLAYERS).for_each(|player| self.arrive(player));
            return &self.commands;
        }
        for (walker, player) in self.walkers.iter_mut().zip(0..) {
            let ahead = [0, 1].map(|axis| walker.at[axis] + walker.step[axis]);
            if ahead[0].powi(2) + ahead[1].powi(2) > CITY_RADIUS.powi(2) {
                walker.step = within(0.8, &mut self.random);
            } else {
                walker.at = ahead;
            }
            let [x, y] =
                [0, 1].map(|axis| Meters::try_from(walker.city[axis] + walker.at[axis]).unwrap());
            self.commands.push(Command::Move {
                player: PlayerId(player),
                x,
                y,
                z: Meters::whole(0),
            });
        }
        &self.commands
    }

    fn arrive(&mut self, player: u32) {
        let city = CITIES[player as usize % CITIES.len()];
        let (at, step) = (within(CITY_RADIUS, &mut self.random), within(0.8, &mut self.random));
        let spawn =
            json!({"spawn": {"player": player, "x": city[0] + at[0], "y": city[1] + at[1]}});
        self.commands.push(Command::Join { player: PlayerId(player) });
        self.commands.push(serde_json::from_value(spawn).unwrap());
        self.walkers.push(Walker { city, at, step });
    }
}

fn within(radius: f64, random: &mut ChaCha8Rng) -> [f64; 2] {
    let [turn, reach] = [(); 2].map(|()| f64::from(random.next_u32()) / f64::from(u32::MAX));
    [f64::cos, f64::sin].map(|part| part(turn * TAU) * reach.sqrt() * radius)
}

/// The time in the ticks alone, without making up their commands.
fn bare_ticks() -> f64 {
    let (mut world, mut crowd) = (World::new(Config::default()).unwrap(), Crowd::new());
    let tick = |_| {
        let commands = crowd.next_tick();
        seconds(|| _ = black_box((world.tick(commands), world.hash())))
    };
    (0..HOUR).map(tick).sum()
}

fn record(out: impl Write) {
    let (mut world, mut crowd) = (World::new(Config::default()).unwrap(), Crowd::new());
    let mut recorder = Recorder::new(out, &world).unwrap();
    for _ in 0..HOUR {
        let commands = crowd.next_tick();
        let events = Simulation::tick(&mut world, commands);
        recorder.record(&world, commands, &events).unwrap();
    }
    recorder.finish(&world).unwrap();
}

fn verify(recording: &Recording, threads: usize) {
    let report =
        recording::verify::<World>(recording.bytes(), &Options::default().threads(threads));
    assert_eq!(report.unwrap().divergence, None);
}

/// The last tick of the longest stretch between two keyframes.
fn worst_tick(recording: &Recording) -> Tick {
    let keyframes: Vec<_> = recording.keyframes().collect();
    keyframes.windows(2).max_by_key(|pair| pair[1] - pair[0]).unwrap()[1] - 1
}

fn seek(file: &tempfile::NamedTempFile, tick: Tick) {
    Playback::<World>::recorded(Recording::open(file).unwrap()).unwrap().seek(tick).unwrap();
}

/// Steps over the blocks as docs/formats.md lays them out.
fn keyframe_bytes(file: &[u8]) -> usize {
    let (mut rest, mut total) = (&file[8..], 0);
    while let [tag, a, b, c, d, ..] = *rest {
        let size = 37 + u32::from_le_bytes([a, b, c, d]) as usize;
        total += if tag == b'S' { size } else { 0 };
        rest = &rest[size..];
    }
    total
}
