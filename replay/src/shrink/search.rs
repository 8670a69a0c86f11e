//! The stages that cut one fault down. Every trial checks the very line that will be written.

use std::cell::Cell;
use std::cmp::min_by_key;
use std::collections::HashMap;

use super::case::{Case, Halt, KeptWait, Simplifier};
use super::contrast::Verdict;
use super::fault::{self, Fault, Hooks};
use super::reduce::reduce;
use super::start::Start;
use super::trials::{Shrunk, isolate, minimize_until};
use super::{commands, config};
use crate::script::{Checks, Mismatch, ScriptError};
use crate::{Schedule, Simulation, Tick, flat};

/// A result of no more commands than this is good enough.
const SHORT: usize = 10;
/// A search that has another to fall back on is given up if it has not halved the run after playing
/// `PATIENCE` times as many commands as the run has.
const PATIENCE: usize = 8;
/// Only in a run of more commands than this is the exact value given up so early.
const LONG: usize = 500;

pub struct Search<'a, S: Simulation> {
    pub checks: Checks,
    /// What every trial is compared with.
    pub fault: Fault,
    /// The last tick of a trial.
    pub until: Tick,
    /// Whether a trial must fail with the same value.
    pub is_exact: bool,
    pub hooks: &'a Hooks<'a, S>,
    pub runs: Cell<usize>,
    /// The fewest commands that have been seen to fail.
    pub fewest: Cell<usize>,
}

