//! Reads and plays scripts that exist only in memory.

use std::io::ErrorKind;
use std::path::Path;

use daystep_replay::script::{Report, Runner, Script, ScriptError};
use daystep_replay::{Tick, Timeline, flat};
use daystep_sim::World;
use serde_json::Value;

/// Reads the first of `files`, which may include the others.
pub fn parse_files(files: &[(&str, &str)]) -> Result<Script<World>, ScriptError> {
    Script::parse(Path::new(files[0].0), files[0].1, |path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.as_bytes().to_vec()).ok_or(ErrorKind::NotFound.into())
    })
}

pub fn parse(text: &str) -> Result<Script<World>, ScriptError> {
    parse_files(&[("a.day", text)])
}

pub fn schedule(script: Script<World>) -> Vec<(Tick, Value)> {
    let plan = script.plan(Timeline::steady(0, 100));
    plan.schedule.iter().map(|(tick, command)| (tick, flat::command(command))).collect()
}

#[track_caller]
pub fn commands(text: &str) -> Vec<Value> {
    let script = parse(text).unwrap_or_else(|error| panic!("{error}"));
    schedule(script).into_iter().map(|(_, command)| command).collect()
}

pub fn play_from(
    saved: Option<World>,
    text: &str,
    end: Option<Tick>,
) -> Result<(World, Report), ScriptError> {
    let script = parse(text)?;
    let mut world = script.start(saved, &Value::Null)?;
    let mut runner = Runner::new(script, &world, None)?;
    runner.play(&mut world, end.unwrap_or(runner.last_tick()))?;
    Ok((world, runner.finish()))
}

#[track_caller]
pub fn play(text: &str) -> Report {
    play_from(None, text, None).unwrap_or_else(|error| panic!("{error}")).1
}

#[track_caller]
pub fn refusal(text: &str) -> ScriptError {
    play_from(None, text, Some(0)).map(drop).expect_err(text)
}

/// Whether one expectation holds after `scene`. It must be checked, and nothing else may fail.
#[track_caller]
pub fn holds(scene: &str, line: &str) -> bool {
    let report = play(&format!("{scene}\n{line}"));
    assert_eq!(report.passed + report.failures.len(), 1, "{line}");
    report.failures.is_empty()
}
