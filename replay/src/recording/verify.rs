//! Plays a recording again and compares every tick.
//!
//! It is first screened in stretches between keyframes, on as many cores as there are. Play goes on
//! from a loaded state at every keyframe, or from one that is known to be the same, so the result
//! does not depend on where it is split. If a hash differs and the game is compared by meaning, it
//! is then played once from the start.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::divergence::{Cause, Divergence, listed};
use super::index::Entry;
use super::meaning::{ShapeChanges, add_run};
use super::reader::Recording;
use super::stream::Stream;
use super::ticks::{Purpose, TickReader};
use super::trial::attempt;
use super::{error, experiment};
use crate::diff::fields::{self, Fields};
use crate::file::{Error, Header};
use crate::{Hash, Simulation, Tick};

/// A stretch is worth a thread of its own once it has either this many bytes or this many ticks.
const STRETCH_BYTES: u64 = 1 << 16;
const STRETCH_TICKS: Tick = 4096;
/// Each stretch starts with a load, so there are only enough for the threads to end together.
const STRETCHES_PER_THREAD: usize = 8;

/// A longer stream is kept in a temporary file, where there are files.
const MAX_HELD_BYTES: usize = if cfg!(target_family = "wasm") { usize::MAX } else { 8 << 20 };

/// How to [`verify`].
#[derive(Clone, Copy)]
pub struct Options<'a> {
    paranoid: bool,
    progress: &'a (dyn Fn(u64) + Sync),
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

    /// Checks this many stretches side by side. 0, the default, means one for each core.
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
    /// How this build's fields differ from the recording's.
    pub shape: ShapeChanges,
    /// The first and last tick of each run of ticks that was compared in full, and agreed. At the
    /// others a log has no state, or a migrated field could not be compared.
    pub compared_in_full: Vec<[Tick; 2]>,
}

impl Report {
    /// Lines that say how the fields have changed, and what could not be compared.
    pub fn remarks(&self) -> Vec<String> {
        let ShapeChanges { new_fields, dropped_fields, renamed_fields, migrated_fields } =
            &self.shape;
        let renamed = renamed_fields.iter().map(|(old, new)| format!("{old} -> {new}")).collect();
        let is_partial = self.compared_in_full != [[self.first_tick, self.last_tick]];
        let runs = self.compared_in_full.iter().filter(|_| is_partial && self.divergence.is_none());
        let words = |&[first, last]: &[Tick; 2]| match first == last {
            true => first.to_string(),
            false => format!("{first} to {last}"),
        };
        let lists = [
            ("new fields:", new_fields),
            ("dropped fields:", dropped_fields),
            ("renamed fields:", &renamed),
            ("migrated fields:", migrated_fields),
            ("compared in full only at ticks", &runs.map(words).collect()),
        ];
        let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
        lists.map(|(label, items)| format!("{label} {}", listed(items))).collect()
    }
}

/// Plays a recording again from any stream, in memory that does not grow with its length.
///
/// Damage anywhere in it is an error that names the last good tick, even after a divergence.
pub fn verify<S: Simulation>(input: impl Read, options: &Options) -> Result<Report, Error> {
    let mut kept = Kept { input, copy: tempfile::spooled_tempfile(MAX_HELD_BYTES) };
    let report = read_through::<S>(&mut kept)?;
    play::<S>(&Recording::new(kept.copy)?, options, report)
}

impl Recording {
    /// As [`verify`], for a recording that is open.
    pub fn verify<S: Simulation>(&self, options: &Options) -> Result<Report, Error> {
        play::<S>(self, options, read_through::<S>(self.bytes())?)
    }
}

/// A stream that can be read again afterwards.
struct Kept<R, W> {
    input: R,
    copy: W,
}

impl<R: Read, W: Write> Read for Kept<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.copy.write_all(&buffer[..count]).map(|()| count)
    }
}

/// Checks every block, and plays nothing.
fn read_through<S: Simulation>(input: impl Read) -> Result<Report, Error> {
    let (mut stream, header, start) = Stream::start(input)?;
    header.admit::<S>()?;
    let (first_tick, mut last_hash) = (start.frame.tick, start.hash()?);
    while let Some(block) = stream.next_block().map_err(|it| it.after_tick(stream.last.tick))? {
        last_hash = block.hash()?;
    }
    let (last_tick, is_cut) = (stream.last.tick, stream.is_cut());
    let (divergence, shape, compared_in_full) = Default::default();
    Ok(Report {
        header,
        first_tick,
        last_tick,
        last_hash,
        is_cut,
        divergence,
        shape,
        compared_in_full,
    })
}

