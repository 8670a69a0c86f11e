//! Writing a recording.

use std::any::type_name;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::annotations::Note;
use super::authors::Author;
use super::chunk;
use super::tail::{Tail, Timer};
use crate::file::header::Coverage;
use crate::file::{Error, Header, Origin, Output};
use crate::sync::lock;
use crate::{Simulation, Tick, save};

/// The most play that a killed game loses.
const FLUSH_EVERY_MS: u64 = 1000;

/// Records a run as it is played, in memory that does not grow with its length.
///
/// If the game is killed, at most a second of play is lost. Dropped without
/// [`finish`](Self::finish), as in a panic, it writes all that it holds. Either way the recording
/// opens as one that was cut short.
pub struct Recorder<S: Simulation, W: Write = Output> {
    tail: Arc<Mutex<Tail<W>>>,
    timer: Option<Timer>,
    partial: Option<PathBuf>,
    close: fn(&mut W) -> io::Result<()>,
    codec: S::Codec,
    keyframe_every: Option<NonZeroU64>,
    /// The game's time when the recorder last flushed of itself.
    flushed_at_ms: u64,
}

impl<S: Simulation> Recorder<S> {
    /// Starts a recording at `path`, from the state that `world` is in.
    ///
    /// A file that is already there stays until [`finish`](Self::finish); meanwhile the recording
    /// grows at [`partial`](Self::partial).
    pub fn create(path: impl AsRef<Path>, world: &S) -> Result<Self, Error> {
        let output = Output::growing(path).map_err(Error::Write)?;
        let partial = output.partial().map(PathBuf::from);
        let mut recorder = Self::new(output, world)?;
        // Only now, with its starting state whole, would the file open.
        lock(&recorder.tail).blocks()?.out.keep();
        (recorder.partial, recorder.close) = (partial, Output::commit);
        recorder.timer = Timer::start(Arc::clone(&recorder.tail));
        Ok(recorder)
    }

    /// Where the recording is until it is finished, if not at its own path.
    pub fn partial(&self) -> Option<&Path> {
        self.partial.as_deref()
    }
}

impl<S: Simulation, W: Write> Recorder<S, W> {
    /// Starts a recording on any stream, from the state that `world` is in.
    pub fn new(out: W, world: &S) -> Result<Self, Error> {
        Self::start(out, world, None)
    }

    /// As [`new`](Self::new), for a run that people play. It is marked as one that cannot be made
    /// again, so no command replaces it unasked.
    pub fn of_session(out: W, world: &S) -> Result<Self, Error> {
        Self::start(out, world, Some(Origin::Session))
    }

    pub(super) fn start(out: W, world: &S, origin: Option<Origin>) -> Result<Self, Error> {
        let tree = chunk::hashes_its_tree(world).then_some(Coverage::EveryTick);
        let (now, header) = (world.timeline(), Header::of_recording::<S>(origin, tree));
        let tail = Tail::start(out, &header, now.tick, world.hash(), &save::state_of(world)?)?;
        let recorder = Self {
            tail: Arc::new(Mutex::new(tail)),
            timer: None,
            partial: None,
            close: W::flush,
            codec: S::Codec::default(),
            keyframe_every: None,
            flushed_at_ms: now.time_ms,
        };
        Ok(recorder.flush_each_second(true))
    }

    /// Whether it [flushes](Self::flush) after each second of the game's time, as it does by default.
    /// One from [`create`](Recorder::create) also does so within a second when ticks stop.
    ///
    /// Turn it off for a run that can be played again: the file is smaller, and its bytes never
    /// depend on how fast it was played.
    #[must_use]
    pub fn flush_each_second(self, is_on: bool) -> Self {
        // No flush would let a `Vec` outlive its program.
        let is_memory = type_name::<W>().ends_with(type_name::<Vec<u8>>());
        lock(&self.tail).flushes_itself = is_on && !is_memory;
        self
    }