impl<S: Simulation> Search<'_, S> {
    pub fn play(
        &self,
        start: &Start<S>,
        commands: &Schedule<S::Command>,
    ) -> Result<Option<Fault>, ScriptError> {
        Ok(fault::play(start.world()?, commands, &self.checks, self.until, self.hooks)?.fault)
    }

    pub fn judge(
        &self,
        start: &Start<S>,
        commands: &Schedule<S::Command>,
    ) -> Result<Verdict, ScriptError> {
        self.judge_by((&self.checks, self.until), start, commands)
    }

    fn judge_by(
        &self,
        (checks, until): (&Checks, Tick),
        start: &Start<S>,
        commands: &Schedule<S::Command>,
    ) -> Result<Verdict, ScriptError> {
        let is_kept = if self.is_exact { Fault::is_same } else { Fault::is_like };
        let trial = fault::play(start.world()?, commands, checks, until, self.hooks)?;
        let verdict = match trial.fault {
            Some(found) if is_kept(&found, &self.fault) => Verdict::Fails,
            None if !trial.is_empty => Verdict::Passes,
            _ => Verdict::Other,
        };
        let count = commands.iter().count();
        if verdict == Verdict::Fails && count > 0 {
            self.fewest.update(|fewest| fewest.min(count));
        }
        self.runs.update(|runs| runs + 1);
        (self.hooks.progress)(self.runs.get(), self.fewest.get());
        Ok(verdict)
    }

    fn goes_on(&self) -> Result<(), Halt<ScriptError>> {
        (self.hooks.goes_on)().then_some(()).ok_or(None)
    }

    /// Drops commands.
    pub fn commands(
        &mut self,
        start: &Start<S>,
        whole: &Schedule<S::Command>,
        must_be_exact: bool,
    ) -> Result<Shrunk<S::Command>, ScriptError> {
        if self.judge(start, &Schedule::default())? == Verdict::Fails {
            return self.contrast(start, whole);
        }
        let count = |shrunk: &Shrunk<_>| shrunk.schedule.iter().count();
        let may_relax = |commands: &Schedule<_>| !must_be_exact && commands.iter().count() > LONG;
        let plain = self.spelt_out(start, whole)?;
        let mut exact = self.minimize(start, whole, plain.is_some() || may_relax(whole))?;
        // Later searches go on from this, which is not always the shortest.
        let mut rest = exact.schedule.clone();
        if let Some(plain) = plain.filter(|_| count(&exact) > SHORT || !exact.is_finished) {
            let other = self.minimize(start, &plain, may_relax(whole))?;
            if count(&other) < count(&exact) || !other.is_finished {
                rest = other.schedule.clone();
            }
            exact = min_by_key(exact, other, count);
        }
        if !must_be_exact && count(&exact) > SHORT {
            self.is_exact = false;
            let alike = self.minimize(start, &rest, false)?;
            if count(&alike) <= count(&exact) / 2 {
                return Ok(alike);
            }
            self.is_exact = true;
        }
        if exact.is_finished {
            return Ok(exact);
        }
        let last = self.minimize(start, &rest, false)?;
        Ok(Shrunk { is_finished: last.is_finished, ..min_by_key(last, exact, count) })
    }

    /// The same run in commands that do not depend on each other, if the game has such.
    fn spelt_out(
        &self,
        start: &Start<S>,
        whole: &Schedule<S::Command>,
    ) -> Result<Option<Schedule<S::Command>>, ScriptError> {
        let mut world = start.world()?;
        let Ok(Some(plain)) = fault::catch(|| world.spell_out(whole, self.until)) else {
            return Ok(None);
        };
        Ok((self.judge(start, &plain)? == Verdict::Fails).then_some(plain))
    }

    fn minimize(
        &self,
        start: &Start<S>,
        commands: &Schedule<S::Command>,
        may_give_up: bool,
    ) -> Result<Shrunk<S::Command>, ScriptError> {
        let all = commands.iter().count();
        let (mut played, mut fewest) = (0, all);
        let mut fails = |trial: &Schedule<_>| {
            let is_stuck = may_give_up && played > PATIENCE * all && fewest > all / 2;
            if is_stuck || self.goes_on().is_err() {
                return Ok(None);
            }
            let (count, fails) =
                (trial.iter().count(), self.judge(start, trial)? == Verdict::Fails);
            (played, fewest) = (played + count, if fails { fewest.min(count) } else { fewest });
            Ok(Some(fails))
        };
        minimize_until(&drop_subjects(commands, &mut fails)?, fails)
    }

    /// For a fault that a run with no commands has too.
    fn contrast(
        &self,
        start: &Start<S>,
        whole: &Schedule<S::Command>,
    ) -> Result<Shrunk<S::Command>, ScriptError> {
        let found = isolate(whole, |trial| {
            self.goes_on().and_then(|()| self.judge(start, trial).map_err(Some))
        });
        let stopped = || Shrunk { is_finished: false, ..Shrunk::whole(whole.clone()) };
        found.or_else(|error| error.map_or_else(|| Ok(stopped()), Err))
    }

    /// Makes the config, the ticks and the values simple. What it has reached stays in `start`,
    /// `shrunk` and itself, however it ends.
    pub fn simplify(
        &mut self,
        start: &mut S,
        shrunk: &mut Shrunk<S::Command>,
    ) -> Result<(), Halt<ScriptError>> {
        let marks = self.checks.ticks().into_iter().chain([self.until]);
        let marks = Vec::from_iter(std::collections::BTreeSet::from_iter(marks));
        let case = Case::new(&shrunk.schedule, &shrunk.culprits, marks.clone());
        let moved = |case: &Case<S::Command>| {
            let to = |tick| marks.binary_search(&tick).map_or(tick, |place| case.marks[place]);
            (self.checks.moved(to), to(self.until))
        };
        let fails = |start: &Start<S>, case: &Case<S::Command>| {
            self.goes_on()?;
            let (checks, until) = moved(case);
            let judge = |commands| self.judge_by((&checks, until), start, &commands).map_err(Some);
            // It must still be the commands that make it fail, and not the line's new tick.
            let others = case.lines.iter().filter(|line| !line.is_culprit);
            let others = others.map(|line| (line.tick, line.command.clone()));
            Ok(judge(case.schedule())? == Verdict::Fails
                && match (shrunk.culprits.is_empty(), shrunk.schedule.last_tick()) {
                    (false, _) => judge(others.collect())? == Verdict::Passes,
                    (true, Some(_)) => {
                        self.is_of_any_run() || judge(Schedule::default())? != Verdict::Fails
                    }
                    (true, None) => true,
                })
        };
        // With no commands, nothing would show that the line had come to fail for another reason.
        let is_blind = case.lines.is_empty() && !self.is_of_any_run();
        config::trim(start, is_blind, |world| fails(&Start::of(world), &case))?;
        if is_blind {
            return Ok(());
        }
        let (origin, mut verdicts) = (Start::of(start), HashMap::new());
        let mut simplifier = Simplifier {
            best: case,
            first_tick: start.timeline().tick + 1,
            kept_wait: self.kept_wait(),
            fails: &mut |case| match verdicts.get(&commands::identity(case)) {
                Some(&known) => Ok(known),
                None => fails(&origin, case)
                    .inspect(|&it| _ = verdicts.insert(commands::identity(case), it)),
            },
        };
        let ending = commands::passes::<S, _>(&mut simplifier);
        let best = simplifier.best;
        // Simpler commands may need less config.
        let ending =
            ending.and_then(|()| config::trim(start, false, |it| fails(&Start::of(it), &best)));
        (self.checks, self.until) = moved(&best);
        (shrunk.schedule, shrunk.culprits) = (best.schedule(), best.culprits());
        ending
    }

    /// Whether the fault is one in whatever run it shows: a panic, or a run that is not deterministic.
    fn is_of_any_run(&self) -> bool {
        let Fault::Failure(failure) = &self.fault else { return true };
        matches!(failure.mismatch, Mismatch::Repeat { .. } | Mismatch::Resume { .. })
    }

    fn kept_wait(&self) -> KeptWait {
        let Fault::Failure(failure) = &self.fault else { return KeptWait::None };
        match failure.mismatch {
            Mismatch::Count { expected, actual, .. } if actual < expected => KeptWait::Window,
            Mismatch::Never { .. } => KeptWait::Window,
            Mismatch::Value { .. } | Mismatch::Condition { .. } if !self.is_always() => {
                KeptWait::Last
            }
            _ => KeptWait::None,
        }
    }

    fn is_always(&self) -> bool {
        !self.checks.only_always().is_empty()
    }

    /// Whether the line sets a bound, so that any value past it shows the fault, and the nearest
    /// shows it best.
    pub fn is_bound(&self) -> bool {
        self.is_always()
            || matches!(&self.fault, Fault::Failure(it) if matches!(it.mismatch, Mismatch::Condition { .. }))
    }
}

