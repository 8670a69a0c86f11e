//! Makes the world that a script starts in, from its config, a save and a Misc file.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use daystep_replay::save::{self, Save};
use daystep_replay::script::Script;
use daystep_sim::World;
use serde_json::Value;

use crate::{import, input, terminal};

/// The world for `script`, with its warnings printed. `load` wins over the script's `load` line,
/// and `misc` over its config.
pub fn start(script: &Script<World>, load: Option<&Path>, misc: Option<&Path>) -> Result<World> {
    let saved = load.or(script.load()).map(read_save).transpose()?;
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
