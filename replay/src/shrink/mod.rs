//! Cuts a failing run down to the few commands that matter. Commands are only ever dropped: those
//! that stay keep their ticks and their order.
//!
//! ```
//! use std::convert::Infallible;
//! use daystep_replay::{Schedule, shrink};
//!
//! let schedule: Schedule<u64> = (1..=1000).map(|tick| (tick, tick * 10)).collect();
//! let has = |run: &Schedule<u64>, command| run.iter().any(|(_, &own)| own == command);
//! let shrunk = shrink::minimize(&schedule, |run| Ok::<_, Infallible>(has(run, 70) && has(run, 9000)))?;
//! assert_eq!(Vec::from_iter(shrunk.schedule.iter()), [(7, &70), (900, &9000)]);
//! # Ok::<(), Infallible>(())
//! ```

mod contrast;
mod reduce;

use std::collections::HashMap;

use crate::{Schedule, Tick};
use reduce::reduce;

/// What came of playing some of the commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It fails as the whole run does.
    Fails,
    /// The check that failed now holds.
    Passes,
    /// It fails in another way.
    Other,
}

/// What is left of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shrunk<C> {
    /// The commands that matter.
    pub schedule: Schedule<C>,
    /// From [`isolate`], the places in `schedule`'s order of play without which the run passes.
    /// It is empty unless a run with no commands fails too.
    pub culprits: Vec<usize>,
    /// How many runs it took.
    pub runs: usize,
}

/// Leaves commands of which no one can be dropped while `fails` stays true.
///
/// `schedule` itself must fail, and `fails` must be deterministic. Its first error ends the search.
/// Where k of n commands matter, it takes about 2k·log₂n runs, most of them short.
pub fn minimize<C: Clone, E>(
    schedule: &Schedule<C>,
    mut fails: impl FnMut(&Schedule<C>) -> Result<bool, E>,
) -> Result<Shrunk<C>, E> {
    let judge = |run: &_| Ok(if fails(run)? { Verdict::Fails } else { Verdict::Other });
    let mut trials = Trials::new(schedule, judge);
    let kept = reduce(trials.all(), |kept| Ok(trials.judge(kept)? == Verdict::Fails))?;
    Ok(trials.into_shrunk(&kept, &[]))
}

/// As [`minimize`], for a check that a run with no commands may fail too, which would say nothing.
///
/// In that case it leaves commands that fail, and that pass without their
/// [`culprits`](Shrunk::culprits). If it finds no part of the run that passes, it leaves none.
pub fn isolate<C: Clone, E>(
    schedule: &Schedule<C>,
    judge: impl FnMut(&Schedule<C>) -> Result<Verdict, E>,
) -> Result<Shrunk<C>, E> {
    let mut trials = Trials::new(schedule, judge);
    let all = trials.all();
    let (kept, culprits) = match trials.judge(&[])? {
        Verdict::Fails => contrast::find(&all, |kept| trials.judge(kept))?.unwrap_or_default(),
        _ => (reduce(all, |kept| Ok(trials.judge(kept)? == Verdict::Fails))?, Vec::new()),
    };
    Ok(trials.into_shrunk(&kept, &culprits))
}

/// Plays parts of a run, each at most once. A part is a rising list of places in the order of play.
struct Trials<'a, C, F> {
    commands: Vec<(Tick, &'a C)>,
    play: F,
    verdicts: HashMap<blake3::Hash, Verdict>,
}

impl<'a, C: Clone, E, F: FnMut(&Schedule<C>) -> Result<Verdict, E>> Trials<'a, C, F> {
    fn new(schedule: &'a Schedule<C>, play: F) -> Self {
        Self { commands: schedule.iter().collect(), play, verdicts: HashMap::new() }
    }

    fn all(&self) -> Vec<usize> {
        (0..self.commands.len()).collect()
    }

    fn judge(&mut self, part: &[usize]) -> Result<Verdict, E> {
        let key = blake3::hash(&Vec::from_iter(part.iter().flat_map(|place| place.to_le_bytes())));
        if let Some(&known) = self.verdicts.get(&key) {
            return Ok(known);
        }
        let schedule = self.schedule(part);
        let verdict = (self.play)(&schedule)?;
        self.verdicts.insert(key, verdict);
        Ok(verdict)
    }

    fn schedule(&self, part: &[usize]) -> Schedule<C> {
        let commands = part.iter().map(|&place| self.commands[place]);
        commands.map(|(tick, command)| (tick, command.clone())).collect()
    }

    fn into_shrunk(self, kept: &[usize], culprits: &[usize]) -> Shrunk<C> {
        Shrunk {
            schedule: self.schedule(kept),
            culprits: culprits.iter().filter_map(|place| kept.binary_search(place).ok()).collect(),
            runs: self.verdicts.len(),
        }
    }
}
