//! Plays one trial as far as the first thing that goes wrong, and tells whether two such things are
//! the same.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use crate::script::{Checks, Failure, Mismatch, Observer, Runner, ScriptError};
use crate::sync::panic_text;
use crate::{Schedule, Simulation, Tick, text};

/// What went wrong in a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// A line of the script failed.
    Failure(Box<Failure>),
    /// The game panicked, or its process died or fell silent.
    #[non_exhaustive]
    Panic {
        /// The tick that was being played.
        tick: Tick,
        /// What the panic said.
        message: String,
    },
    /// Something went wrong once, and did not when the same commands were played again.
    #[non_exhaustive]
    Once {
        /// The tick in which it went wrong.
        tick: Tick,
    },
}

impl Fault {
    /// The tick in which it showed.
    pub fn tick(&self) -> Tick {
        match self {
            Self::Failure(failure) => failure.tick,
            Self::Panic { tick, .. } | Self::Once { tick } => *tick,
        }
    }

    /// What went wrong. Only the game's own report may take several lines.
    pub fn summary(&self) -> String {
        match self {
            Self::Failure(failure) => failure.summary(),
            Self::Panic { tick, message } => {
                let lines = Vec::from_iter(message.lines().map(text::safe));
                format!("at tick {tick}, the game failed: {}", lines.join("\n"))
            }
            Self::Once { tick } => {
                format!("at tick {tick}, a run went wrong, but not when it was played again")
            }
        }
    }

    /// Whether it has the same wrong value, count or message as `other`.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        use Mismatch::{Count, Repeat, Resume};
        match (self, other) {
            (Self::Failure(one), Self::Failure(other)) => match (&one.mismatch, &other.mismatch) {
                (Count { actual: one, .. }, Count { actual: other, .. }) => one == other,
                (Repeat { .. }, Repeat { .. }) | (Resume { .. }, Resume { .. }) => true,
                (one, other) => one == other,
            },
            (Self::Panic { message: one, .. }, Self::Panic { message: other, .. }) => {
                gist(one) == gist(other)
            }
            _ => false,
        }
    }

    /// Whether it fails the same line as `other`, with a value of the same type that is wrong in the
    /// same direction. So a player that is missing altogether is not like one that sees too much.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        use Mismatch::{Condition, Count, Never};
        let (Self::Failure(own), Self::Failure(that)) = (self, other) else {
            return self.is_same(other);
        };
        let same_type =
            |a: &Value, b: &Value| std::mem::discriminant(a) == std::mem::discriminant(b);
        match (&own.mismatch, &that.mismatch) {
            (Count { actual: one, expected, .. }, Count { actual: other, .. }) => {
                one.cmp(expected) == other.cmp(expected)
            }
            (
                Mismatch::Value { actual: one, expected, .. },
                Mismatch::Value { actual: other, .. },
            ) => same_type(one, other) && exceeds(one, expected) == exceeds(other, expected),
            (Condition { actual: one, .. }, Condition { actual: other, .. })
            | (Never { actual: one, .. }, Never { actual: other, .. }) => same_type(one, other),
            _ => self.is_same(other),
        }
    }
}

/// The first and last lines of a panic's message, without their numbers: those are lengths and
/// indices, which shrink too. Between them may lie whatever else the game has printed.
fn gist(message: &str) -> [String; 2] {
    let mut lines = message.lines().filter(|line| !line.trim().is_empty());
    [lines.next(), lines.next_back()].map(|line| {
        line.unwrap_or_default().replace(|c: char| c.is_ascii_digit() || "-.".contains(c), "")
    })
}

/// Whether a number is too great, or a list has an item too many.
fn exceeds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Array(actual), Value::Array(expected)) => {
            actual.iter().any(|it| !expected.contains(it))
        }
        _ => actual.as_f64() > expected.as_f64(),
    }
}

type NewObserver<'a, S> = dyn Fn(&S) -> Option<Box<dyn Observer<S>>> + Sync + 'a;

/// How a search reaches its caller.
pub struct Hooks<'a, S> {
    pub(crate) observer: &'a NewObserver<'a, S>,
    pub(crate) goes_on: &'a (dyn Fn() -> bool + Sync),
    pub(crate) progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl<S> Default for Hooks<'_, S> {
    fn default() -> Self {
        Self { observer: &|_| None, goes_on: &|| true, progress: &|_, _| () }
    }
}

impl<'a, S> Hooks<'a, S> {
    /// Gives each trial an [`Observer`], made from its first state.
    pub fn observer(self, observer: &'a NewObserver<'a, S>) -> Self {
        Self { observer, ..self }
    }

    /// Asks before each trial whether to go on. At a no, the search gives what it has so far.
    pub fn before_run(self, goes_on: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { goes_on, ..self }
    }

    /// After each trial of a shrink, tells how many there have been, and the fewest commands so far.
    pub fn after_run(self, progress: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { progress, ..self }
    }
}

/// What came of a trial.
pub struct Trial {
    pub fault: Option<Fault>,
    /// The first rejection that no line accounts for.
    pub rejection: Option<Failure>,
    /// Whether a line had nothing to compare, which is neither a fault of the game nor a pass.
    pub is_empty: bool,
}

pub fn play<S: Simulation>(
    mut world: S,
    schedule: &Schedule<S::Command>,
    checks: &Checks,
    until: Tick,
    hooks: &Hooks<S>,
) -> Result<Trial, ScriptError> {
    let mut tick = world.timeline().tick;
    let played = catch(|| {
        let mut runner = Runner::checking(checks.clone(), &world, (hooks.observer)(&world))?;
        while tick < until && runner.report().failures.is_empty() {
            foresee(&mut world, schedule, until);
            tick += 1;
            runner.step_with(&mut world, schedule.at(tick))?;
        }
        Ok::<_, ScriptError>(runner.finish())
    });
    Ok(match played {
        Err(message) => {
            Trial { fault: Some(Fault::Panic { tick, message }), rejection: None, is_empty: false }
        }
        Ok(report) => {
            let report = report?;
            let fault = report.failures.into_iter().next().map(|it| Fault::Failure(it.into()));
            let is_empty = !checks.is_empty() && !report.empty.is_empty();
            Trial { fault, rejection: report.rejections.into_iter().next(), is_empty }
        }
    })
}

/// Call it before each tick. Now and then it tells a game in another process what is coming.
pub fn foresee<S: Simulation>(world: &mut S, schedule: &Schedule<S::Command>, until: Tick) {
    const STRETCH: Tick = 64;
    let now = world.timeline().tick;
    if now.is_multiple_of(STRETCH) {
        let ticks = now + 1..=until.min(now.saturating_add(STRETCH));
        world.foresee(&Vec::from_iter(ticks.map(|tick| schedule.at(tick))));
    }
}

/// Gives the message of a panic in `work`. What `work` was changing must not be used after one.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| panic_text(&*payload))
}
