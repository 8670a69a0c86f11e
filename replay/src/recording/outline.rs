//! Which ticks a recording holds, and where. It comes from the index, or from a walk over the
//! blocks that can pass over damage, and can go on later if the file grows.

use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::annotations::Annotations;
use super::chunk;
use super::cursor::Cursor;
use super::damage::Damage;
use super::index::Index;
use super::stream;
use crate::Tick;
use crate::file::Error;
use crate::file::block::{Block, Frame, Tag};

#[derive(Clone, Default)]
pub(super) struct Outline {
    pub keyframes: Index,
    /// The ticks that can be reached. Each span starts with a keyframe.
    pub spans: Vec<RangeInclusive<Tick>>,
    pub damage: Vec<Damage>,
    /// The bytes that readers pass over: damaged blocks, and chunks that follow from no state.
    pub skips: Arc<Vec<Range<u64>>>,
    /// Where the blocks after the header start and end.
    pub blocks: Range<u64>,
    /// Whether the index has been reached, after which nothing is written.
    pub is_finished: bool,
    /// Whether to check every body and pass over damage. Otherwise damage is an error.
    recovers: bool,
    /// The frame just before the next, if it was whole.
    previous: Option<Frame>,
    /// The last keyframe or chunk that can be used.
    last: Option<Frame>,
    gap: Option<Gap>,
}

/// What lies between the last usable block and the next.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    /// Bytes that are wrong. The next chunk may still follow from the last.
    Damaged,
    /// Whole blocks are missing or come from another file, so only a later keyframe can be trusted.
    Spliced,
}

impl Outline {
    /// Nothing yet, of blocks that start at `offset`.
    pub fn new(offset: u64, recovers: bool) -> Self {
        Self { blocks: offset..offset, recovers, ..Self::default() }
    }

    /// Reads the index at the end. If anything is amiss, [`walk`](Self::walk) will say what.
    pub fn from_index(bytes: &Cursor, start: Frame) -> Option<Self> {
        let mut offset = [0; 8];
        bytes.at(bytes.length.checked_sub(8)?).read_exact(&mut offset).ok()?;
        let index = bytes.blocks_at(u64::from_le_bytes(offset)).expect(Tag::Index).ok()?;
        let mut outline = Self::new(start.offset, false);
        outline.keyframes.entries = Index::parse(&index).ok()?;
        outline.spans.push(start.tick..=index.frame.tick);
        (outline.blocks.end, outline.is_finished) = (bytes.length, true);
        let fits =
            index.frame.end() == bytes.length && outline.keyframes.entries[0] == start.into();
        fits.then_some(outline)
    }

    /// Whether the file ends before its index, and not in damage that may have been the index.
    pub fn is_cut(&self) -> bool {
        !self.is_finished && self.gap.is_none()
    }

    /// Takes in every whole block that it has not seen yet.
    pub fn walk(&mut self, bytes: &Cursor) -> Result<(), Error> {
        while !self.is_finished {
            let offset = self.blocks.end;
            let (end, is_used) = match bytes.blocks_at(offset).frame() {
                Ok(Some(frame)) if frame.end() <= bytes.length => {
                    let is_used = self
                        .take(bytes, frame)
                        .or_else(|error| self.report(error).map(|()| false))?;
                    self.previous = Some(frame);
                    (frame.end(), is_used)
                }
                Ok(_) => break,
                Err(error) => {
                    self.report(error)?;
                    self.previous = None;
                    (bytes.find_frame(offset + 1)?, false)
                }
            };
            self.blocks.end = end;
            if !is_used {
                self.skip(offset..end);
            }
        }
        Ok(())
    }

    /// Notes damage, or gives the error back if the walk cannot go on.
    pub fn report(&mut self, error: Error) -> Result<(), Error> {
        match error {
            Error::Damaged { offset, problem } if self.recovers => {
                if self.gap.is_none() {
                    self.gap = Some(Gap::Damaged);
                    let last_good_tick = self.last.map(|last| last.tick);
                    self.damage.push(Damage {
                        offset,
                        problem,
                        last_good_tick,
                        next_good_tick: None,
                        is_harmless: false,
                    });
                }
                Ok(())
            }
            error => Err(error),
        }
    }

    /// Tells whether readers have a use for a block.
    fn take(&mut self, bytes: &Cursor, frame: Frame) -> Result<bool, Error> {
        if let Some(Err(error)) = self.previous.map(|previous| frame.check_chain(previous.checksum))
        {
            self.report(error)?;
            self.gap = Some(Gap::Spliced);
            self.skip(frame.offset..frame.offset);
        }
        if self.gap.is_none() {
            stream::check_order(self.last, frame)?;
        }
        let read = || bytes.blocks_at(frame.offset).expect(frame.tag);
        if frame.tag == Tag::Index {
            return self.finish(bytes, &read()?).map(|()| false);
        }
        let block = self.recovers.then(read).transpose()?;
        let last_tick = self.last.map(|last| last.tick);
        let follows = match (frame.tag, self.gap, &block) {
            (Tag::Notes, _, Some(block)) => {
                return Annotations::default().read(block).map(|()| true);
            }
            (Tag::Notes, ..) => return Ok(true),
            (_, None, _) => self.last.is_some(),
            (Tag::State, Some(Gap::Damaged), _) => last_tick == Some(frame.tick),
            (Tag::Chunk, Some(Gap::Damaged), Some(block)) => {
                last_tick.is_some() && last_tick == chunk::tick_before(block)?
            }
            _ => false,
        };
        match self.spans.last_mut() {
            Some(span) if follows => *span = *span.start()..=frame.tick,
            _ if frame.tag == Tag::State && last_tick < Some(frame.tick) => {
                self.spans.push(frame.tick..=frame.tick);
            }
            _ => return Ok(false),
        }
        if let (Some(_), Some(damage)) = (self.gap.take(), self.damage.last_mut()) {
            damage.is_harmless = follows || frame.offset == self.blocks.start;
            let next =
                last_tick.filter(|_| follows).map(|last| frame.tick.min(last.saturating_add(1)));
            damage.next_good_tick = next.or(Some(frame.tick));
        }
        if frame.tag == Tag::State {
            self.keyframes.push(frame.into());
        }
        self.last = Some(frame);
        Ok(true)
    }

    fn finish(&mut self, bytes: &Cursor, index: &Block) -> Result<(), Error> {
        self.is_finished = true;
        let checked = Index::parse(index).and_then(|listed| {
            if self.damage.is_empty() {
                self.keyframes.check(&listed, index.frame)?;
            }
            bytes.blocks_at(index.frame.end()).expect_end()
        });
        checked.or_else(|error| self.report(error))?;
        if let (Some(_), Some(damage)) = (self.gap, self.damage.last_mut()) {
            damage.is_harmless = damage.last_good_tick == Some(index.frame.tick);
        }
        Ok(())
    }

    fn skip(&mut self, bytes: Range<u64>) {
        let skips = Arc::make_mut(&mut self.skips);
        match skips.last_mut() {
            Some(last) if last.end == bytes.start => last.end = bytes.end,
            _ => skips.push(bytes),
        }
    }
}
