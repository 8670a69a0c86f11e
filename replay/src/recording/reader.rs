//! A recording opened for reading at any place. It is read as it stood when it was opened, even if
//! a recorder is still adding to it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::annotations::Annotations;
use super::index::{Entry, Index};
use super::stream::Stream;
use crate::file::block::{self, Block, Frame, Tag};
use crate::file::{Error, Header};
use crate::{Hash, Tick};

/// An open recording, of any game. Clones are cheap, and may be read from several threads at once.
///
/// Opening reads only the two ends of the file. Play it with
/// [`Playback`](crate::playback::Playback).
#[derive(Clone)]
pub struct Recording {
    bytes: Cursor,
    header: Arc<Header>,
    outline: Arc<Outline>,
}

struct Outline {
    /// Never empty: the first is the starting state.
    keyframes: Vec<Entry>,
    last_tick: Tick,
    is_cut: bool,
}

impl Recording {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(File::open(path).map_err(Error::Read)?)
    }

    /// Opens a recording that is in memory.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self, Error> {
        Self::new(io::Cursor::new(bytes))
    }

    /// Opens a recording that fills `source`.
    pub fn new(mut source: impl Read + Seek + Send + 'static) -> Result<Self, Error> {
        let length = source.seek(SeekFrom::End(0)).map_err(Error::Read)?;
        let bytes = Cursor { source: Arc::new(Mutex::new(source)), position: 0, length };
        let (stream, header, start) = Stream::start(bytes.clone())?;
        let outline = match Outline::from_index(&bytes, start.frame) {
            Some(outline) => outline,
            None => Outline::from_frames(stream)?,
        };
        Ok(Self { bytes, header: Arc::new(header), outline: Arc::new(outline) })
    }

    /// Who wrote it, and in which format.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The tick of its starting state.
    pub fn first_tick(&self) -> Tick {
        self.start_entry().tick
    }

    /// The last tick that it holds.
    pub fn last_tick(&self) -> Tick {
        self.outline.last_tick
    }

    /// The recorded hash of its last tick.
    pub fn last_hash(&self) -> Result<Hash, Error> {
        let (mut stream, mut last) = self.stream_from(self.keyframe_before(self.last_tick())?)?;
        while let Some(block) = stream.next_block()? {
            last = block;
        }
        last.hash()
    }

    /// Whether its recorder never finished, so that it ends with the last chunk that is whole.
    pub fn is_cut(&self) -> bool {
        self.outline.is_cut
    }

    /// The ticks of its keyframes, in order: all of them, or some thousands evenly chosen.
    pub fn keyframes(&self) -> impl Iterator<Item = Tick> {
        self.outline.keyframes.iter().map(|entry| entry.tick)
    }

    /// Its notes and labels. Nothing is played, and only they are read.
    pub fn annotations(&self) -> Result<Annotations, Error> {
        let mut annotations = Annotations::default();
        let mut blocks = self.bytes.blocks_at(self.start_entry().offset);
        while let Some(frame) = blocks.frame()? {
            if frame.tag != Tag::Notes {
                blocks.input.step_over(frame);
            } else if let Some(block) = blocks.body(frame)? {
                annotations.read(&block)?;
            }
        }
        Ok(annotations)
    }

    /// Its bytes from the start, as a stream of their own.
    pub fn bytes(&self) -> impl Read + Send + use<> {
        self.bytes.clone()
    }

    pub(crate) fn start_entry(&self) -> Entry {
        self.outline.keyframes[0]
    }

    /// The last keyframe at or before `tick`, or else the starting state.
    pub(crate) fn keyframe_before(&self, tick: Tick) -> Result<Entry, Error> {
        let listed = &self.outline.keyframes;
        let mut found = listed[listed.partition_point(|entry| entry.tick <= tick).max(1) - 1];
        let mut blocks = self.bytes.blocks_at(found.offset);
        while let Some(frame) = blocks.frame()? {
            if frame.tick > tick || !blocks.input.step_over(frame) {
                break;
            }
            if frame.tag == Tag::State {
                found = frame.into();
            }
        }
        Ok(found)
    }

    /// A keyframe, and the blocks that follow it.
    pub(crate) fn stream_from(&self, entry: Entry) -> Result<(Stream<Cursor>, Block), Error> {
        let (stream, keyframe) = Stream::from_keyframe(self.bytes.blocks_at(entry.offset))?;
        if keyframe.frame.tick != entry.tick {
            return Err(keyframe.frame.damaged("a keyframe is not the one that the index names"));
        }
        Ok((stream, keyframe))
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recording")
            .field("header", &self.header)
            .field("ticks", &(self.first_tick()..=self.last_tick()))
            .finish_non_exhaustive()
    }
}

impl Outline {
    /// Reads the index at the end. If anything is amiss, the walk over the frames will say what.
    fn from_index(bytes: &Cursor, start: Frame) -> Option<Self> {
        let mut offset = [0; 8];
        bytes.at(bytes.length.checked_sub(8)?).read_exact(&mut offset).ok()?;
        let index = bytes.blocks_at(u64::from_le_bytes(offset)).expect(Tag::Index).ok()?;
        let keyframes = Index::parse(&index).ok()?;
        let fits = index.frame.end() == bytes.length && keyframes[0] == start.into();
        fits.then_some(Self { keyframes, last_tick: index.frame.tick, is_cut: false })
    }

    fn from_frames(mut stream: Stream<Cursor>) -> Result<Self, Error> {
        let mut index = Index::default();
        index.push(stream.last.into());
        loop {
            match stream.next_frame()? {
                Some(frame) if !stream.blocks.input.step_over(frame) => break,
                Some(frame) if frame.tag == Tag::Index => {
                    stream.blocks.expect_end()?;
                    return Err(frame.damaged("the index is malformed"));
                }
                Some(frame) if frame.tag == Tag::Notes => {}
                Some(frame) => {
                    if frame.tag == Tag::State {
                        index.push(frame.into());
                    }
                    stream.last = frame;
                }
                None => break,
            }
        }
        Ok(Self { keyframes: index.entries, last_tick: stream.last.tick, is_cut: true })
    }
}

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// A place of its own in a shared source.
#[derive(Clone)]
pub(crate) struct Cursor {
    source: Arc<Mutex<dyn Source>>,
    position: u64,
    length: u64,
}

impl Cursor {
    fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }

    fn blocks_at(&self, offset: u64) -> block::Reader<Self> {
        block::Reader::resume(self.at(offset), offset)
    }

    /// Moves past a block without reading it, and tells whether all of it is there.
    fn step_over(&mut self, frame: Frame) -> bool {
        self.position = frame.end();
        self.position <= self.length
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.length.saturating_sub(self.position);
        if left == 0 {
            return Ok(0);
        }
        // Every read seeks first, so one that panicked has left nothing that matters.
        let mut source = self.source.lock().unwrap_or_else(PoisonError::into_inner);
        source.seek(SeekFrom::Start(self.position))?;
        let count = (&mut *source).take(left).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
