//! Plays one trial as far as the first thing that goes wrong, and tells whether two such things are
//! the same.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use super::Error;
use crate::script::{Checks, Failure, Mismatch, Observer, Runner};
use crate::{Schedule, Simulation, Tick, text};

/// What went wrong in a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// A line of the script failed.
    Failure(Box<Failure>),
    /// The game panicked.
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

    /// What went wrong, on one line.
    pub fn summary(&self) -> String {
        match self {
            Self::Failure(failure) => failure.summary(),
            Self::Panic { tick, message } => {
                format!(
                    "at tick {tick}, the game panics: {}",
                    text::safe(&text::clip(message, 400))
                )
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
            // The numbers in a panic's message are lengths and indices, which shrink too.
            (Self::Panic { message: one, .. }, Self::Panic { message: other, .. }) => {
                let is_word = |c: &char| !c.is_ascii_digit();
                one.chars().filter(is_word).eq(other.chars().filter(is_word))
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
}

impl<S> Default for Hooks<'_, S> {
    fn default() -> Self {
        Self { observer: &|_| None, goes_on: &|| true }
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
}

/// What came of a trial.
pub struct Trial {
    pub fault: Option<Fault>,
    /// The first rejection that no line accounts for.
    pub rejection: Option<Failure>,
}

pub fn play<S: Simulation>(
    mut world: S,
    schedule: &Schedule<S::Command>,
    checks: &Checks,
    until: Tick,
    hooks: &Hooks<S>,
) -> Result<Trial, Error> {
    let mut tick = world.timeline().tick;
    let played = catch(|| {
        let mut runner = Runner::checking(checks.clone(), &world, (hooks.observer)(&world))?;
        while tick < until && runner.report().failures.is_empty() {
            tick += 1;
            runner.step_with(&mut world, schedule.at(tick))?;
        }
        Ok::<_, Error>(runner.finish())
    });
    Ok(match played {
        Err(message) => Trial { fault: Some(Fault::Panic { tick, message }), rejection: None },
        Ok(report) => {
            let report = report?;
            let fault = report.failures.into_iter().next().map(|it| Fault::Failure(it.into()));
            Trial { fault, rejection: report.rejections.into_iter().next() }
        }
    })
}

/// Gives the message of a panic in `work`. What `work` was changing must not be used after one.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message").into()
    })
}
