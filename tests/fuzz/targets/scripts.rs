//! Any bytes as a script, and as console lines. What parses is written back, played and checked.

#![no_main]

use daystep_fuzz::promises;
use daystep_replay::script::{Condition, Reader, Runner, ScriptError};
use daystep_replay::{Simulation, Timeline, text};
use daystep_sim::{Config, World};
use libfuzzer_sys::fuzz_target;

const TICKS: u64 = 4;

fuzz_target!(|bytes: &[u8]| {
    let text = text::decode(bytes);
    if let Err(error) = play(&text) {
        assert!(!error.to_string().is_empty());
    }
    let mut console = Reader::<World>::default();
    for line in text.lines().rev().take(3) {
        let _ = console.line(line, Timeline::steady(7, 100)).map_err(|error| error.to_string());
        let _ = Condition::parse::<World>(line).map(|condition| condition.to_string());
    }
});

fn play(text: &str) -> Result<(), ScriptError> {
    let script = promises::parse(text)?;
    let mut world = script.start(None, &serde_json::Value::Null)?;
    if *world.config() != Config::default() {
        promises::config_spells_back(world.config());
    }
    let plan = script.plan(world.timeline());
    plan.schedule.iter().for_each(|(_, command)| promises::spells_back(command));
    let mut runner = Runner::checking(plan.checks, &world, None)?;
    for before in world.timeline().tick..plan.last_tick.min(TICKS) {
        runner.step_with(&mut world, plan.schedule.at(before + 1))?;
    }
    let report = runner.finish();
    assert_eq!(report.is_pass(), report.problems().is_empty());
    Ok(())
}
