//! Ticks in which nothing changes, and ticks in which everything does.

use std::alloc::System;
use std::hint::black_box;
use std::time::Instant;

use daystep_sim::{Command, Config, World, digest_events};
use peakmem_alloc::{PeakMemAlloc, PeakMemAllocTrait};

use crate::crowd::Crowd;

#[global_allocator]
static HEAP: PeakMemAlloc<System> = PeakMemAlloc::system();

fn fresh() -> World {
    World::new(Config::default()).expect("the defaults are valid")
}

pub fn idle() {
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

pub fn joins() {
    burst("16,384 join and spawn", &Crowd::new(16_384).opening());
    println!("  the most that this process has had in memory: {}", most_resident());
    burst("2,000 spawn on one spot", &Crowd::new(2000).spread_over(0.0).opening());
}

/// A list that has doubled reserves room that it never touches, and which takes no memory.
fn most_resident() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kib = line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok());
    kib.map_or("not known, as only Linux tells".into(), |kib| format!("{} MiB", kib >> 10))
}

fn burst(label: &str, commands: &[Command]) {
    let round = |_| {
        HEAP.reset_peak_memory();
        let (mut world, start) = (fresh(), Instant::now());
        let events = world.tick(commands).events;
        let ticked = start.elapsed();
        black_box(digest_events(&events));
        (ticked, start.elapsed() - ticked, events.len() as u32)
    };
    let rounds = Vec::from_iter((0..3).map(round));
    let events = rounds[0].2;
    let tick = rounds.iter().map(|round| round.0).min().unwrap_or_default() / events;
    let digest = rounds.iter().map(|round| round.1).min().unwrap_or_default() / events;
    println!(
        "{label} in one tick: {events} events at {tick:.0?} each, and {digest:.0?} for the digest; {} MiB of heap reserved at the peak",
        HEAP.get_peak_memory() >> 20
    );
}
