//! Reads a recording a tick at a time: it gives each tick's commands, and knows whether the world
//! that plays them still agrees with the recording.

use super::authors::Author;
use super::chunk::Chunk;
use super::cursor::Cursor;
use super::divergence::{Cause, Divergence};
use super::error::Error;
use super::reader::Recording;
use super::stream::Stream;
use crate::file::block::{Block, Tag};
use crate::{Hash, Simulation, Tick, file};

pub(crate) struct TickReader<S: Simulation> {
    pub recording: Recording,
    /// Those of the tick that was read last.
    pub commands: Vec<S::Command>,
    pub authors: Vec<Option<Author>>,
    /// Whether a divergence is only noted, and not an error.
    pub tolerant: bool,
    pub divergence: Option<Divergence>,
    /// These two differ once a keyframe has put right the state of a tick that diverged.
    pub tick_agrees: bool,
    pub state_agrees: bool,
    stream: Stream<Cursor>,
    /// `None` at the keyframe that reading began from.
    chunk: Option<Chunk<S>>,
    /// A block that has been read but not yet unpacked.
    ahead: Option<Block>,
    keyframe_tick: Tick,
    keyframe_hash: Hash,
    /// After an error the stream stands nowhere in particular, until the next seek.
    has_failed: bool,
}

impl<S: Simulation> TickReader<S> {
    /// The reader at its start, and the starting state, unchecked.
    pub fn start(recording: Recording) -> Result<(Self, S), file::Error> {
        recording.header().admit::<S>()?;
        let (stream, keyframe) = recording.stream_from(recording.start_entry())?;
        let world = keyframe.load(recording.header())?;
        let reader = Self {
            recording,
            commands: Vec::new(),
            authors: Vec::new(),
            tolerant: false,
            divergence: None,
            tick_agrees: true,
            state_agrees: true,
            stream,
            chunk: None,
            ahead: None,
            keyframe_tick: keyframe.frame.tick,
            keyframe_hash: keyframe.hash()?,
            has_failed: false,
        };
        Ok((reader, world))
    }

    /// Takes in what a recorder has added, and tells whether there was anything.
    pub fn refresh(&mut self) -> Result<bool, file::Error> {
        let has_grown = self.recording.refresh()?;
        self.recording.confine(&mut self.stream.blocks);
        self.stream.reopen();
        Ok(has_grown)
    }

    pub fn chunk(&self) -> Option<&Chunk<S>> {
        self.chunk.as_ref()
    }

    /// The tick that was read last.
    pub fn tick(&self) -> Tick {
        self.chunk().map_or(self.keyframe_tick, Chunk::tick)
    }

    /// Reads the next tick's commands, or gives `false` at the end.
    pub fn advance(&mut self) -> Result<bool, file::Error> {
        self.guarded(|reader| {
            loop {
                if let Some(chunk) = reader.chunk.as_mut().filter(|chunk| chunk.ticks_left() > 0) {
                    chunk.read_tick(&mut reader.commands)?;
                    chunk.read_authors(reader.commands.len(), &mut reader.authors);
                    return Ok(true);
                }
                let after = reader.tick();
                let Some(block) = reader.next_block()? else { return Ok(false) };
                if block.frame.tag == Tag::Chunk {
                    reader.chunk = Some(Chunk::unpack(&block, after, reader.recording.header())?);
                } else if block.frame.tick != after {
                    let lost = reader
                        .recording
                        .damage()
                        .iter()
                        .rfind(|damage| damage.offset <= block.frame.offset);
                    let (offset, problem) = lost
                        .map_or((block.frame.offset, "a block is out of place"), |lost| {
                            (lost.offset, &lost.problem)
                        });
                    return Err(file::Error::damaged(offset, problem).after_tick(after));
                }
            }
        })
    }

    /// Moves the reader and `world` to the keyframe before `tick`, unless playing on is shorter.
    pub fn seek_keyframe(&mut self, tick: Tick, world: &mut S) -> Result<(), Error> {
        let now = self.tick();
        let can_play_on = now <= tick && !self.has_failed;
        if can_play_on && self.chunk().is_some_and(|chunk| tick < chunk.last_tick()) {
            return Ok(());
        }
        let entry = self.recording.keyframe_before(tick)?;
        if can_play_on && (entry.tick < now || (entry.tick == now && self.state_agrees)) {
            return Ok(());
        }
        let (stream, keyframe) = self.recording.stream_from(entry)?;
        *world = keyframe.load(self.recording.header())?;
        (self.keyframe_tick, self.keyframe_hash) = (keyframe.frame.tick, keyframe.hash()?);
        (self.stream, self.chunk, self.ahead, self.has_failed) = (stream, None, None, false);
        self.check_keyframe(world)
    }

    /// Checks a world that has just been loaded from a keyframe.
    pub fn check_keyframe(&mut self, world: &S) -> Result<(), Error> {
        self.state_agrees = world.hash() == self.keyframe_hash;
        if self.state_agrees {
            return Ok(());
        }
        self.diverged(world, |reader| {
            Divergence::new(Cause::Keyframe, reader.recording.header(), world)
        })
    }

    /// Checks the tick that `world` has just played.
    pub fn check_tick(&mut self, world: &mut S, events: &[S::Event]) -> Result<(), Error> {
        self.tick_agrees = self.chunk().is_some_and(|chunk| chunk.agrees(world, events));
        self.state_agrees = self.tick_agrees;
        if self.tick_agrees {
            return Ok(());
        }
        self.diverged(world, |reader| {
            let header = reader.recording.header();
            let systems = reader.chunk().map(|chunk| chunk.differing(header, world, events));
            Divergence::new(Cause::Tick, header, world)
                .with_systems(systems.unwrap_or_default())
                .with_commands(&reader.commands)
        })?;
        Ok(self.guarded(|reader| reader.take_up_keyframe(world))?)
    }

    /// Describes a divergence only if someone will hear of it: every tick after one may differ.
    fn diverged(&mut self, world: &S, describe: impl Fn(&Self) -> Divergence) -> Result<(), Error> {
        if self.divergence.as_ref().is_none_or(|known| world.timeline().tick < known.tick) {
            self.divergence = Some(describe(self));
        }
        if self.tolerant { Ok(()) } else { Err(Error::Diverged(describe(self).into())) }
    }

    /// Puts a world that has strayed back on the recording, if a keyframe stands at this tick.
    fn take_up_keyframe(&mut self, world: &mut S) -> Result<(), file::Error> {
        if self.chunk().is_some_and(|chunk| chunk.ticks_left() > 0) {
            return Ok(());
        }
        self.ahead = self.next_block()?;
        let now = (Tag::State, world.timeline().tick);
        let keyframe =
            self.ahead.as_ref().filter(|block| (block.frame.tag, block.frame.tick) == now);
        // Rules that play otherwise may also refuse the states that the old ones reached.
        if let Some(keyframe) = keyframe
            && let Ok(recorded) = keyframe.load::<S>(self.recording.header())
        {
            self.state_agrees = recorded.hash() == keyframe.hash()?;
            *world = recorded;
        }
        Ok(())
    }

    fn next_block(&mut self) -> Result<Option<Block>, file::Error> {
        self.ahead.take().map_or_else(|| self.stream.next_block(), |block| Ok(Some(block)))
    }

    fn guarded<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, file::Error>,
    ) -> Result<T, file::Error> {
        if self.has_failed {
            return Err(self.stream.last.damaged("what follows this block could not be read"));
        }
        read(self).inspect_err(|_| self.has_failed = true)
    }
}
