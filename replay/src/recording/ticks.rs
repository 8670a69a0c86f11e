//! The one loop that plays a recording. It gives each tick's commands to a world, and knows whether
//! that world still agrees with the recording.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::authors::Author;
use super::checkpoints::Checkpoints;
use super::chunk::Chunk;
use super::cursor::Cursor;
use super::divergence::{Cause, Divergence};
use super::error::{Error, span_of};
use super::index::Entry;
use super::meaning::Judge;
use super::reader::Recording;
use super::stream::Stream;
use crate::file::block::{Block, Tag};
use crate::{Codec, MessagePack, Simulation, Tick, file, tree};

/// What a reader is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// A divergence is an error.
    Play,
    /// A divergence is only noted, and the recorded state is taken up again at the next keyframe.
    Tolerate,
    /// As `Play`, going on from a loaded state at each keyframe and naming the fields that differ.
    Verify,
    /// As `Verify`, but any hash that differs is a divergence, whatever the reason.
    Screen,
}

pub(crate) struct TickReader<S: Simulation> {
    pub recording: Recording,
    pub purpose: Purpose,
    /// Those of the tick that was read last.
    pub commands: Vec<S::Command>,
    pub authors: Vec<Option<Author>>,
    pub events: Vec<S::Event>,
    /// The earliest that has been found.
    pub divergence: Option<Divergence>,
    /// These two differ once a keyframe has put right the state of a tick that diverged.
    pub tick_agrees: bool,
    pub state_agrees: bool,
    /// The tick up to which play is sure to go on, so that a game can be told its commands early.
    pub horizon: Tick,
    pub(super) judge: Judge,
    /// Whether the world came from a keyframe after the start, and not from playing up to it.
    has_skipped: bool,
    /// A recorded state lacks the values of new fields. So once there may be any, the world is
    /// played through from the start, and seeks go by these states of its own.
    own_states: Option<Checkpoints>,
    /// The commands of this tick and the next ones, if it is the first of its chunk.
    coming: Vec<Vec<S::Command>>,
    stream: Stream<Cursor>,
    /// `None` at the keyframe that reading began from.
    chunk: Option<Chunk<S>>,
    /// What follows the chunk, if it has been looked at.
    ahead: Option<Result<Block, file::Error>>,
    keyframe_tick: Tick,
    /// After an error the stream stands nowhere in particular, until the next seek.
    has_failed: bool,
}

impl<S: Simulation> TickReader<S> {
    /// The reader at its start, and the starting state. If that differs from the recording, the
    /// reader has a divergence already.
    pub fn start(recording: Recording, purpose: Purpose) -> Result<(Self, S), file::Error> {
        recording.header().admit::<S>()?;
        Self::start_at(recording.start_entry(), recording, purpose)
    }

    fn start_at(
        entry: Entry,
        recording: Recording,
        purpose: Purpose,
    ) -> Result<(Self, S), file::Error> {
        let (stream, keyframe) = recording.stream_from(entry)?;
        let (mut judge, world) =
            Judge::start::<S>(&recording, &keyframe, purpose == Purpose::Verify)?;
        let state_agrees = judge.holds(&keyframe, &world)?;
        judge.is_hasty = purpose == Purpose::Screen;
        let mut reader = Self {
            recording,
            purpose,
            commands: Vec::new(),
            authors: Vec::new(),
            events: Vec::new(),
            divergence: None,
            tick_agrees: true,
            state_agrees,
            horizon: 0,
            own_states: judge.is_reshaped().then(|| Checkpoints::new(&world)),
            judge,
            has_skipped: false,
            coming: Vec::new(),
            stream,
            chunk: None,
            ahead: None,
            keyframe_tick: entry.tick,
            has_failed: false,
        };
        reader.divergence = (!state_agrees).then(|| reader.describe(Cause::Keyframe, &world));
        Ok((reader, world))
    }

