//! Where a recording's keyframes are. The index has a fixed greatest size: a long recording lists
//! every second keyframe, or every fourth, and a reader finds the rest by stepping over blocks.

use crate::Tick;
use crate::file::Error;
use crate::file::block::{Block, Frame};

/// 64 KiB on disk.
const MAX_ENTRIES: usize = 4096;

/// A keyframe's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub tick: Tick,
    pub offset: u64,
}

impl From<Frame> for Entry {
    fn from(keyframe: Frame) -> Self {
        Self { tick: keyframe.tick, offset: keyframe.offset }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    /// In order, and always with the starting state.
    pub entries: Vec<Entry>,
    keyframes: u64,
    thinnings: u32,
}

impl Index {
    pub fn push(&mut self, entry: Entry) {
        if self.keyframes.trailing_zeros() >= self.thinnings {
            if self.entries.len() == MAX_ENTRIES {
                self.entries = self.entries.iter().copied().step_by(2).collect();
                self.thinnings += 1;
            }
            self.entries.push(entry);
        }
        self.keyframes += 1;
    }

    /// The body of the index block. It ends with the block's own offset, so that a reader can find
    /// it from the end of the file.
    pub fn to_bytes(&self, own_offset: u64) -> Vec<u8> {
        let words = self.entries.iter().flat_map(|entry| [entry.tick, entry.offset]);
        words.chain([own_offset]).flat_map(u64::to_le_bytes).collect()
    }

    /// Refuses the index block at `frame` if it has `listed` other keyframes than these.
    pub fn check(&self, listed: &[Entry], frame: Frame) -> Result<(), Error> {
        if self.entries == listed {
            return Ok(());
        }
        Err(frame.damaged("the index does not list the keyframes"))
    }

    pub fn parse(block: &Block) -> Result<Vec<Entry>, Error> {
        let (pairs, own_offset) = block.body.as_chunks::<16>();
        let entry = |pair: &[u8; 16]| {
            let both = u128::from_le_bytes(*pair);
            Entry { tick: both as u64, offset: (both >> 64) as u64 }
        };
        let entries: Vec<_> = pairs.iter().map(entry).collect();
        let sound = own_offset == block.frame.offset.to_le_bytes()
            && entries.is_sorted_by(|a, b| a.tick < b.tick && a.offset < b.offset)
            && entries.last().is_some_and(|last| {
                last.tick <= block.frame.tick && last.offset < block.frame.offset
            });
        if sound { Ok(entries) } else { Err(block.frame.damaged("the index is malformed")) }
    }
}