fn play<S: Simulation>(
    recording: &Recording,
    options: &Options,
    mut report: Report,
) -> Result<Report, Error> {
    let first = TickReader::<S>::start(recording.clone(), Purpose::Screen)?;
    let (is_by_meaning, is_reshaped) = (first.0.judge.is_by_meaning(), first.0.judge.is_reshaped());
    let stop =
        Some(first).filter(|_| !is_reshaped).map(|first| screen(first, options, &mut report));
    let screened = match stop {
        Some(None) => return Ok(report),
        // A recorded state may lack a field that the game needs, but the first is never skipped to.
        Some(Some((stretch, Err(panic)))) if stretch == 0 || !is_by_meaning => resume_unwind(panic),
        Some(Some((_, Ok(Err(error))))) if !is_by_meaning => return Err(error),
        Some(Some((_, Ok(Ok(found))))) => found,
        _ => None,
    };
    report.divergence = screened;
    if is_by_meaning {
        let (mut reader, mut world) = TickReader::<S>::start(recording.clone(), Purpose::Verify)?;
        let found = check(&mut reader, &mut world, recording.last_tick(), options, || false)?;
        // A game that is not deterministic may agree at its second try.
        let screened = report.divergence.filter(|_| !reader.judge.is_reshaped());
        report.divergence = found.into_iter().chain(screened).min_by_key(|found| found.tick);
        (report.shape, report.compared_in_full) = (reader.judge.changes(), reader.judge.full);
    }
    if let Some(found) = &mut report.divergence {
        report.compared_in_full.retain(|&[first, _]| first < found.tick);
        report
            .compared_in_full
            .iter_mut()
            .for_each(|[_, last]| *last = (found.tick - 1).min(*last));
        found.recorded_labels = recording.annotations()?.labels;
        experiment::name_the_kind::<S>(recording, found)?;
    }
    Ok(report)
}

/// How the check of a stretch ended.
type Ending = thread::Result<Result<Option<Divergence>, Error>>;

/// The number and the ending of the first stretch that does not agree as it stands.
fn screen<S: Simulation>(
    mut first: (TickReader<S>, S),
    options: &Options,
    report: &mut Report,
) -> Option<(usize, Ending)> {
    let (recording, threads) = (first.0.recording.clone(), options.thread_count());
    let mut starts = vec![recording.start_entry()];
    let keyframes = recording.keyframe_entries();
    let stride = (keyframes.len() / threads / STRETCHES_PER_THREAD).max(1);
    for &entry in keyframes.iter().step_by(stride).filter(|_| threads > 1) {
        let Entry { tick, offset } = starts[starts.len() - 1];
        let is_long = entry.offset - offset >= STRETCH_BYTES || entry.tick - tick >= STRETCH_TICKS;
        starts.extend((is_long && entry.tick < recording.last_tick()).then_some(entry));
    }
    if let Some(second) = starts.get(1) {
        let (reader, world) = &mut first;
        let early = reader.judge.plays_until.min(second.tick);
        match check(reader, world, early, options, || false) {
            Ok(None) => {}
            ending => return Some((0, Ok(ending))),
        }
    }
    let (next, first_stopped) = (AtomicUsize::new(1), AtomicUsize::new(usize::MAX));
    let check_stretch = |player: &mut Option<(TickReader<S>, S)>, index: usize| {
        let (reader, world) = match player {
            Some(player) => player,
            None => player.insert(TickReader::start(recording.clone(), Purpose::Screen)?),
        };
        if reader.tick() < starts[index].tick
            && let Err(stop) = reader.skip_to(starts[index], world)
        {
            return divergence_of(stop).map(Some);
        }
        let until = starts.get(index + 1).map_or(recording.last_tick(), |next| next.tick);
        check(reader, world, until, options, || first_stopped.load(Relaxed) < index)
    };
    let work = |mut player: Option<(TickReader<S>, S)>, own: Option<usize>| {
        let mut endings = Vec::new();
        let indices = own.into_iter().chain(std::iter::repeat_with(|| next.fetch_add(1, Relaxed)));
        for index in indices.take_while(|&it| it < starts.len().min(first_stopped.load(Relaxed))) {
            let ending = catch_unwind(AssertUnwindSafe(|| check_stretch(&mut player, index)));
            if !matches!(ending, Ok(Ok(None))) {
                first_stopped.fetch_min(index, Relaxed);
            }
            let full = player.as_mut().map(|(reader, _)| std::mem::take(&mut reader.judge.full));
            endings.push((index, ending, full.unwrap_or_default()));
        }
        endings
    };
    let mut endings = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, || work(None, None)).ok();
        let others = Vec::from_iter((1..threads.min(starts.len())).filter_map(spawn));
        let mut endings = work(Some(first), Some(0));
        for other in others {
            endings.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        endings
    });
    endings.sort_by_key(|&(index, ..)| index);
    for (index, ending, full) in endings {
        full.into_iter().for_each(|run| add_run(&mut report.compared_in_full, run));
        if !matches!(ending, Ok(Ok(None))) {
            return Some((index, ending));
        }
    }
    None
}

