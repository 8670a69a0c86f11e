//! Compares what a line expects with what a game gives. A bare word takes its type from the value
//! that it is compared with.

use std::cmp::Ordering;

use serde_json::Value;

use super::source::Fault;
use super::tree::{Entry, Kind, Node};
use super::word::{self, Number};
use crate::text::dotted;
use crate::view::{child, part};
use crate::{Simulation, flat};

/// Compares values as one game stores them.
#[derive(Clone, Copy, Debug)]
pub struct Matcher {
    /// The game's [`as_stored`](Simulation::as_stored).
    pub as_stored: fn(&str, f64) -> f64,
    /// How far apart two numbers may be, and still be the same.
    pub tolerance: Option<f64>,
}

impl Matcher {
    pub fn of<S: Simulation>() -> Self {
        Self { as_stored: S::as_stored, tolerance: None }
    }

    /// Whether `actual`, which was found at `path`, is `expected`.
    pub fn is(self, expected: &Node, actual: &Value, path: &str) -> bool {
        match (&expected.kind, actual) {
            (_, Value::Null) => expected.is_null(),
            _ if expected.is_null() => false,
            (Kind::List(items), Value::Array(actual)) => {
                items.len() == actual.len()
                    && items.iter().zip(actual).all(|(item, actual)| self.is(item, actual, path))
            }
            (Kind::Map(entries), Value::Object(fields)) => {
                let present = fields.values().filter(|field| !field.is_null()).count();
                present == entries.iter().filter(|entry| !entry.value.is_null()).count()
                    && self.has_all(entries, actual, path)
            }
            (Kind::Quoted(text), _) => actual == text,
            // Keywords are in lower case, and may be typed in any. An id keeps its case.
            (_, Value::String(actual)) => expected.text().is_some_and(|text| {
                text == actual
                    || text.to_ascii_lowercase() == *actual
                    || word::clock_ms(text).is_some_and(|ms| word::clock_ms(actual) == Some(ms))
                    || word::not_finite(text)
                        .is_some_and(|number| flat::float_word(number) == Some(actual))
            }),
            (_, Value::Bool(actual)) => expected.word().and_then(word::switch) == Some(*actual),
            (_, Value::Number(actual)) => {
                number(expected, path).is_some_and(|typed| self.is_number(typed, actual, path))
            }
            _ => false,
        }
    }

    fn is_number(self, typed: Number, actual: &serde_json::Number, path: &str) -> bool {
        let decimal = typed.decimal();
        // A game that stores an `f32` has only the nearest one to a typed fraction.
        let narrowed = if decimal.fract() == 0.0 { decimal } else { f64::from(decimal as f32) };
        let is_rounded = |stored| stored != decimal && Number::Decimal(stored).equals(actual);
        let is_near = |(tolerance, actual): (f64, f64)| {
            // Binary fractions must not put 0.31 further than 0.01 from 0.3.
            (actual - decimal).abs()
                <= tolerance + 2.0 * f64::EPSILON * actual.abs().max(decimal.abs())
        };
        typed.equals(actual)
            || is_rounded(narrowed)
            || is_rounded((self.as_stored)(path, decimal))
            || self.tolerance.zip(actual.as_f64()).is_some_and(is_near)
    }

    /// Whether `actual` has each of `entries`, whatever else it has.
    pub fn has_all(self, entries: &[Entry], actual: &Value, path: &str) -> bool {
        entries.iter().all(|entry| {
            let field = part(actual, &entry.key).unwrap_or(&Value::Null);
            match entry.parts() {
                Some(inner) => self.has_all(inner, field, &dotted(path, &entry.key)),
                None => self.is(&entry.value, field, &dotted(path, &entry.key)),
            }
        })
    }

    /// How `actual` lies to `expected`, if both are numbers or times of day.
    pub fn order(self, expected: &Node, actual: &Value, path: &str) -> Option<Ordering> {
        let typed = bound(expected, path)?;
        let actual = match actual {
            Value::String(text) if !text.contains(':') => {
                let actual =
                    word::not_finite(text).filter(|&it| flat::float_word(it) == Some(text))?;
                return actual.partial_cmp(&typed.decimal());
            }
            Value::String(face) => {
                return Some(word::clock_ms(face)?.cmp(&word::clock_ms(expected.figure()?)?));
            }
            other => other.as_number()?,
        };
        if typed.decimal().is_finite() && self.is_number(typed, actual, path) {
            return Some(Ordering::Equal);
        }
        match (actual.as_i128(), typed.whole()) {
            (Some(actual), Some(typed)) => Some(actual.cmp(&typed)),
            _ => actual.as_f64()?.partial_cmp(&typed.decimal()),
        }
    }

    /// Whether a list has `wanted` as an item, an object as a key or a text as a part, and whether
    /// it lacks it. Neither is true of a number or a switch, nor of a list with some of several.
    pub fn has_and_lacks(self, wanted: &Node, actual: &Value, path: &str) -> (bool, bool) {
        let has = match (actual, &wanted.kind) {
            (Value::Null, _) => false,
            (Value::Array(items), Kind::List(_)) if items.iter().any(Value::is_array) => {
                items.iter().any(|item| self.is(wanted, item, path))
            }
            (Value::Array(_) | Value::Object(_), Kind::List(several)) => {
                let each = several.iter().map(|one| self.has_and_lacks(one, actual, path));
                return each.fold((true, true), |all, one| (all.0 && one.0, all.1 && one.1));
            }
            (Value::Array(items), _) => items.iter().any(|item| self.is(wanted, item, path)),
            (Value::Object(_), Kind::Word(_) | Kind::Quoted(_) | Kind::Named { .. }) => {
                let mut keys = wanted.text().into_iter().chain(wanted.word());
                keys.any(|key| child(actual, key).is_some_and(|entry| !entry.is_null()))
            }
            (Value::String(text), Kind::Word(_) | Kind::Quoted(_) | Kind::Named { .. }) => {
                wanted.text().is_some_and(|wanted| text.contains(wanted))
            }
            _ => return (false, false),
        };
        (has, !has)
    }
}

/// The number that `node` stands for at `path`. A time of day stands for its milliseconds, or in a
/// field whose name ends in `hours` or `hour` for its hours.
pub fn number(node: &Node, path: &str) -> Option<Number> {
    number_in(node.figure()?, path)
}

/// The value of a `within`.
pub fn tolerance(node: &Node) -> Result<f64, Fault> {
    let tolerance = node.number()?.map(Number::decimal).filter(|&it| it >= 0.0);
    tolerance.ok_or_else(|| Fault::new(node.span, "`within` needs a number, as in within=0.01"))
}

/// What an order compares with, which may be infinity.
pub fn bound(node: &Node, path: &str) -> Option<Number> {
    let infinite = || word::not_finite(node.figure()?).filter(|it| it.is_infinite());
    number(node, path).or_else(|| infinite().map(Number::Decimal))
}

pub fn number_in(text: &str, path: &str) -> Option<Number> {
    const HOUR_MS: f64 = 3_600_000.0;
    Number::read(text).ok().flatten().or_else(|| {
        let ms = word::clock_ms(text)?;
        let is_hours = path.to_ascii_lowercase().trim_end_matches('s').ends_with("hour");
        Some(if is_hours { Number::Decimal(ms as f64 / HOUR_MS) } else { Number::Whole(ms.into()) })
    })
}
