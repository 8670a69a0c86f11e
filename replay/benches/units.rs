//! A tick with 5,000 units beside one with 500 at the same density. A quarter of them are on the
//! move, all regenerate, and the ticks timed span a day and a night.
//!
//! `cargo bench --bench units`

use std::hint::black_box;
use std::time::{Duration, Instant};

use daystep_replay::script::Script;
use daystep_sim::{Command, MapUnits, Order, Thousandths, UnitId, World, digest_events};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

const KINDS: &str = r#"{"config": {"day": {"length": 40}, "abilities": {"Ashm": {"kind": "meld"}}}}
{"config": {"kinds": {"archer": {"hp": 245, "regen": 0.5, "regen_type": "night", "sight_day": 1400, "sight_night": 800, "acquire": 800, "speed": 270, "abilities": ["Ashm"]}}}}
{"config": {"kinds": {"gnoll": {"hp": 240, "regen": 0.5, "regen_type": "always", "sight_day": 1400, "sight_night": 800, "acquire": 500, "speed": 270, "can_sleep": true}}}}
"#;
const TICKS: u32 = 400;
/// The side of the square that each unit has to itself.
const ROOM: f64 = 600.0;

fn tick_time(count: u32) -> Duration {
    let script = Script::<World>::parse("kinds.jsonl".as_ref(), KINDS, |_| unreachable!())
        .expect("the kinds are valid");
    let mut world = script.start(None, &serde_json::Value::Null).expect("the kinds are valid");
    let (mut random, side) =
        (ChaCha8Rng::seed_from_u64(1), (ROOM * f64::from(count).sqrt()) as u32);
    let mut anywhere = || MapUnits::whole((random.next_u32() % side) as i32);
    let create = |id: u32| {
        let (kind, side) = [("archer", 0), ("archer", 1), ("gnoll", 12)][id as usize % 3];
        let (kind, hp) = (kind.parse().expect("a short name"), Some(Thousandths::whole(100)));
        Command::CreateUnit { unit: UnitId(id), kind, side, x: anywhere(), y: anywhere(), hp }
    };
    world.tick(&(0..count).map(create).collect::<Vec<_>>());
    let mut total = Duration::ZERO;
    for tick in 0..TICKS {
        let send = |id| Command::Order {
            unit: UnitId(id),
            order: Order::Move,
            x: Some(anywhere()),
            y: Some(anywhere()),
            target: None,
        };
        let commands: Vec<_> =
            (0..count).filter(|id| id % 100 == tick * 4 % 100).map(send).collect();
        let start = Instant::now();
        black_box(digest_events(&world.tick(&commands).events));
        total += start.elapsed();
    }
    total / TICKS
}

fn main() {
    let (few, many) = (tick_time(500), tick_time(5000));
    println!(
        "500 units: {few:.1?} a tick; 5,000: {many:.1?}, {:.1} times as long (target: at most 15)",
        many.div_duration_f64(few)
    );
}
