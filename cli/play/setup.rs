//! Makes the world that a script starts in, from its config, a save and a Misc file, and plays it
//! out where only the verdict is wanted.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use daystep_replay::save::{self, Save};
use daystep_replay::script::{Checks, Report, Script};
use daystep_replay::{Schedule, Tick};
use daystep_sim::{Command, World};
use serde_json::Value;

use super::LinkFlag;
use crate::{import, input, terminal};

/// The world for `script`, with its warnings printed. `load` wins over the script's `load` line,
/// and `misc` over its config.
pub fn start(script: &Script<World>, load: Option<&Path>, misc: Option<&Path>) -> Result<World> {
    let saved = load.or(script.save_path()).map(read_save).transpose()?;
    resume(script, saved.map(|save| save.world), misc)
}

/// As [`start`], with the save already read.
pub fn resume(script: &Script<World>, saved: Option<World>, misc: Option<&Path>) -> Result<World> {
    let overrides = misc.map_or(Ok(Value::Null), import::misc_config)?;
    let world = script.start(saved, &overrides).map_err(|error| match (misc, &error.place) {
        (Some(misc), None) => anyhow!("{}: {error}", misc.display()),
        _ => error.into(),
    })?;
    world.warnings().iter().for_each(terminal::warn);
    Ok(world)
}

pub fn read_save(path: &Path) -> Result<Save<World>> {
    save::from_reader(input::stream(path)?).with_context(|| input::name(path))
}

/// Plays to `end` in silence.
pub fn play_out(
    world: &mut World,
    schedule: &Schedule<Command>,
    checks: Checks,
    end: Tick,
    link: LinkFlag,
) -> Result<Report> {
    let mut clients = link.attach(world);
    let mut checker = clients.checker(world, checks)?;
    for before in world.current_tick()..end {
        let events = world.tick(schedule.at(before + 1)).events;
        clients.carry(world, &events);
        checker.observe(&events, |path| clients.view(world, path))?;
    }
    Ok(checker.finish())
}
