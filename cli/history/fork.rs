//! `daystep fork`: a recording's past, hash for hash, with a script's future.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use daystep_replay::file::{self, Output};
use daystep_replay::recording::{self, Divergence, Recorder, Recording};
use daystep_replay::script::{Script, When};
use daystep_replay::{Simulation, Tick, playback};
use daystep_sim::World;
use serde_json::Value;

use super::run::Run;
use crate::input::{self, Input};
use crate::play::{LinkFlag, Player};
use crate::words::counted;
use crate::{Outcome, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The recording whose past is kept
    #[arg(value_name = "REC")]
    file: PathBuf,

    /// The last tick to keep
    #[arg(long, value_name = "T")]
    at: When,

    /// The new future. Its times count from tick 0, and its lines up to --at are skipped
    script: Option<PathBuf>,

    /// Where to write the new recording
    #[arg(short, long, value_name = "REC")]
    output: PathBuf,

    /// Play on to this tick [default: the latest that a line names]
    #[arg(long, value_name = "T")]
    until: Option<When>,

    /// Put a keyframe at every Nth tick [default: spaced by cost]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    keyframe_every: Option<u64>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<Outcome> {
        let past = input::recording(&self.file)?;
        let script = self.open_script()?;
        input::protect(
            script.files().chain([&*self.file]).chain(self.script.as_deref()),
            [&self.output],
        )?;
        let mut run =
            Run::new(&self.file, Input::Recording(past.clone()).into_playback(&self.file)?);
        let at = run.tick_or_end(Some(self.at))?;
        let until = self.until.map(|until| until.resolve(run.world().timeline()));
        ensure!(until.is_none_or(|until| until >= at), "--until comes before --at, tick {at}");

        let every = self.keyframe_every.unwrap_or(0);
        let Some((world, recorder)) = copy_past(&past, &self.file, at, &self.output, every)? else {
            return Ok(Outcome::Failed);
        };
        let hash = world.hash();
        let world = script.start(Some(world), &Value::Null)?;
        ensure!(
            world.hash() == hash,
            "the script changes the config, which is fixed for a whole recording"
        );
        let plan = script.plan(world.timeline());
        if plan.skipped > 0 {
            let (lines, next) = (counted(plan.skipped, "line"), at.saturating_add(1));
            terminal::note(format_args!(
                "skipped {lines} up to tick {at}; the new future starts at @{next}"
            ));
        }
        let mut player = Player::new(world, plan.checks, LinkFlag::default(), json)?;
        player.record_with(input::name(&self.output), recorder);
        player.play(&plan.schedule, until.unwrap_or(plan.last_tick))
    }

    fn open_script(&self) -> Result<Script<World>> {
        let Some(path) = &self.script else { return Ok(Script::default()) };
        match input::open(path)? {
            Input::Script(script) => Ok(*script),
            _ => bail!("{} is not a script", input::name(path)),
        }
    }
}

/// Starts `output` with the past up to `tick`. If that past diverges, says so and gives `None`.
pub fn copy_past(
    past: &Recording,
    path: &Path,
    tick: Tick,
    output: &Path,
    keyframe_every: u64,
) -> Result<Option<(World, Recorder<World>)>> {
    let out = Output::create(output).map_err(file::Error::Write).context(input::name(output))?;
    match recording::fork(past, tick, out, keyframe_every) {
        Ok(forked) => Ok(Some(forked)),
        Err(playback::Error::Diverged(divergence)) => {
            refuse(path, &divergence);
            Ok(None)
        }
        Err(error @ playback::Error::File(file::Error::Write(_))) => {
            Err(error).context(input::name(output))
        }
        Err(error) => Err(error).context(input::name(path)),
    }
}

pub fn refuse(path: &Path, divergence: &Divergence) {
    let name = input::name(path);
    terminal::error(format_args!("nothing was written, since {name} {divergence}"));
}
