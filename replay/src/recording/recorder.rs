//! Writing a recording. What has been written is always whole blocks in order, with at most the
//! start of one more, so it opens however the writing ends.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::Path;

use super::annotations::{Annotations, Note};
use super::authors::Author;
use super::chunk::Builder;
use super::index::{Entry, Index};
use super::spacing::Spacing;
use crate::file::block::{self, Tag};
use crate::file::section::{self, Packing};
use crate::file::{Error, Header, Kind, Output};
use crate::{Simulation, Tick};

/// Records a run as it is played, in memory that does not grow with its length.
///
/// Dropped without [`finish`](Self::finish), as in a panic, it writes the ticks that it holds, and
/// the recording opens as one that was cut short.
pub struct Recorder<S: Simulation, W: Write = Output> {
    /// `None` once a write has failed: nothing may follow half a block.
    blocks: Option<block::Writer<W>>,
    close: fn(&mut W) -> io::Result<()>,
    chunk: Builder<S>,
    /// Those that are not written yet. They follow the chunk that holds their tick.
    annotations: Annotations,
    index: Index,
    spacing: Spacing,
    keyframe_every: Option<NonZeroU64>,
    tick: Tick,
    keyframe_tick: Tick,
}

impl<S: Simulation> Recorder<S> {
    /// Starts a recording at `path`, from the state that `world` is in.
    ///
    /// A file that is already there stays until [`finish`](Self::finish); meanwhile the recording
    /// grows at [`partial`](Self::partial).
    pub fn create(path: impl AsRef<Path>, world: &S) -> Result<Self, Error> {
        let mut recorder = Self::new(Output::growing(path).map_err(Error::Write)?, world)?;
        // Only now, with its starting state whole, would the file open.
        recorder.blocks()?.out.keep();
        recorder.close = Output::commit;
        Ok(recorder)
    }

    /// Where the recording is until it is finished, if not at its own path.
    pub fn partial(&self) -> Option<&Path> {
        self.blocks.as_ref()?.out.partial()
    }
}

impl<S: Simulation, W: Write> Recorder<S, W> {
    /// Starts a recording on any stream, from the state that `world` is in.
    pub fn new(out: W, world: &S) -> Result<Self, Error> {
        let tick = world.timeline().tick;
        let blocks =
            block::Writer::start(out, Kind::Recording, &Header::of_recording::<S>(), tick)?;
        let mut recorder = Self {
            blocks: Some(blocks),
            close: W::flush,
            chunk: Builder::new(),
            annotations: Annotations::default(),
            index: Index::default(),
            spacing: Spacing::default(),
            keyframe_every: None,
            tick,
            keyframe_tick: tick,
        };
        recorder.write_keyframe(world)?;
        recorder.flush()?;
        Ok(recorder)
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
        self.tick = self.in_step(world, self.tick.saturating_add(1))?;
        self.chunk.push(world, commands, authors, events);
        self.spacing.count_tick(commands.len(), events.len());
        let by_cost = self.keyframe_every.is_none();
        if self.chunk.is_full() || (by_cost && self.spacing.wants_chunk()) {
            self.write_chunk()?;
        }
        let due = match self.keyframe_every {
            Some(every) => self.tick % every == 0,
            None => self.spacing.is_due(),
        };
        if due { self.write_keyframe(world) } else { Ok(()) }
    }

    /// Keeps a remark on the tick that was recorded last. It is written when that tick is.
    pub fn note(&mut self, text: &str) {
        self.annotations.notes.push(Note::new(self.tick, text));
    }

    /// Says something of the whole recording, such as its `build`, `map` or `date`. It is written
    /// as a note is, and replaces an earlier value of `key`.
    pub fn label(&mut self, key: &str, value: &str) {
        self.annotations.labels.insert(key.into(), value.into());
    }

    /// Ends the chunk and hands it to the system, so that killing the program loses no tick so far.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.write_chunk()?;
        self.blocks()?.out.flush().map_err(Error::Write)
    }

    /// Writes the last state and the index, puts a file in its place, and gives the stream back.
    pub fn finish(mut self, world: &S) -> Result<W, Error> {
        self.in_step(world, self.tick)?;
        self.write_chunk()?;
        if self.keyframe_tick != self.tick {
            self.write_keyframe(world)?;
        }
        let mut blocks = self.blocks.take().ok_or_else(failed_before)?;
        blocks.block(Tag::Index, self.tick, &self.index.to_bytes(blocks.offset))?;
        (self.close)(&mut blocks.out).map_err(Error::Write)?;
        Ok(blocks.out)
    }

    fn in_step(&mut self, world: &S, due: Tick) -> Result<Tick, Error> {
        self.blocks()?;
        let found = world.timeline().tick;
        if found == due { Ok(due) } else { Err(Error::OutOfStep { due, found }) }
    }

    fn write_chunk(&mut self) -> Result<(), Error> {
        if !self.chunk.is_empty() {
            let body = self.chunk.take();
            let bytes = self.write(Tag::Chunk, body)?;
            self.spacing.count_chunk(bytes);
        }
        if !self.annotations.is_empty() {
            let body = std::mem::take(&mut self.annotations).to_bytes();
            self.write(Tag::Notes, Ok(body))?;
        }
        Ok(())
    }

    fn write_keyframe(&mut self, world: &S) -> Result<(), Error> {
        self.write_chunk()?;
        let (state, offset) = (world.save(), self.blocks()?.offset);
        let bytes =
            self.write(Tag::State, section::pack(&world.hash(), &[(&state, Packing::Fast)]))?;
        self.index.push(Entry { tick: self.tick, offset });
        self.spacing.count_keyframe(state.len(), bytes);
        self.keyframe_tick = self.tick;
        Ok(())
    }

    /// Writes a block and gives its size. A body that could not be packed ends the recording too.
    fn write(&mut self, tag: Tag, body: Result<Vec<u8>, Error>) -> Result<usize, Error> {
        let mut blocks = self.blocks.take().ok_or_else(failed_before)?;
        let body = body?;
        blocks.block(tag, self.tick, &body)?;
        self.blocks = Some(blocks);
        Ok(body.len())
    }

    fn blocks(&mut self) -> Result<&mut block::Writer<W>, Error> {
        self.blocks.as_mut().ok_or_else(failed_before)
    }
}

impl<S: Simulation, W: Write> Drop for Recorder<S, W> {
    fn drop(&mut self) {
        if self.blocks.is_some() {
            // There is nobody left to tell of a failure.
            let _ = self.flush();
        }
    }
}

fn failed_before() -> Error {
    Error::Write(io::Error::other("an earlier write failed"))
}
