//! A whole tick of a crowd, with commands, events and hash, beside peers that keep the same sets.
//!
//! `cargo bench -p daystep-benches --bench visibility [-- trees|steering|fast|stadium|cap|tenfold|idle|joins]`

mod bursts;
#[path = "../crowd/mod.rs"]
mod crowd;
mod figure;
mod growth;
mod peers;
mod steering;
mod verlet;

use std::hint::black_box;
use std::time::{Duration, Instant};

use crowd::Crowd;
use daystep_sim::{Command, Config, World, digest_events};
use peers::{PEERS, Point, Sets};

/// Long enough for every slow player's first anchor to have been replaced.
const WARM_UP_TICKS: u64 = 100;

fn main() {
    let wanted =
        |part: &str| std::env::args().skip(1).all(|arg| arg.starts_with('-') || arg == part);
    if wanted("trees") {
        beside_peers("walking", &Crowd::new(1000), 400);
        beside_peers("walking", &Crowd::new(10_000), 100);
    }
    if wanted("steering") {
        for (players, ticks) in [(1000, 2000), (1000, 6000), (10_000, 400), (10_000, 3000)] {
            steering::beside_verlet("steering", &Crowd::new(players), ticks);
        }
    }
    if wanted("fast") {
        let crowd = steering::with_fast_ones(Crowd::new(10_000));
        steering::beside_verlet("steering, 10% at 100 m/s", &crowd, 20);
    }
    if wanted("stadium") {
        steering::beside_verlet("in a stadium", &Crowd::new(2000).spread_over(200.0), 100);
    }
    if wanted("cap") {
        growth::caps();
    }
    if wanted("tenfold") {
        growth::tenfold();
    }
    if wanted("idle") {
        bursts::idle();
    }
    if wanted("joins") {
        bursts::joins();
    }
}

fn fresh() -> World {
    World::new(Config::default()).expect("the defaults are valid")
}

/// Gives the time and the number of events.
fn whole_tick(world: &mut World, commands: &[Command]) -> (Duration, u64) {
    let start = Instant::now();
    let events = world.tick(commands).events;
    black_box((world.hash(), digest_events(&events)));
    let count = events.len() as u64;
    drop(events);
    (start.elapsed(), count)
}

fn points(crowd: &Crowd, ticks: u64) -> Vec<Point> {
    crowd
        .positions(ticks)
        .map(|(_, position)| position.map(|coordinate| coordinate.bits() as f64))
        .collect()
}

fn beside_peers(label: &str, crowd: &Crowd, ticks: u64) {
    let (players, mut world, timed) =
        (crowd.velocities.len(), fresh(), WARM_UP_TICKS + 1..=WARM_UP_TICKS + ticks);
    world.tick(&crowd.opening());
    (1..=WARM_UP_TICKS).for_each(|tick| drop(world.tick(&crowd.moves(tick))));
    let (times, counts): (Vec<_>, Vec<_>) =
        timed.clone().map(|tick| whole_tick(&mut world, &crowd.moves(tick))).unzip();
    let (ours, changes) =
        (times.iter().sum::<Duration>() / ticks as u32, counts.iter().sum::<u64>());
    let shown = |viewer| {
        serde_json::from_value(world.view(&format!("players.{viewer}.shown")).unwrap()).unwrap()
    };
    let shown: Vec<Vec<usize>> = (0..players).map(shown).collect();
    let pairs: usize = shown.iter().map(Vec::len).sum();
    println!(
        "{players} players {label} ({}): {pairs} shown pairs, {} changes a tick",
        crowd.source,
        changes / ticks
    );
    println!("  daystep    {ours:>9.1?} a tick");

    let mut fastest = Duration::MAX;
    for (name, update) in PEERS {
        let mut sets = Sets::new(players);
        (0..=WARM_UP_TICKS).for_each(|tick| PEERS[0].1(&mut sets, &points(crowd, tick)));
        sets.changes = 0;
        let time = |points: Vec<Point>| {
            let start = Instant::now();
            update(&mut sets, &points);
            start.elapsed()
        };
        let theirs = timed.clone().map(|tick| points(crowd, tick)).map(time).sum::<Duration>()
            / ticks as u32;
        assert_eq!(sets.changes, changes, "{name} saw other changes");
        assert!(
            (0..players).all(|viewer| sets.shown(viewer) == shown[viewer]),
            "{name} has other sets"
        );
        println!(
            "  {name:<10} {theirs:>9.1?} a tick, {:>6.1} times as long",
            theirs.div_duration_f64(ours)
        );
        fastest = fastest.min(theirs);
    }
    println!(
        "  {:.1} times faster than the fastest of these; all sets agree",
        fastest.div_duration_f64(ours)
    );
}
