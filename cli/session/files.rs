//! The files of a session. Whatever can be wrong with them is found before the first tick, and a
//! recording on disk is never more than a second behind.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use daystep_replay::file::Output;
use daystep_replay::recording::Recorder;
use daystep_replay::save;
use daystep_replay::script::{Reader, Script};
use daystep_sim::{Command, Event, World};

use super::console::Console;
use super::{Options, wall_clock};
use crate::input::{self, Input};
use crate::invocation::Invocation;
use crate::output::{self, Content};

/// Half of the second that is promised, which leaves the other half for a busy machine.
const FLUSH_EVERY: Duration = Duration::from_millis(500);

/// Reads a script, if there is one. The reader keeps its `let` names for the console.
pub fn read_script(
    path: Option<&Path>,
    call: &Invocation,
) -> Result<(Script<World>, Reader<World>)> {
    let mut reader = Reader::default();
    let Some(path) = path else { return Ok((Script::default(), reader)) };
    reader.supply("unix_ms", wall_clock::unix_ms());
    let Input::Script(script) = input::open_with(path, &mut reader, call)? else {
        bail!("{} is not a script; to start from a save, use --load", input::name(path));
    };
    Ok((*script, reader))
}

pub struct Files {
    call: Invocation,
    save: Option<PathBuf>,
    /// The game's own bytes in the save that was loaded, which every later save keeps.
    attachment: Vec<u8>,
    record: Option<PathBuf>,
    keyframe_every: u64,
    recorder: Option<Recorder<World>>,
    /// When the ticks that only the recorder holds must be on disk.
    flush_at: Option<Duration>,
}

impl Files {
    pub fn new(options: &Options, attachment: Vec<u8>, call: &Invocation) -> Result<Self> {
        let (save, record) = (options.save.clone(), options.record.clone());
        save.iter().try_for_each(|path| output::guard::<World>(path, Content::Save, call))?;
        record
            .iter()
            .try_for_each(|path| output::guard::<World>(path, Content::Recording, call))?;
        // Opening a pipe would wait for its reader, and then use that reader up.
        for path in save.iter().filter(|path| path.is_file() || path.is_dir() || !path.exists()) {
            Output::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let keyframe_every = options.keyframe_every.map_or(0, Into::into);
        let (recorder, flush_at) = Default::default();
        Ok(Self {
            call: call.clone(),
            save,
            attachment,
            record,
            keyframe_every,
            recorder,
            flush_at,
        })
    }

    pub fn start_recording(&mut self, world: &World, console: &mut Console) -> Result<()> {
        let Some(path) = &self.record else { return Ok(()) };
        let recorder = Recorder::create(path, world).with_context(|| self.recording_name())?;
        if let Some(partial) = recorder.partial() {
            let (path, partial) = (path.display(), partial.display());
            console.note(format_args!("recording to {partial}, which replaces {path} at the end"));
            recorder.partial().inspect(|partial| self.call.reads(partial));
        }
        self.recorder = Some(recorder.keyframe_every(self.keyframe_every));
        self.flush_at = Some(Duration::ZERO);
        self.flush_if_due(Duration::ZERO)
    }

    pub fn record(
        &mut self,
        now: Duration,
        world: &World,
        commands: &[Command],
        events: &[Event],
    ) -> Result<()> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        self.flush_at.get_or_insert(now + FLUSH_EVERY);
        recorder.record(world, commands, events).with_context(|| self.recording_name())
    }

    pub fn flush_if_due(&mut self, now: Duration) -> Result<()> {
        match (self.flush_at.take_if(|due| *due <= now), &mut self.recorder) {
            (Some(_), Some(recorder)) => recorder.flush().with_context(|| self.recording_name()),
            _ => Ok(()),
        }
    }

    /// Saves to `path`, or else to the file of `--save`, and gives which.
    pub fn save(&self, path: Option<PathBuf>, world: &World) -> Result<PathBuf> {
        let path = path.or_else(|| self.save.clone()).context("save: name a file to write")?;
        output::guard::<World>(&path, Content::Save, &self.call)?;
        save::write(&path, world, &self.attachment).with_context(|| path.display().to_string())?;
        Ok(path)
    }

    /// Closes the recording and writes the last save. Neither is lost to a fault of the other.
    pub fn finish(&mut self, world: &World) -> Result<()> {
        let recorded = self.recorder.take().map(|recorder| recorder.finish(world)).transpose();
        let saved = self.save.is_some().then(|| self.save(None, world)).transpose();
        recorded.with_context(|| self.recording_name()).and(saved).map(drop)
    }

    fn recording_name(&self) -> String {
        self.record.as_deref().unwrap_or(Path::new("")).display().to_string()
    }
}
