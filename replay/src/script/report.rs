//! What came of a script's expectations.

use std::fmt;

use serde_json::Value;

use super::source::Place;
use super::spell;
use crate::{Tick, text};

/// A [`Checker`](super::Checker)'s findings.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// How many expectations held.
    pub passed: usize,
    /// Those that did not, by tick.
    pub failures: Vec<Failure>,
    /// The first 100 rejections that no expectation or snapshot accounts for.
    pub rejections: Vec<Failure>,
    /// The expectations that the run ended too early for.
    pub unchecked: Vec<Place>,
    /// How many expectations lay before the tick that the run began at.
    pub skipped: usize,
    /// The text of the snapshot, if the script has a `snapshot` line.
    pub snapshot: Option<String>,
}

impl Report {
    pub(super) fn judge(&mut self, failure: Option<Failure>) {
        self.passed += usize::from(failure.is_none());
        self.failures.extend(failure);
    }
}

/// Something that a script did not expect. It displays with its line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// The tick after which it was known.
    pub tick: Tick,
    /// The expectation, or the rejected command if a line of that tick gave it.
    pub place: Option<Place>,
    /// What was expected and what was found. It is the same wherever the line stands.
    pub mismatch: Mismatch,
    /// The expectation as `.day` text that stands alone, with its ticks. For a rejection, it is one
    /// that forbids it.
    pub restated: String,
}

/// How a run differed from what a script expected.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mismatch {
    /// An `expect`.
    #[non_exhaustive]
    Value {
        /// The view path.
        path: String,
        /// What the line says.
        expected: Value,
        /// What the view says.
        actual: Value,
    },
    /// An `expect_event`.
    #[non_exhaustive]
    Count {
        /// The event's name and the fields asked for, as a flat event.
        event: Value,
        /// The first tick counted.
        from: Tick,
        /// How many the line asks for.
        expected: u64,
        /// How many there were.
        actual: u64,
        /// The last few events that had the name but not the fields, with their ticks.
        near_misses: Vec<(Tick, Value)>,
    },
    /// A command was rejected.
    #[non_exhaustive]
    Rejection {
        /// The flat `rejected` event.
        event: Value,
    },
}

impl Failure {
    /// What went wrong, on one line and without the place.
    pub fn summary(&self) -> String {
        let tick = self.tick;
        match &self.mismatch {
            Mismatch::Value { path, expected, actual } => {
                let (expected, actual) = (spell::value(expected), spell::value(actual));
                format!(
                    "at tick {tick}, {} is {}, not {}",
                    clip(path),
                    clip(&actual),
                    clip(&expected)
                )
            }
            Mismatch::Count { event, from, expected, actual, .. } => {
                let ticks = if *from == tick {
                    format!("at tick {tick}")
                } else {
                    format!("in ticks {from} to {tick}")
                };
                let times = if *actual == 1 { "time" } else { "times" };
                format!(
                    "{ticks}, `{}` came {actual} {times}, not {expected}",
                    clip(&spell::event(event))
                )
            }
            Mismatch::Rejection { event } => {
                format!("at tick {tick}, nothing expects `{}`", clip(&spell::event(event)))
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some(place) => place.explain(f, &self.summary())?,
            None => f.write_str(&self.summary())?,
        }
        match &self.mismatch {
            Mismatch::Count { near_misses, expected, actual, .. } if actual < expected => {
                near_misses.iter().try_for_each(|(tick, event)| {
                    write!(f, "\n  tick {tick} had: {}", clip(&spell::event(event)))
                })
            }
            _ => Ok(()),
        }
    }
}

/// A value may be a list of thousands.
fn clip(text: &str) -> String {
    text::clip(text, 400).into()
}
