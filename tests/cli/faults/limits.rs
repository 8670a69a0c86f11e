//! Each count at its limit and one past it, and input far past any, with memory capped.

use daystep_replay::{Simulation, flat};
use daystep_sim::config::Kind;
use daystep_sim::{Command, Config, Thousandths, World};
use serde_json::{Value, json};

use super::stage::limited;
use crate::sandbox::Sandbox;

/// 512 MiB of address space: too little for anything that believes a stated size.
const CAPPED: &str = "ulimit -v 524288";

#[test]
fn each_count_admits_its_limit_and_saves_and_the_next_is_rejected_as_full() {
    type Spelling = fn(u32) -> Value;
    let counts: [(u32, Spelling); 7] = [
        (16_384, |id| json!({"join": {"player": id}})),
        (65_536, |id| json!({"create_vehicle": {"vehicle": id, "x": 0, "y": 0}})),
        (65_536, |id| json!({"create_pickup": {"pickup": id, "x": 0, "y": 0}})),
        (65_536, |id| json!({"create_unit": {"unit": id, "kind": "a", "side": 1, "x": 0, "y": 0}})),
        (65_536, |id| json!({"throw": {"player": 0, "cause": id}})),
        (10_000, |id| json!({"add_trigger": {"name": format!("t{id}"), "op": "eq", "hours": 9}})),
        (10_000, |id| json!({"start_timer": {"name": format!("t{id}"), "seconds": 9}})),
    ];
    for (limit, spell) in counts {
        let command = |id| serde_json::from_value::<Command>(spell(id)).unwrap();
        let mut world = world_for(&command(0));
        let events = world.tick(&Vec::from_iter((0..=limit).map(command))).events;
        let rejected = events.iter().filter(|event| flat::name(event) == "rejected");
        let rejected: Vec<_> = rejected.map(flat::event).collect();
        assert_eq!(rejected.len(), 1, "{}", spell(0));
        assert_eq!(rejected[0]["reason"], "full");
        assert_eq!(rejected[0]["command"], flat::command(&command(limit)));
        assert_eq!(World::load(World::FORMAT, &world.save()).unwrap().hash(), world.hash());
    }
}

/// A world with a kind of unit, and with a thrower if `command` needs one.
fn world_for(command: &Command) -> World {
    let mut config = Config::default();
    config.kinds.insert("a".parse().unwrap(), Kind::new(Thousandths::whole(1)));
    let mut world = World::new(config).unwrap();
    if command.name() == "throw" {
        let thrower = json!([{"join": {"player": 0}}, {"spawn": {"player": 0, "x": 0, "y": 0}}]);
        world.tick(&serde_json::from_value::<Vec<_>>(thrower).unwrap());
    }
    world
}

#[test]
fn a_file_that_never_ends_is_refused_by_its_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("a.day", "include /dev/zero");
    for (args, limit) in [
        ("run /dev/zero", "a binary file"),
        ("run a.day", "not a plain file"),
        ("inspect - < /dev/zero", "a binary file"),
        ("live /dev/zero", "a binary file"),
        ("run --until 1 --misc /dev/zero", "64 MiB"),
    ] {
        limited(&sandbox, CAPPED, args).exits(2).says(limit);
    }
    sandbox.pipe("run -", "x".repeat(5 << 20)).exits(2).says("1 MiB");
}

#[test]
fn deep_nesting_in_a_script_or_a_state_is_refused() {
    let sandbox = Sandbox::new();
    for start in ["expect day is ", "{\"config\":", "call SetTimeOfDay("] {
        let [open, close, limit] =
            if start.ends_with('(') { ["(", ")", "200 levels"] } else { ["[", "]", "64 levels"] };
        sandbox.write("a.day", [start, &open.repeat(500_000), &close.repeat(500_001)].concat());
        limited(&sandbox, CAPPED, "run a.day").exits(2).says(limit);
    }
    for format in 1..=World::FORMAT {
        assert!(World::load(format, &[0x91; 500_000]).is_err());
    }
}

#[test]
fn a_crowd_whose_events_do_not_fit_in_memory_is_refused_and_plays_under_a_cap() {
    let arrive = |id| format!("join player={id}\nspawn player={id} x=0 y=0\n");
    let (crowd, sandbox) = (String::from_iter((0..3000).map(arrive)), Sandbox::new());
    sandbox.write("a.day", &crowd).write("b.day", format!("config server.max_shown=5\n{crowd}"));
    limited(&sandbox, CAPPED, "inspect a.day tick").exits(2).says("server.max_shown limits that");
    limited(&sandbox, CAPPED, "inspect b.day tick").exits(0);
}
