//! Shrinks a run to its first fault. Every trial checks the very line that will be written.

use std::io::Write;
use std::path::Path;

use super::fault::{self, Fault, Hooks};
use super::reduce::SHORT;
use super::start::Start;
use super::{Error, Shrunk, Verdict, isolate, minimize_until, trim_config};
use crate::script::{Checks, Mismatch, Plan, Writer};
use crate::{Schedule, Simulation, Tick};

/// In a run of more commands than this, the search for the exact value is given up if it has not
/// halved the run after playing `PATIENCE` times as many commands as the run has.
const LONG: usize = 500;
const PATIENCE: usize = 8;

/// A fault, cut down.
#[non_exhaustive]
pub struct Finding<S: Simulation> {
    /// The starting state, without the config's entries that the fault does not need.
    pub start: S,
    /// How many commands there were up to the fault.
    pub commands_before: usize,
    /// The commands that are left.
    pub shrunk: Shrunk<S::Command>,
    /// How they fail.
    pub fault: Fault,
    /// Whether that is with the wrong value of the whole run. If not, keeping the value needed too
    /// many commands, and the same line fails with another.
    pub is_exact: bool,
    /// What trials were held against.
    checks: Checks,
    /// Whether the failing line itself says which rejections its tick has.
    forbids_rejection: bool,
}

/// Shrinks a script to its first failure or panic, or else its first unexpected rejection. It gives
/// `None` if the script passes. With `must_be_exact`, the wrong value is kept at any cost.
pub fn script<S: Simulation>(
    start: &S,
    plan: &Plan<S::Command>,
    must_be_exact: bool,
    hooks: &Hooks<S>,
) -> Result<Option<Finding<S>>, Error> {
    let world = Start::of(start).world()?;
    let trial = fault::play(world, &plan.schedule, &plan.checks, plan.last_tick, hooks)?;
    let fault = trial.fault.or(trial.rejection.map(|it| Fault::Failure(it.into())));
    let shrink =
        |fault| Finding::of(start, &plan.schedule, &plan.checks, fault, must_be_exact, hooks);
    fault.map(shrink).transpose()
}

/// The commands that can have led to a fault in `last`.
pub fn up_to<C: Clone>(last: Tick, schedule: &Schedule<C>) -> Schedule<C> {
    let in_time = schedule.iter().take_while(|&(tick, _)| tick <= last);
    in_time.map(|(tick, command)| (tick, command.clone())).collect()
}

impl<S: Simulation> Finding<S> {
    /// Shrinks the `fault` that `schedule` gives under `checks`.
    pub(crate) fn of(
        start: &S,
        schedule: &Schedule<S::Command>,
        checks: &Checks,
        fault: Fault,
        must_be_exact: bool,
        hooks: &Hooks<S>,
    ) -> Result<Self, Error> {
        let (origin, whole) = (Start::of(start), up_to(fault.tick(), schedule));
        let forbids_rejection = matches!(&fault, Fault::Failure(it) if matches!(it.mismatch, Mismatch::Rejection { .. }));
        let mut search = Search { checks: Checks::default(), fault, is_exact: true, hooks };
        search.checks = match &search.fault {
            Fault::Failure(failure) => Checks::restating::<S>(failure, start.timeline())?,
            Fault::Panic { .. } if search.judge(&origin, &whole)? == Verdict::Fails => {
                Checks::default()
            }
            _ => checks.clone(),
        };
        if forbids_rejection {
            search.fault = search.play(&origin, &whole)?.unwrap_or(search.fault);
        }
        let mut shrunk = match search.fault {
            Fault::Once { .. } => Shrunk::whole(whole.clone()),
            _ => search.commands(&origin, &whole, must_be_exact)?,
        };
        let (start, runs) = search.config(origin.world()?, &shrunk)?;
        shrunk.runs += runs;
        let fault = search.play(&Start::of(&start), &shrunk.schedule)?;
        Ok(Self {
            commands_before: whole.iter().count(),
            fault: fault.unwrap_or(Fault::Once { tick: search.fault.tick() }),
            is_exact: search.is_exact,
            checks: search.checks,
            start,
            shrunk,
            forbids_rejection,
        })
    }

    /// Writes it as a script that fails. `save` is as [`Writer::start`] takes it.
    pub fn write(&self, script: &mut Writer<impl Write>, save: Option<&Path>) -> Result<(), Error> {
        let tick = self.fault.tick();
        let has_ended = self.forbids_rejection || !matches!(self.fault, Fault::Failure(_));
        script.start(&self.start, save)?;
        self.shrunk.write(script, &self.start, tick.saturating_sub(has_ended.into()))?;
        match &self.fault {
            Fault::Failure(failure) => script.restate(failure)?,
            _ => {
                script.checks(&self.checks)?;
                script.end(tick)?;
            }
        }
        Ok(())
    }
}

