//! Players who steer, beside the tuned peer.

use std::hint::black_box;

use daystep_replay::recording::{Options, Recorder, Recording};
use daystep_sim::{Command, Config, World};
use tempfile::NamedTempFile;

use crate::crowd::Crowd;
use crate::figure::{figures, seconds};
use crate::verlet::{Point, SKINS, Verlet};

const WARM_UP_TICKS: usize = 100;
/// The peer's skin is chosen on this many ticks.
const TRIAL_TICKS: usize = 400;

/// The ticks after the warm-up. Each is made as it is needed, and so is in the cache, as are the
/// commands that a server has just decoded.
fn timed(crowd: &Crowd, ticks: usize) -> impl Iterator<Item = Vec<Command>> {
    crowd.steering().skip(WARM_UP_TICKS).take(ticks)
}

/// The world after its crowd has arrived and played the warm-up.
pub fn warmed_up(config: Config, crowd: &Crowd) -> World {
    let mut world = World::new(config).expect("the config is valid");
    world.tick(&crowd.opening());
    crowd.steering().take(WARM_UP_TICKS).for_each(|commands| drop(world.tick(&commands)));
    world
}

/// The time of `tick` and `hash` for them all, and the number of events.
pub fn bare_ticks(world: &World, crowd: &Crowd, ticks: usize) -> (f64, usize) {
    let (mut world, mut time, mut events) = (world.clone(), 0.0, 0);
    for commands in timed(crowd, ticks) {
        time += seconds(|| {
            events += world.tick(&commands).events.len();
            black_box(world.hash());
        });
    }
    (time, events)
}

fn points(commands: &[Command]) -> Vec<Point> {
    let point = |command: &Command| match *command {
        Command::Move { x, y, z, .. } | Command::Spawn { x, y, z, .. } => {
            Some([x, y, z].map(|c| f64::from(c) as f32))
        }
        _ => None,
    };
    commands.iter().filter_map(point).collect()
}

/// The peer's time, and its number of changes.
fn peer_ticks(peer: &Verlet, crowd: &Crowd, ticks: usize) -> (f64, usize) {
    let (mut peer, mut time, mut changes) = (peer.clone(), 0.0, 0);
    for frame in timed(crowd, ticks).map(|commands| points(&commands)) {
        time += seconds(|| changes += peer.update(&frame));
    }
    (time, changes)
}

/// The peer after the warm-up, with the skin under which it plays soonest.
fn best_peer(crowd: &Crowd, ticks: usize) -> Verlet {
    let with_skin = |skin| {
        let mut peer = Verlet::new(&points(&crowd.opening()), skin);
        crowd.steering().take(WARM_UP_TICKS).for_each(|it| _ = peer.update(&points(&it)));
        let trial = || peer_ticks(&peer, crowd, ticks.min(TRIAL_TICKS)).0;
        (trial().min(trial()), peer)
    };
    SKINS.map(with_skin).into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are skins").1
}

fn record(world: &World, crowd: &Crowd, ticks: usize) -> NamedTempFile {
    let mut world = world.clone();
    let file = NamedTempFile::new().unwrap();
    let mut recorder = Recorder::new(file, &world).unwrap().flush_each_second(false);
    for commands in timed(crowd, ticks) {
        let events = world.tick(&commands).events;
        recorder.record(&world, &commands, &events).unwrap();
    }
    recorder.finish(&world).unwrap()
}

pub fn beside_verlet(label: &str, crowd: &Crowd, ticks: usize) {
    let world = warmed_up(Config::default(), crowd);
    let (peer, file) = (best_peer(crowd, ticks), record(&world, crowd, ticks));
    println!("{} players {label}, for {ticks} ticks ({})", crowd.velocities.len(), crowd.source);
    let labels = [
        "a bare tick, in µs",
        "its speed, beside the peer's",
        "the speed of verify on one core, beside the peer's",
        "the time of verify, beside the bare ticks'",
    ];
    figures(labels, || {
        let ((bare, events), (theirs, changes)) =
            (bare_ticks(&world, crowd, ticks), peer_ticks(&peer, crowd, ticks));
        // The peer's floats round, so it may see a pair at its very edge otherwise.
        assert!(events.abs_diff(changes) <= changes / 500, "{events} changes, not {changes}");
        let verifying = seconds(|| {
            let recording = Recording::open(&file).unwrap();
            let report = recording.verify::<World>(&Options::default().threads(1));
            assert_eq!(report.unwrap().divergence, None);
        });
        [bare * 1e6 / ticks as f64, theirs / bare, theirs / verifying, verifying / bare]
    });
}

/// One player in ten goes at 100 m/s.
pub fn with_fast_ones(mut crowd: Crowd) -> Crowd {
    for [vx, vy] in crowd.velocities.iter_mut().step_by(10) {
        [*vx, *vy] = [*vx, *vy].map(|part| 100.0 * part / vx.hypot(*vy));
    }
    crowd
}
