//! Plays scripts that are written inside a test.

use daystep_replay::Simulation;
use daystep_replay::script::{Checker, Script};
use daystep_sim::World;
use serde_json::Value;

/// Plays a script from the start, and asserts its expectations.
#[track_caller]
pub fn check(script: &str) -> World {
    resume(None, script)
}

/// As `check`, but as if `saved` had been loaded.
#[track_caller]
pub fn resume(saved: Option<World>, script: &str) -> World {
    let script = Script::<World>::parse("test.day".as_ref(), script, |_| unreachable!())
        .unwrap_or_else(|e| panic!("{e}"));
    let mut world =
        script.start(saved.as_ref().map(reload), &Value::Null).unwrap_or_else(|e| panic!("{e}"));
    let plan = script.plan(world.timeline());
    let mut checker = Checker::new(plan.checks, |path| Simulation::view(&world, path))
        .unwrap_or_else(|e| panic!("{e}"));
    while world.current_tick() < plan.last_tick {
        let events = world.tick(plan.schedule.at(world.current_tick() + 1)).events;
        checker.observe(&events, |path| Simulation::view(&world, path)).unwrap();
    }
    let failures: Vec<_> = checker.finish().failures.iter().map(ToString::to_string).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    world
}

pub fn reload(world: &World) -> World {
    World::load(World::FORMAT, &world.save()).unwrap()
}