/// Drops all the commands about one thing together. A command's first field usually names its
/// subject, whose commands lie far apart and need each other.
fn drop_subjects<C: Clone + serde::Serialize>(
    all: &Schedule<C>,
    fails: &mut impl FnMut(&Schedule<C>) -> Result<Option<bool>, ScriptError>,
) -> Result<Schedule<C>, ScriptError> {
    let mut known = HashMap::new();
    let subjects = Vec::from_iter(all.iter().map(|(_, command)| {
        let flat = flat::command(command);
        let first = flat.as_object().and_then(|fields| fields.iter().nth(1));
        let next = known.len();
        *known.entry(first.map(|(key, value)| (key.clone(), value.clone()))).or_insert(next)
    }));
    let mut fewest = all.clone();
    if subjects.len() <= SHORT || known.len() * 2 > subjects.len() {
        return Ok(fewest);
    }
    let ending = reduce((0..known.len()).collect(), |kept| {
        let own = all.iter().zip(&subjects).filter(|(_, it)| kept.binary_search(it).is_ok());
        let trial: Schedule<C> = own.map(|((tick, command), _)| (tick, command.clone())).collect();
        let is_failing = fails(&trial).map_err(Some)?.ok_or(None)?;
        if is_failing && trial.iter().count() < fewest.iter().count() {
            fewest = trial;
        }
        Ok(is_failing)
    });
    ending.err().flatten().map_or(Ok(fewest), Err)
}
