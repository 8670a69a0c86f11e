//! Opening a FILE by its content, and keeping outputs off inputs. Every error names its file.

use std::fs::File;
use std::io::{self, Read};
use std::iter::successors;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use daystep_replay::file::{self, Kind};
use daystep_replay::playback::Playback;
use daystep_replay::recording::Recording;
use daystep_replay::save::{self, Save};
use daystep_replay::script::{self, Script};
use daystep_replay::{Schedule, Simulation, text};
use daystep_sim::World;
use same_file::Handle;

use crate::{play, terminal};

/// What a FILE turned out to be.
pub enum Input {
    Script(Box<Script<World>>),
    Recording(Recording),
    Save(Box<Save<World>>),
}

impl Input {
    /// The run that it stands for, at its start. The caller reports any `divergence`.
    pub fn into_playback(self, path: &Path) -> Result<Playback<World>> {
        Ok(match self {
            Self::Recording(recording) => {
                Playback::tolerant(recording).with_context(|| name(path))?
            }
            Self::Save(save) => Playback::scripted(save.world, Schedule::default(), 0),
            Self::Script(script) => {
                let world = play::start(&script, None, None)?;
                let plan = script.plan(world.timeline());
                Playback::scripted(world, plan.schedule, plan.last_tick)
            }
        })
    }
}

/// Opens any FILE, and warns of a recording that is cut short.
pub fn open(path: &Path) -> Result<Input> {
    let (kind, bytes) = sniff(path)?;
    match kind {
        Some(Kind::Recording) => seekable(path, bytes).map(Input::Recording),
        Some(_) => Ok(Input::Save(save::from_reader(bytes).with_context(|| name(path))?.into())),
        None if is_plain_file(path) => Ok(Input::Script(Script::open(path)?.into())),
        None => {
            let typed =
                script::read_bytes(bytes).map_err(file::Error::Read).with_context(|| name(path))?;
            Ok(Input::Script(Script::parse(path, text::decode(&typed), script::read_file)?.into()))
        }
    }
}

/// Opens a FILE that must be a recording, and warns if it is cut short.
pub fn recording(path: &Path) -> Result<Recording> {
    match sniff(path)? {
        (Some(Kind::Recording), bytes) => seekable(path, bytes),
        (found, _) => {
            Err(file::Error::OtherKind { wanted: Kind::Recording, found }).context(name(path))
        }
    }
}

/// The bytes of a FILE, as they arrive.
pub fn stream(path: &Path) -> Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(file::Error::Read).with_context(|| name(path))?))
}

/// What messages call a FILE.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}

/// Whether a FILE can be opened again, as a pipe cannot.
pub fn is_plain_file(path: &Path) -> bool {
    !is_stdin(path) && path.is_file()
}

/// Says that a recording's recorder never finished.
pub fn warn_of_cut(path: &Path, last_tick: u64) {
    let name = name(path);
    terminal::warn(format_args!("{name} is cut short; it is whole up to tick {last_tick}"));
}

/// The kind of a FILE, and all of its bytes.
fn sniff(path: &Path) -> Result<(Option<Kind>, impl Read + use<>)> {
    let (mut bytes, mut magic) = (stream(path)?, Vec::new());
    let read = bytes.by_ref().take(Kind::MAGIC_BYTES as u64).read_to_end(&mut magic);
    read.map_err(file::Error::Read).with_context(|| name(path))?;
    Ok((Kind::of(&magic), io::Cursor::new(magic).chain(bytes)))
}

/// What comes through a pipe goes to a temporary file, so that memory does not grow with it.
fn seekable(path: &Path, mut bytes: impl Read) -> Result<Recording> {
    let recording = if is_plain_file(path) {
        Recording::open(path)
    } else {
        let copy =
            tempfile::tempfile().and_then(|mut copy| io::copy(&mut bytes, &mut copy).map(|_| copy));
        Recording::new(
            copy.with_context(|| format!("cannot copy {} to a temporary file", name(path)))?,
        )
    };
    let recording = recording.with_context(|| name(path))?;
    if recording.is_cut() {
        warn_of_cut(path, recording.last_tick());
    }
    Ok(recording)
}

/// Refuses an output that is one of the inputs under any name, or is another of the outputs.
///
/// Only ordinary files can be lost this way, so `/dev/null` may be named twice.
pub fn protect(
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let inputs: Vec<_> = inputs.into_iter().collect();
    let outputs: Vec<_> = outputs.into_iter().collect();
    for (index, output) in outputs.iter().map(AsRef::as_ref).enumerate() {
        let name = output.display();
        if is_stdin(output) {
            bail!("`-` is standard input; name a file to write, or /dev/stdout");
        }
        if inputs.iter().any(|input| is_same_file(input.as_ref(), output)) {
            bail!("{name} is also an input, and writing would replace it; choose another name");
        }
        if outputs[..index].iter().any(|other| is_same_file(other.as_ref(), output)) {
            bail!("{name} is named for two outputs; give each its own name");
        }
    }
    Ok(())
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn is_same_file(other: &Path, output: &Path) -> bool {
    // Opening a pipe to compare it would wait for its other end.
    match (output.is_file(), is_stdin(other)) {
        (true, true) => {
            Handle::stdin().is_ok_and(|stdin| Handle::from_path(output).ok() == Some(stdin))
        }
        (true, false) => other.is_file() && same_file::is_same_file(other, output).unwrap_or(false),
        (false, _) => !output.exists() && place(output).is_some_and(|at| place(other) == Some(at)),
    }
}

/// Where a file that does not exist yet would be made, which a link may say.
fn place(path: &Path) -> Option<PathBuf> {
    // A longer chain is a loop, which the system refuses in its turn.
    const MAX_LINKS: usize = 64;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let path = successors(std::path::absolute(path).ok(), follow).take(MAX_LINKS).last()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
