//! Players who steer, beside the tuned peer, and how the cost grows with the crowd.

use std::hint::black_box;
use std::time::{Duration, Instant};

use daystep_sim::{Command, Config, Meters, PlayerId, World, digest_events};

use crate::crowd::Crowd;
use crate::verlet::{Point, SKINS, Verlet};

const WARM_UP_TICKS: usize = 100;
/// Each tick counts with its best time over the rounds, which leaves out what else the machine did.
const ROUNDS: usize = 3;

/// The mean cost of a tick.
pub struct Cost {
    /// `tick` and `hash`.
    pub bare: Duration,
    /// With the digest of its events too, as `verify` needs.
    pub digested: Duration,
    pub events: usize,
}

fn mean_of_best(rounds: &[Vec<Duration>]) -> Duration {
    let best = |tick: usize| rounds.iter().map(|round| round[tick]).min().unwrap_or_default();
    (0..rounds[0].len()).map(best).sum::<Duration>() / rounds[0].len() as u32
}

/// Plays the first of `ticks` to warm up, and times the rest.
pub fn cost(mut world: World, ticks: &[Vec<Command>]) -> Cost {
    let (warm_up, timed) = ticks.split_at(WARM_UP_TICKS);
    warm_up.iter().for_each(|commands| drop(world.tick(commands)));
    let (mut bare, mut digested, mut events) = (Vec::new(), Vec::new(), 0);
    for _ in 0..ROUNDS {
        let mut world = world.clone();
        let play = |commands: &Vec<Command>| {
            // A server has just made or decoded its commands, so they are in the cache.
            let (commands, start) = (commands.clone(), Instant::now());
            let outputs = world.tick(&commands);
            black_box(world.hash());
            let ticked = start.elapsed();
            black_box(digest_events(&outputs.events));
            let digesting = start.elapsed() - ticked;
            events += outputs.events.len();
            drop(outputs);
            let whole = start.elapsed();
            (whole - digesting, whole)
        };
        let (first, second) = timed.iter().map(play).unzip();
        bare.push(first);
        digested.push(second);
    }
    Cost { bare: mean_of_best(&bare), digested: mean_of_best(&digested), events: events / ROUNDS }
}

fn opened(config: Config, crowd: &Crowd) -> World {
    let mut world = World::new(config).expect("the config is valid");
    world.tick(&crowd.opening());
    world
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

/// The peer's time with its best skin, and its number of changes.
fn peer_cost(crowd: &Crowd, ticks: &[Vec<Command>]) -> (Duration, usize) {
    let frames = Vec::from_iter(ticks.iter().map(|commands| points(commands)));
    let (warm_up, timed) = frames.split_at(WARM_UP_TICKS);
    let with_skin = |skin| {
        let (mut peer, mut changes) = (Verlet::new(&points(&crowd.opening()), skin), 0);
        warm_up.iter().for_each(|frame| _ = peer.update(frame));
        let rounds = [(); ROUNDS].map(|()| {
            let mut peer = peer.clone();
            let time = |frame: &Vec<Point>| {
                let (frame, start) = (frame.clone(), Instant::now());
                changes += peer.update(&frame);
                start.elapsed()
            };
            timed.iter().map(time).collect()
        });
        (mean_of_best(&rounds), changes / ROUNDS)
    };
    SKINS.map(with_skin).into_iter().min().expect("there are skins")
}

pub fn beside_verlet(label: &str, crowd: &Crowd, timed_ticks: usize) {
    let ticks = Vec::from_iter(crowd.steering().take(WARM_UP_TICKS + timed_ticks));
    let ours = cost(opened(Config::default(), crowd), &ticks);
    let (theirs, changes) = peer_cost(crowd, &ticks);
    // The peer's floats round, so it may see a pair at its very edge otherwise.
    assert!(
        ours.events.abs_diff(changes) <= changes / 500,
        "{} changes, not {changes}",
        ours.events
    );
    println!(
        "{} players {label} ({}): {} changes a tick; the Verlet list takes {theirs:.2?}",
        crowd.velocities.len(),
        crowd.source,
        changes / timed_ticks
    );
    for (what, time) in [("tick and hash", ours.bare), ("and the events' digest", ours.digested)] {
        println!("  {what:<22} {time:>9.2?}, {:.2} times as fast", theirs.div_duration_f64(time));
    }
}

/// The same crowd with and without a cap on the players shown.
pub fn under_a_cap(label: &str, crowd: &Crowd) {
    let ticks = Vec::from_iter(crowd.steering().take(WARM_UP_TICKS + 10));
    for cap in [None, Some(50)] {
        let mut config = Config::default();
        config.server.max_shown = cap;
        let (mut world, start) = (World::new(config).expect("the config is valid"), Instant::now());
        let events = world.tick(&crowd.opening()).events.len();
        let (arrival, tick) = (start.elapsed(), cost(world, &ticks).bare);
        println!(
            "{label}, cap {cap:?}: {events} events and {arrival:.0?} to arrive, then {tick:.2?} a tick"
        );
    }
}

/// One player in ten goes at 100 m/s.
pub fn with_fast_ones(mut crowd: Crowd) -> Crowd {
    for [vx, vy] in crowd.velocities.iter_mut().step_by(10) {
        [*vx, *vy] = [*vx, *vy].map(|part| 100.0 * part / vx.hypot(*vy));
    }
    crowd
}

/// Ten times the wanderers, on ten times the ground.
pub fn wanderers() {
    let time = |players: usize| {
        let crowd = Crowd::new(players).spread_over(100.0 * (players as f64).sqrt());
        let wander = |(id, [vx, vy]): (u32, &[f64; 2])| Command::Wander {
            player: PlayerId(id),
            speed: Meters::try_from(vx.hypot(*vy)).expect("a speed is finite"),
            radius: Meters::whole(300),
        };
        let mut ticks = vec![Vec::new(); WARM_UP_TICKS + 200];
        ticks[0] = (0..).zip(&crowd.velocities).map(wander).collect();
        cost(opened(Config::default(), &crowd), &ticks).digested
    };
    let (few, many) = (time(1000), time(10_000));
    println!(
        "1,000 wanderers: {few:.1?} a tick; 10,000 at that density: {many:.1?}, {:.1} times as long",
        many.div_duration_f64(few)
    );
}