    /// Refuses a starting state that differs from the recording, unless that is tolerated.
    pub fn check_start(&self) -> Result<(), Error> {
        match self.divergence.clone().filter(|_| self.purpose != Purpose::Tolerate) {
            Some(divergence) => Err(Error::Diverged(divergence.into())),
            None => Ok(()),
        }
    }

    /// Takes in what a recorder has added, and tells whether there was anything.
    pub fn refresh(&mut self) -> Result<bool, file::Error> {
        let has_grown = self.recording.refresh()?;
        self.recording.confine(&mut self.stream.blocks);
        self.stream.reopen();
        self.judge.refresh(&self.recording);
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
        if self.has_failed {
            return Err(self.stream.last.damaged("what follows this block could not be read"));
        }
        self.read_tick().inspect_err(|_| self.has_failed = true)
    }

    fn read_tick(&mut self) -> Result<bool, file::Error> {
        self.coming.clear();
        loop {
            if let Some(chunk) = self.chunk.as_mut().filter(|chunk| chunk.ticks_left() > 0) {
                chunk.read_tick(&mut self.commands)?;
                chunk.read_authors(self.commands.len(), &mut self.authors);
                return Ok(true);
            }
            let after = self.tick();
            let next = self.ahead.take().or_else(|| self.stream.next_block().transpose());
            let Some(block) = next.transpose()? else { return Ok(false) };
            if block.frame.tag == Tag::Chunk {
                let unpack = || Chunk::unpack(&block, after, self.recording.header());
                self.chunk = Some(unpack().map_err(|error| error.after_tick(after))?);
                // Only such a game can be in another process.
                let is_plain = S::identity().codec == <MessagePack as Codec<S::Command>>::NAME;
                if is_plain && self.horizon.min(block.frame.tick).saturating_sub(after) > 1 {
                    self.coming = unpack()?.commands_up_to(self.horizon);
                }
            } else if block.frame.tick != after {
                let lost = self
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
    }

    /// Has `world` play the tick that was read last, unchecked.
    pub fn apply(&self, world: &mut S) -> Vec<S::Event> {
        if !self.coming.is_empty() {
            world.foresee(&Vec::from_iter(self.coming.iter().map(Vec::as_slice)));
        }
        world.tick(&self.commands)
    }

    /// Whether a keyframe stands at the tick that was read last.
    pub fn is_at_keyframe(&mut self) -> bool {
        if self.ahead.is_none() && self.chunk().is_some_and(|chunk| chunk.ticks_left() == 0) {
            self.ahead = self.stream.next_block().transpose();
        }
        self.keyframe().is_some()
    }

    /// That keyframe, once it has been asked after.
    pub fn keyframe(&self) -> Option<&Block> {
        keyframe_in(&self.ahead, self.tick())
    }

    /// Plays the next tick and checks it, or gives `false` at the end.
    pub fn play(&mut self, world: &mut S) -> Result<bool, Error> {
        if !self.advance()? {
            return Ok(false);
        }
        let may_lack_fields = self.has_skipped && self.purpose != Purpose::Screen;
        self.events = if may_lack_fields {
            match catch_unwind(AssertUnwindSafe(|| self.apply(world))) {
                Ok(events) => events,
                Err(_) => return self.play_through(world),
            }
        } else {
            self.apply(world)
        };
        let Some(chunk) = &self.chunk else { return Ok(false) };
        self.tick_agrees = self.judge.tick(chunk, world, &self.events)?;
        let reloads = matches!(self.purpose, Purpose::Verify | Purpose::Screen);
        let is_wanted = reloads || !self.tick_agrees || self.judge.needs_keyframes();
        let tick = self.tick();
        let is_at_keyframe = is_wanted && self.is_at_keyframe();
        let keyframe = keyframe_in(&self.ahead, tick).filter(|_| is_at_keyframe);
        if let Some(keyframe) =
            keyframe.filter(|_| self.tick_agrees && self.judge.needs_keyframes())
        {
            self.tick_agrees = self.judge.holds(keyframe, world)?;
        }
        if may_lack_fields && self.judge.has_met_unrecorded() {
            return self.play_through(world);
        }
        self.state_agrees = self.tick_agrees;
        if !self.tick_agrees {
            self.diverged(Cause::Tick, world)?;
            self.take_up_keyframe(world)?;
        } else if reloads && is_at_keyframe {
            self.reload(world)?;
        }
        if let Some(own_states) = &mut self.own_states
            && (is_at_keyframe && self.state_agrees && !reloads)
        {
            own_states.offer(world);
        }
        Ok(true)
    }

    /// Plays the tick that was read last anew, from the start and on the world's own states.
    fn play_through(&mut self, world: &mut S) -> Result<bool, Error> {
        let tick = self.tick();
        self.start_over(tick, world)?;
        while self.tick() < tick && self.play(world)? {}
        Ok(true)
    }

    /// Goes to the start of the span that holds `tick`, and skips no play from now on.
    fn start_over(&mut self, tick: Tick, world: &mut S) -> Result<(), Error> {
        let first = *span_of(tick, self.recording.spans())?.start();
        let entry = self.recording.keyframe_before(first)?;
        let (fresh, start) = Self::start_at(entry, self.recording.clone(), self.purpose)?;
        let old = std::mem::replace(self, fresh);
        (self.own_states, self.horizon) = (Some(Checkpoints::new(&start)), old.horizon.max(tick));
        *world = start;
        let checked = self.check_start();
        let found = self.divergence.take().into_iter().chain(old.divergence);
        self.divergence = found.min_by_key(|found| found.tick);
        checked
    }

    /// Moves the reader and `world` to the keyframe before `tick`, unless playing on is shorter.
    pub fn seek_keyframe(&mut self, tick: Tick, world: &mut S) -> Result<(), Error> {
        let early = self.judge.plays_until.min(tick).min(*self.recording.spans()[0].end());
        if !self.has_skipped && !self.has_failed && !self.judge.is_reshaped() {
            let horizon = std::mem::replace(&mut self.horizon, early);
            while self.tick() < early && self.play(world)? {}
            self.horizon = horizon;
        }
        let now = self.tick();
        let can_play_on = now <= tick && !self.has_failed;
        if can_play_on && self.chunk().is_some_and(|chunk| tick < chunk.last_tick()) {
            return Ok(());
        }
        if self.own_states.is_some() || self.judge.is_reshaped() {
            let first = *span_of(tick, self.recording.spans())?.start();
            let kept = self.own_states.as_ref().map(|own| (own, own.tick_before(tick)));
            match kept.filter(|(_, kept)| (first..=tick).contains(kept)) {
                kept if can_play_on && now >= kept.map_or(first, |(_, kept)| kept) => {}
                Some((own_states, kept)) => {
                    *world = own_states.load_before(tick)?;
                    self.stand_at(self.recording.keyframe_before(kept)?)?;
                    self.judge.resume(world)?;
                }
                None => self.start_over(tick, world)?,
            }
            return Ok(());
        }
        let entry = self.recording.keyframe_before(tick)?;
        if can_play_on && (entry.tick < now || (entry.tick == now && self.state_agrees)) {
            return Ok(());
        }
        self.skip_to(entry, world)
    }

    /// Takes up the recorded state at a keyframe.
    pub(super) fn skip_to(&mut self, entry: Entry, world: &mut S) -> Result<(), Error> {
        let keyframe = self.stand_at(entry)?;
        self.has_skipped = self.judge.is_by_meaning();
        let may_lack_fields = self.has_skipped && self.purpose != Purpose::Screen;
        *world = match keyframe.load(self.recording.header()) {
            Err(_) if may_lack_fields => return self.start_over(entry.tick, world),
            loaded => loaded.inspect_err(|_| self.has_failed = true)?,
        };
        self.judge.resume(world)?;
        self.state_agrees = self.judge.holds(&keyframe, world)?;
        if may_lack_fields && self.judge.has_met_unrecorded() {
            return self.start_over(entry.tick, world);
        }
        if self.state_agrees { Ok(()) } else { self.diverged(Cause::Keyframe, world) }
    }

    fn stand_at(&mut self, entry: Entry) -> Result<Block, file::Error> {
        let (stream, keyframe) = self.recording.stream_from(entry)?;
        (self.stream, self.chunk, self.ahead, self.has_failed) = (stream, None, None, false);
        (self.keyframe_tick, self.state_agrees) = (entry.tick, true);
        Ok(keyframe)
    }

    /// Goes on from a loaded state, which brings out what a save loses.
    fn reload(&mut self, world: &mut S) -> Result<(), Error> {
        let Some(keyframe) = self.keyframe() else { return Ok(()) };
        let (loaded, is_same) = if self.judge.is_reshaped() {
            let save = world.save();
            let refused = |error| self.describe(Cause::Reload, world).with_load_error(&error);
            let loaded =
                S::reload(&save).map_err(|error| Error::Diverged(refused(error).into()))?;
            let is_same = tree::hash(&loaded.save()) == tree::hash(&save);
            (loaded, is_same)
        } else {
            let (format, state, hash) =
                (self.recording.header().format, keyframe.state()?, keyframe.hash()?);
            let is_of_chunk = self.chunk().is_some_and(|chunk| chunk.hash() == hash);
            // A load would give this very state, and throw away caches that are dear to make.
            let is_own_format = format == S::identity().format;
            if is_of_chunk && S::saves_all() && is_own_format && state == world.save() {
                return Ok(());
            }
            let loaded = keyframe.load_as(format, &state)?;
            let is_same = is_of_chunk && self.judge.is_exact(&loaded, hash);
            (loaded, is_same)
        };
        if !is_same {
            let found = self.describe(Cause::Keyframe, world).with_states(world, &loaded);
            return Err(Error::Diverged(found.into()));
        }
        *world = loaded;
        Ok(())
    }

    /// Describes a divergence only if someone will hear of it: every tick after one may differ.
    fn diverged(&mut self, cause: Cause, world: &S) -> Result<(), Error> {
        if self.divergence.as_ref().is_none_or(|known| self.tick() < known.tick) {
            self.divergence = Some(self.describe(cause, world));
        }
        match self.purpose {
            Purpose::Tolerate => Ok(()),
            _ => Err(Error::Diverged(self.describe(cause, world).into())),
        }
    }

    fn describe(&self, cause: Cause, world: &S) -> Divergence {
        let mut found = Divergence::new(cause, self.recording.header(), world);
        let chunk = self.chunk().filter(|_| cause == Cause::Tick);
        self.judge.describe(&mut found, chunk.map(|chunk| (chunk, world, &self.events[..])));
        if chunk.is_some() { found.with_commands(&self.commands) } else { found }
    }

    /// Puts a world that has strayed back on the recording, if a keyframe stands at this tick.
    fn take_up_keyframe(&mut self, world: &mut S) -> Result<(), file::Error> {
        // Rules that play otherwise may also refuse the states that the old ones reached.
        if let Some(keyframe) = keyframe_in(&self.ahead, self.tick())
            && let Ok(recorded) = self.judge.restore(keyframe, world)
        {
            *world = recorded;
            self.judge.resume(world)?;
            self.state_agrees = self.judge.holds(keyframe, world)?;
        }
        Ok(())
    }
}

fn keyframe_in(ahead: &Option<Result<Block, file::Error>>, tick: Tick) -> Option<&Block> {
    let block = ahead.as_ref()?.as_ref().ok()?;
    ((block.frame.tag, block.frame.tick) == (Tag::State, tick)).then_some(block)
}
