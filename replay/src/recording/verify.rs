//! Plays a recording again and compares every tick, on as many cores as there are.
//!
//! The file is read once, in order, and handed out in segments between keyframes. Their results
//! are taken in order too, so the report is the one that a single core would give.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, ScopedJoinHandle};

use super::stream::Stream;
use super::{Divergence, segment};
use crate::file::block::{Block, FRAME_BYTES, Tag};
use crate::file::{Error, Header};
use crate::{Hash, Simulation, Tick};

/// A segment is worth a thread of its own once it has either this many bytes or this many ticks.
const SEGMENT_BYTES: u64 = 1 << 16;
const SEGMENT_TICKS: Tick = 4096;

/// Reading runs this far ahead of a thread: a few batches of blocks, each of about this size.
const BATCHES_AHEAD: usize = 4;
const BATCH_BYTES: usize = 1 << 19;

/// How to [`verify`].
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub(super) paranoid: bool,
    pub(super) progress: &'a (dyn Fn(u64) + Sync),
    threads: usize,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { paranoid: false, progress: &|_| {}, threads: 0 }
    }
}

impl<'a> Options<'a> {
    /// Also saves, loads and hashes from scratch at each tick, and plays the next from there too.
    #[must_use]
    pub fn paranoid(self, paranoid: bool) -> Self {
        Self { paranoid, ..self }
    }

    /// Checks this many segments side by side. 0, the default, means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Calls `progress`, from any thread, with each count of ticks that has been checked.
    #[must_use]
    pub fn progress(self, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    fn thread_count(&self) -> usize {
        match self.threads {
            _ if cfg!(target_family = "wasm") => 1,
            0 => thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        }
    }
}

/// What [`verify`] found in a recording that is not damaged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Who wrote it.
    pub header: Header,
    /// The tick of its starting state.
    pub first_tick: Tick,
    /// The last tick that it holds.
    pub last_tick: Tick,
    /// The recorded hash of that tick.
    pub last_hash: Hash,
    /// Whether its recorder never finished, so that it ends with the last chunk that is whole.
    pub is_cut: bool,
    /// `None` if it verifies.
    pub divergence: Option<Divergence>,
}

type Finding = Result<Option<Divergence>, Error>;

/// Plays a recording again from any stream, in memory that does not grow with its length.
///
/// Damage anywhere in it is an error that names the last good tick, even after a divergence.
pub fn verify<S: Simulation>(input: impl Read, options: &Options) -> Result<Report, Error> {
    let (mut stream, header, start) = Stream::start(input)?;
    header.admit::<S>()?;
    let (first_tick, mut last_hash, mut damage) = (start.frame.tick, start.hash()?, None);
    let mut next_block = || {
        let block = stream.next_block().map_err(|error| error.after_tick(stream.last.tick))?;
        last_hash = block.as_ref().map_or(Ok(last_hash), Block::hash)?;
        Ok(block)
    };
    let mut blocks =
        std::iter::from_fn(|| next_block().map_err(|error| damage = Some(error)).ok()?).fuse();
    let finding = match options.thread_count() {
        1 => segment::check::<S>(&header, options, &start, &mut blocks),
        threads => side_by_side::<S>(&header, options, start, &mut blocks, threads),
    };
    blocks.for_each(drop);
    let divergence = damage.map_or(finding, Err)?;
    let (last_tick, is_cut) = (stream.last.tick, stream.is_cut());
    Ok(Report { header, first_tick, last_tick, last_hash, is_cut, divergence })
}

fn side_by_side<S: Simulation>(
    header: &Header,
    options: &Options,
    start: Block,
    mut blocks: impl Iterator<Item = Block>,
    threads: usize,
) -> Finding {
    thread::scope(|scope| {
        let mut running = VecDeque::<ScopedJoinHandle<Finding>>::new();
        let mut next_start = Some(start);
        loop {
            // One more than the cores, so that none idles while the oldest segment is waited for.
            while let Some(start) = next_start.take_if(|_| running.len() <= threads) {
                let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
                let from = (start.frame.offset, start.frame.tick);
                let check = move || {
                    segment::check::<S>(header, options, &start, batches.into_iter().flatten())
                };
                running.push_back(
                    thread::Builder::new().spawn_scoped(scope, check).map_err(Error::Read)?,
                );
                next_start = feed(from, &mut blocks, sender);
            }
            let Some(oldest) = running.pop_front() else { return Ok(None) };
            match oldest.join() {
                Ok(Ok(None)) => {}
                Ok(finding) => return finding,
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
    })
}

/// Sends one segment to its thread, and gives the keyframe that ends it and starts the next.
fn feed(
    (offset, tick): (u64, Tick),
    blocks: impl Iterator<Item = Block>,
    sender: SyncSender<Vec<Block>>,
) -> Option<Block> {
    let (mut batch, mut batch_bytes, mut next_start) = (Vec::new(), 0, None);
    for block in blocks {
        let is_long = block.frame.offset - offset >= SEGMENT_BYTES
            || block.frame.tick - tick >= SEGMENT_TICKS;
        next_start = (is_long && block.frame.tag == Tag::State).then(|| block.clone());
        batch_bytes += FRAME_BYTES + block.body.len();
        batch.push(block);
        if next_start.is_some() {
            break;
        }
        if batch_bytes >= BATCH_BYTES {
            batch_bytes = 0;
            // A thread hangs up only when it has found something, and then nothing later matters.
            sender.send(std::mem::take(&mut batch)).ok()?;
        }
    }
    sender.send(batch).ok().and(next_start)
}
