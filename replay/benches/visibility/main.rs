//! A whole tick of a crowd, with commands, events and hash, beside peers that keep the same sets.
//!
//! `cargo bench --bench visibility [-- peers|fast|idle|bursts]`

#[path = "../crowd/mod.rs"]
mod crowd;
mod peers;

use std::hint::black_box;
use std::time::{Duration, Instant};

use crowd::Crowd;
use daystep_sim::{Command, Config, Meters, World, digest_events};
use peak_alloc::PeakAlloc;
use peers::{PEERS, Point, Sets};

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

/// Long enough for every slow player's first anchor to have been replaced.
const WARM_UP_TICKS: u64 = 100;

fn main() {
    let wanted =
        |part: &str| std::env::args().skip(1).all(|arg| arg.starts_with('-') || arg == part);
    if wanted("peers") {
        beside_peers("walking", &Crowd::new(1000), 400, "target 5");
        beside_peers("walking", &Crowd::new(10_000), 100, "target 10, aim 30");
    }
    if wanted("fast") {
        let mut crowd = Crowd::new(10_000);
        for [vx, vy] in crowd.velocities.iter_mut().step_by(20) {
            [*vx, *vy] = [*vx, *vy].map(|part| 100.0 * part / vx.hypot(*vy));
        }
        beside_peers("with 5% at 100 m/s", &crowd, 50, "no target");
    }
    if wanted("idle") {
        idle();
    }
    if wanted("bursts") {
        bursts();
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

fn beside_peers(label: &str, crowd: &Crowd, ticks: u64, target: &str) {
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
        "  {:.1} times faster than the fastest peer ({target}); all sets agree",
        fastest.div_duration_f64(ours)
    );
}

fn idle() {
    let cost = |players| {
        let mut world = fresh();
        world.tick(&Crowd::new(players).opening());
        let start = Instant::now();
        (0..200_000).for_each(|_| drop(black_box(world.tick(&[]))));
        start.elapsed() / 200_000
    };
    let (few, many) = (cost(10), cost(16_384));
    println!(
        "nobody moves: {many:.0?} a tick with 16,384 players, {:.2} times that with 10",
        many.div_duration_f64(few)
    );
}

fn bursts() {
    let zero = Meters::default();
    let arrive = |id: u32| {
        [
            Command::Join { player: id.into() },
            Command::Spawn { player: id.into(), x: zero, y: zero, z: zero, interior: 0 },
        ]
    };
    let on_one_spot = (0..2000).flat_map(arrive).collect();
    for (label, commands) in [
        ("16,384 join and spawn", Crowd::new(16_384).opening()),
        ("2,000 on one spot", on_one_spot),
    ] {
        MEMORY.reset_peak_usage();
        let (time, events) = whole_tick(&mut fresh(), &commands);
        let (each, peak) = (time / events as u32, MEMORY.peak_usage_as_mb());
        println!(
            "{label} in one tick: {time:.0?} for {events} events ({each:.0?} each), {peak:.0} MiB at the peak (limit 1024)"
        );
    }
}
