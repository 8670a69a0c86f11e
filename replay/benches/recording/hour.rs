//! An hour of 1,000 players, each of which sends a `move` on every tick.

use std::hint::black_box;

use std::sync::Mutex;

use daystep_replay::Tick;
use daystep_replay::playback::Playback;
use daystep_replay::recording::{self, Options, Recording};
use daystep_sim::{Config, World};

use crate::crowd::Crowd;
use crate::{best_of, row, row_with_target, seconds};

const PLAYERS: usize = 1000;
const HOUR: Tick = 36_000;

pub fn run() {
    let crowd = Crowd::new(PLAYERS);
    println!("An hour of {PLAYERS} moving players ({})", crowd.source);
    let file = tempfile::NamedTempFile::new().unwrap();
    crowd.record(HOUR, file.as_file());
    let recording = Recording::open(&file).unwrap();
    let worst = worst_tick(&recording);
    let [one_core, all_cores, seek] = best_of(5, || {
        let verify = |threads| seconds(|| verify(&recording, &Options::default().threads(threads)));
        [verify(1), verify(0), seconds(|| seek(&file, worst))]
    });
    let mut rounds = [(); 5].map(|()| in_turns(&crowd, &recording));
    rounds.sort_by(|[a, bare_a], [b, bare_b]| (a / bare_a).total_cmp(&(b / bare_b)));
    let [verifying, bare] = rounds[rounds.len() / 2];
    let bytes = std::fs::read(&file).unwrap();
    let keyframe_bytes = keyframe_bytes(&bytes) as f64;
    let moves = PLAYERS as f64 * HOUR as f64;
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
    row_with_target("verify on one core", verifying / bare, "× bare", 1.3);
    let cores = std::thread::available_parallelism().unwrap();
    row(&format!("verify on {cores} cores"), all_cores / one_core, "× one core");
}

/// The time of `verify` on one core, and that of the ticks alone. A shared machine changes speed
/// from second to second, so the two take turns, a chunk at a time.
fn in_turns(crowd: &Crowd, recording: &Recording) -> [f64; 2] {
    let turns = Mutex::new((World::new(Config::default()).unwrap(), 0.0, 0.0));
    let play_bare = |ticks| {
        let (world, bare, away) = &mut *turns.lock().unwrap();
        *away += seconds(|| {
            for _ in 0..ticks {
                let commands = crowd.to_and_fro(world.current_tick());
                *bare += seconds(|| _ = black_box((world.tick(&commands), world.hash())));
            }
        });
    };
    let both = seconds(|| verify(recording, &Options::default().threads(1).progress(&play_bare)));
    let (world, bare, away) = turns.into_inner().unwrap();
    assert_eq!(world.hash(), recording.last_hash().unwrap());
    [both - away, bare]
}

fn verify(recording: &Recording, options: &Options) {
    let report = recording::verify::<World>(recording.bytes(), options);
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