impl<C: serde::Serialize> Shrunk<C> {
    /// Writes the commands, and expects the rejections that they give from `start` up to the tick
    /// `rejections_until`, so that those do not fail the script.
    pub fn write<S: Simulation<Command = C>>(
        &self,
        script: &mut Writer<impl Write>,
        start: &S,
        rejections_until: Tick,
    ) -> Result<(), Error> {
        let (mut world, mut places) = (Start::of(start).world()?, 0..);
        let last = self.schedule.last_tick().unwrap_or_default().max(rejections_until);
        for tick in start.timeline().tick + 1..=last {
            for (command, place) in self.schedule.at(tick).iter().zip(&mut places) {
                if self.culprits.contains(&place) {
                    let others =
                        if self.culprits.len() > 1 { " and the others so marked" } else { "" };
                    script.comment(&format!("It passes without the next command{others}."))?;
                }
                script.command(tick, command)?;
            }
            if tick <= rejections_until {
                script.rejections(tick, &world.tick(self.schedule.at(tick)))?;
            }
        }
        Ok(())
    }
}

struct Search<'a, S> {
    checks: Checks,
    fault: Fault,
    is_exact: bool,
    hooks: &'a Hooks<'a, S>,
}

impl<S: Simulation> Search<'_, S> {
    fn play(
        &self,
        start: &Start<S>,
        commands: &Schedule<S::Command>,
    ) -> Result<Option<Fault>, Error> {
        Ok(fault::play(start.world()?, commands, &self.checks, self.fault.tick(), self.hooks)?
            .fault)
    }

    fn judge(&self, start: &Start<S>, commands: &Schedule<S::Command>) -> Result<Verdict, Error> {
        let is_kept = if self.is_exact { Fault::is_same } else { Fault::is_like };
        Ok(match self.play(start, commands)? {
            None => Verdict::Passes,
            Some(found) if is_kept(&found, &self.fault) => Verdict::Fails,
            Some(_) => Verdict::Other,
        })
    }

    fn commands(
        &mut self,
        start: &Start<S>,
        whole: &Schedule<S::Command>,
        must_be_exact: bool,
    ) -> Result<Shrunk<S::Command>, Error> {
        if self.judge(start, &Schedule::default())? == Verdict::Fails {
            return self.contrast(start, whole);
        }
        let count = |shrunk: &Shrunk<_>| shrunk.schedule.iter().count();
        let exact = self.minimize(start, whole, !must_be_exact)?;
        if must_be_exact || count(&exact) <= SHORT || !(self.hooks.goes_on)() {
            return Ok(exact);
        }
        self.is_exact = false;
        let mut best = self.minimize(start, &exact.schedule, false)?;
        let mut runs = exact.runs + best.runs;
        if count(&best) > count(&exact) / 2 {
            self.is_exact = true;
            best = exact;
            if !best.is_finished {
                best = self.minimize(start, &best.schedule, false)?;
                runs += best.runs;
            }
        }
        Ok(Shrunk { runs, ..best })
    }

    fn minimize(
        &self,
        start: &Start<S>,
        commands: &Schedule<S::Command>,
        may_give_up: bool,
    ) -> Result<Shrunk<S::Command>, Error> {
        let all = commands.iter().count();
        let (mut played, mut fewest) = (0, all);
        minimize_until(commands, |trial| {
            let is_stuck = may_give_up && all > LONG && played > PATIENCE * all && fewest > all / 2;
            if is_stuck || !(self.hooks.goes_on)() {
                return Ok(None);
            }
            let (count, fails) =
                (trial.iter().count(), self.judge(start, trial)? == Verdict::Fails);
            (played, fewest) = (played + count, if fails { fewest.min(count) } else { fewest });
            Ok(Some(fails))
        })
    }

    /// For a fault that a run with no commands has too.
    fn contrast(
        &self,
        start: &Start<S>,
        whole: &Schedule<S::Command>,
    ) -> Result<Shrunk<S::Command>, Error> {
        let found = isolate(whole, |trial| match (self.hooks.goes_on)() {
            true => self.judge(start, trial).map_err(Some),
            false => Err(None),
        });
        let stopped = || Shrunk { is_finished: false, ..Shrunk::whole(whole.clone()) };
        found.or_else(|error| error.map_or_else(|| Ok(stopped()), Err))
    }

    fn config(&self, start: S, shrunk: &Shrunk<S::Command>) -> Result<(S, usize), Error> {
        let kept =
            shrunk.schedule.iter().enumerate().filter(|(at, _)| !shrunk.culprits.contains(at));
        let innocent = kept.map(|(_, (tick, command))| (tick, command.clone())).collect();
        trim_config(start, |start| {
            let start = Start::of(start);
            Ok(shrunk.is_finished
                && !matches!(self.fault, Fault::Once { .. })
                && (self.hooks.goes_on)()
                && self.judge(&start, &shrunk.schedule)? == Verdict::Fails
                && (shrunk.culprits.is_empty()
                    || self.judge(&start, &innocent)? == Verdict::Passes))
        })
    }
}