/// The first divergence from where `reader` stands to `until`.
fn check<S: Simulation>(
    reader: &mut TickReader<S>,
    world: &mut S,
    until: Tick,
    options: &Options,
    is_needless: impl Fn() -> bool,
) -> Result<Option<Divergence>, Error> {
    let header = reader.recording.header().clone();
    reader.horizon = until;
    if let Err(stop) = reader.check_start() {
        return divergence_of(stop).map(Some);
    }
    let mut counted = reader.tick();
    loop {
        let mut resumed = match options.paranoid.then(|| reload(&header, world)).transpose() {
            Ok(resumed) => resumed,
            Err(found) => return Ok(Some(found.with_commands(&reader.commands))),
        };
        if reader.tick() >= until || is_needless() {
            return Ok(None);
        }
        match reader.play(world) {
            Ok(true) => {}
            Ok(false) => return Ok(None),
            Err(stop) => return add_fields(divergence_of(stop)?, reader, world).map(Some),
        }
        if let Some(resumed) = &mut resumed {
            let events = resumed.tick(&reader.commands);
            if let Some(changes) =
                experiment::difference([world, resumed], [&reader.events, &events])
            {
                let mut found = Divergence::new(Cause::Resume, &header, world)
                    .with_systems(fields::systems(world, resumed))
                    .with_commands(&reader.commands);
                found.fields = Some(Fields { tick: found.tick, changes });
                return Ok(Some(found));
            }
        }
        if reader.chunk().is_some_and(|chunk| chunk.ticks_left() == 0) {
            (options.progress)(reader.tick() - std::mem::replace(&mut counted, reader.tick()));
        }
    }
}

fn divergence_of(stop: error::Error) -> Result<Divergence, Error> {
    match stop {
        error::Error::Diverged(found) => Ok(*found),
        error::Error::File(error) => Err(error),
        other => Err(Error::Read(io::Error::other(other))),
    }
}

/// `world` as it is saved and loaded again, which hashes it from scratch.
fn reload<S: Simulation>(header: &Header, world: &S) -> Result<S, Box<Divergence>> {
    let found = || Divergence::new(Cause::Reload, header, world);
    match S::reload(&world.save()) {
        Ok(loaded) if loaded.hash() == world.hash() => Ok(loaded),
        Ok(loaded) => Err(found().with_states(world, &loaded).into()),
        Err(error) => Err(found().with_load_error(&error).into()),
    }
}

/// Plays on to the next keyframe, if there is one, and compares the states there.
fn add_fields<S: Simulation>(
    mut found: Divergence,
    reader: &mut TickReader<S>,
    world: &mut S,
) -> Result<Divergence, Error> {
    if found.cause != Cause::Tick {
        return Ok(found);
    }
    found.played_hash = Some(world.hash());
    while !reader.is_at_keyframe() {
        // A game that has strayed may fail on commands that were meant for another state.
        if !reader.advance()? || attempt(|| reader.apply(world)).is_none() {
            return Ok(found);
        }
    }
    let Some(keyframe) = reader.keyframe().cloned() else { return Ok(found) };
    match reader.judge.restore(&keyframe, world) {
        Ok(recorded) => {
            found.fields =
                Some(Fields { tick: reader.tick(), changes: fields::fields(&recorded, world) })
        }
        // Rules that play otherwise may also refuse the states that the old ones reached.
        Err(Error::Invalid { source, .. }) => return Ok(found.with_load_error(&source)),
        Err(error) => return Err(error),
    }
    Ok(found)
}
