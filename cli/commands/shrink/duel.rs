//! Plays commands on two binaries. The other one records each trial, from a starting state in its own
//! format, and this one verifies it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use daystep_replay::recording::{self, Divergence, Options, Recording};
use daystep_replay::{Schedule, Tick};
use daystep_sim::{Command, World};
use serde_json::Value;
use tempfile::TempDir;

use crate::hunt::transcript::{self, Transcript};
use crate::input;
use crate::other_build::OtherBuild;
use crate::other_build::comparison::Comparison;

pub struct Duel<'a> {
    other: &'a OtherBuild,
    folder: TempDir,
    /// A recording that begins with the starting state, and that the other binary can read.
    origin: PathBuf,
    first_tick: Tick,
}

impl<'a> Duel<'a> {
    /// Trials start as the recording at `path` does.
    pub fn from_recording(
        other: &'a OtherBuild,
        path: &Path,
        recording: &Recording,
    ) -> Result<Self> {
        let duel = Self::new(other, recording.first_tick())?;
        if input::is_plain_file(path) {
            return Ok(Self { origin: path.into(), ..duel });
        }
        io::copy(&mut recording.bytes(), &mut File::create(&duel.origin)?)?;
        Ok(duel)
    }

    pub fn from_world(other: &'a OtherBuild, start: &World) -> Result<Self> {
        let duel = Self::new(other, start.current_tick())?;
        let opening = duel.origin.with_extension("day");
        let save = transcript::keep_start(start, &opening)?;
        Transcript::new(File::create(&opening)?, false).start(start, save.as_deref())?;
        other.record(&opening, &duel.origin)?;
        Ok(duel)
    }

    fn new(other: &'a OtherBuild, first_tick: Tick) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        Ok(Self { other, origin: folder.path().join("origin.dayrec"), folder, first_tick })
    }

    /// Plays a trial, and gives the first tick that the two play differently.
    pub fn play(&self, commands: &Schedule<Command>, end: Tick) -> Result<Option<Divergence>> {
        let mut text = Transcript::new(Vec::new(), true);
        commands.iter().try_for_each(|(tick, command)| text.command(tick, command))?;
        let script = self.trial().with_extension("jsonl");
        fs::write(&script, text.into_inner()).with_context(|| input::name(&script))?;
        self.other.fork(&self.origin, self.first_tick..=end, &script, &self.trial())?;
        let report = recording::verify::<World>(File::open(self.trial())?, &Options::default());
        Ok(report.with_context(|| format!("what {} recorded", self.other))?.divergence)
    }

    /// One tick of the last trial, on both.
    pub fn compare(&self, tick: Tick) -> Result<Comparison> {
        Comparison::at::<World>(tick, self.other, &self.trial(), Recording::open(self.trial())?)
    }

    /// The other binary's flat events in one tick of the last trial.
    pub fn their_events(&self, tick: Tick) -> Result<Vec<Value>> {
        Ok(self.other.events(&self.trial(), tick)?.value)
    }

    fn trial(&self) -> PathBuf {
        self.folder.path().join("trial.dayrec")
    }
}