    /// Puts a keyframe at each multiple of `ticks`. With 0, the default, they are spaced by cost.
    #[must_use]
    pub fn keyframe_every(mut self, ticks: u64) -> Self {
        self.keyframe_every = NonZeroU64::new(ticks);
        self
    }

    /// Records the tick that `world` has just played, with its commands and its events.
    pub fn record(
        &mut self,
        world: &S,
        commands: &[S::Command],
        events: &[S::Event],
    ) -> Result<(), Error> {
        self.record_authored(world, commands, &[], events)
    }

    /// As [`record`](Self::record), with the author of each command, in the commands' order. Commands
    /// past the end of `authors` have none.
    pub fn record_authored(
        &mut self,
        world: &S,
        commands: &[S::Command],
        authors: &[Option<Author>],
        events: &[S::Event],
    ) -> Result<(), Error> {
        let (mut tail, now) = (lock(&self.tail), world.timeline());
        tail.tick = in_step(&mut tail, now.tick, 1)?;
        tail.chunk.push_commands::<S>(&mut self.codec, commands, authors);
        tail.chunk.push_outcome(world, events);
        tail.spacing.count_tick(commands.len(), events.len());
        let by_cost = self.keyframe_every.is_none();
        if tail.flushes_itself && now.time_ms.abs_diff(self.flushed_at_ms) >= FLUSH_EVERY_MS {
            self.flushed_at_ms = now.time_ms;
            tail.flush()?;
        } else if tail.chunk.is_full() || (by_cost && tail.spacing.wants_chunk()) {
            tail.write_chunk()?;
        }
        let due = match self.keyframe_every {
            Some(every) => now.tick % every == 0,
            None => tail.spacing.is_due(),
        };
        if due { tail.write_keyframe(world.hash(), &save::state_of(world)?) } else { Ok(()) }
    }

    /// Keeps a remark on the tick that was recorded last. It is written when that tick is.
    pub fn note(&mut self, text: &str) {
        let tail = &mut *lock(&self.tail);
        tail.annotations.notes.push(Note::new(tail.tick, text));
    }

    /// Says something of the whole recording, such as its `build`, `map` or `date`. It is written
    /// as a note is, and replaces an earlier value of `key`.
    pub fn label(&mut self, key: &str, value: &str) {
        lock(&self.tail).annotations.labels.insert(key.into(), value.into());
    }

    /// Adds entries to the [roster](super::Annotations::roster). They are written as a note is.
    pub fn note_roster(&mut self, entries: Vec<serde_json::Value>) {
        lock(&self.tail).annotations.roster.extend(entries);
    }

    /// Ends the chunk and hands it to the system, so that killing the program loses no tick so far.
    pub fn flush(&mut self) -> Result<(), Error> {
        lock(&self.tail).flush()
    }

    /// Writes the last state and the index, puts a file in its place, and gives the stream back.
    pub fn finish(self, world: &S) -> Result<W, Error> {
        let mut tail = lock(&self.tail);
        let tick = in_step(&mut tail, world.timeline().tick, 0)?;
        tail.write_chunk()?;
        if tail.keyframe_tick != tick {
            tail.write_keyframe(world.hash(), &save::state_of(world)?)?;
        }
        let mut out = tail.write_index()?;
        (self.close)(&mut out).map_err(Error::Write)?;
        Ok(out)
    }
}

impl<S: Simulation, W: Write> Drop for Recorder<S, W> {
    fn drop(&mut self) {
        self.timer.take().into_iter().for_each(Timer::stop);
        // There is nobody left to tell of a failure.
        let _ = self.flush();
    }
}

/// Refuses a world that is not just `ahead` ticks past the last that was recorded.
fn in_step(tail: &mut Tail<impl Write>, found: Tick, ahead: Tick) -> Result<Tick, Error> {
    tail.blocks()?;
    let due = tail.tick.saturating_add(ahead);
    if found == due { Ok(due) } else { Err(Error::OutOfStep { due, found }) }
}
