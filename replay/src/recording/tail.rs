//! The growing end of a recording: what is not written yet, and the stream that it goes to. What has
//! been written is always whole blocks in order, with at most the start of one more, so it opens
//! however the writing ends.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::annotations::Annotations;
use super::chunk::Builder;
use super::index::{Entry, Index};
use super::spacing::Spacing;
use crate::file::block::{self, Tag};
use crate::file::section::{self, Packing};
use crate::file::{Error, Header, Kind};
use crate::sync::lock;
use crate::{Hash, Tick};

/// Nothing waits through two of these, which leaves the rest of a second for a busy machine.
const ROUND: Duration = Duration::from_millis(400);

pub(super) struct Tail<W> {
    /// After a failed write this is its cause: nothing may follow half a block.
    blocks: Result<block::Writer<W>, Option<Error>>,
    pub chunk: Builder,
    /// They follow the chunk that holds their tick.
    pub annotations: Annotations,
    pub spacing: Spacing,
    pub tick: Tick,
    pub keyframe_tick: Tick,
    index: Index,
    pub flushes_itself: bool,
    /// Whether there has been a flush since the [`Timer`] last looked.
    was_flushed: bool,
}

impl<W: Write> Tail<W> {
    /// Writes the header, and the state `start` of `tick`.
    pub fn start(
        out: W,
        header: &Header,
        tick: Tick,
        hash: Hash,
        start: &[u8],
    ) -> Result<Self, Error> {
        let mut tail = Self {
            blocks: Ok(block::Writer::start(out, Kind::Recording, header, tick)?),
            chunk: Builder::new(header, tick, hash, start),
            annotations: Annotations::default(),
            spacing: Spacing::default(),
            tick,
            keyframe_tick: tick,
            index: Index::default(),
            flushes_itself: true,
            was_flushed: false,
        };
        tail.write_keyframe(hash, start)?;
        tail.flush()?;
        Ok(tail)
    }

    pub fn write_keyframe(&mut self, hash: Hash, state: &[u8]) -> Result<(), Error> {
        self.write_chunk()?;
        let offset = self.blocks()?.offset;
        let bytes = self.write(Tag::State, section::pack(&hash, &[(state, Packing::Fast)]))?;
        self.index.push(Entry { tick: self.tick, offset });
        self.spacing.count_keyframe(state.len(), bytes);
        self.keyframe_tick = self.tick;
        Ok(())
    }

    /// Ends the recording, and gives the stream back.
    pub fn write_index(&mut self) -> Result<W, Error> {
        let mut blocks = self.take_blocks()?;
        blocks.block(Tag::Index, self.tick, &self.index.to_bytes(blocks.offset))?;
        Ok(blocks.out)
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.was_flushed = true;
        self.write_chunk()?;
        self.blocks()?.out.flush().map_err(Error::Write)
    }

    pub fn write_chunk(&mut self) -> Result<(), Error> {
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

    /// Writes a block and gives its size. A body that could not be packed ends the recording too.
    fn write(&mut self, tag: Tag, body: Result<Vec<u8>, Error>) -> Result<usize, Error> {
        let mut blocks = self.take_blocks()?;
        let body = body?;
        blocks.block(tag, self.tick, &body)?;
        self.blocks = Ok(blocks);
        Ok(body.len())
    }

    pub fn blocks(&mut self) -> Result<&mut block::Writer<W>, Error> {
        self.blocks.as_mut().map_err(|cause| failed_before(cause.take()))
    }

    pub fn take_blocks(&mut self) -> Result<block::Writer<W>, Error> {
        std::mem::replace(&mut self.blocks, Err(None)).map_err(failed_before)
    }
}

fn failed_before(cause: Option<Error>) -> Error {
    cause.unwrap_or_else(|| Error::Write(io::Error::other("an earlier write failed")))
}

/// A thread that flushes what is left waiting when ticks are slow, or stop.
pub(super) struct Timer {
    stop: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Timer {
    /// Gives `None` on a system with no threads.
    pub fn start<W: Write + Send + 'static>(tail: Arc<Mutex<Tail<W>>>) -> Option<Self> {
        let (stop, stopped) = mpsc::channel();
        let watch = move || {
            while stopped.recv_timeout(ROUND) == Err(mpsc::RecvTimeoutError::Timeout) {
                let mut tail = lock(&tail);
                let is_due = !std::mem::take(&mut tail.was_flushed) && tail.flushes_itself;
                if is_due && let Err(cause) = tail.flush() {
                    tail.blocks = Err(Some(cause));
                }
            }
        };
        let thread = thread::Builder::new().name("recorder".into()).spawn(watch).ok()?;
        Some(Self { stop, thread })
    }

    pub fn stop(self) {
        drop(self.stop);
        let _ = self.thread.join();
    }
}
