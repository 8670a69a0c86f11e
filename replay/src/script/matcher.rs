//! Compares what a line expects with what a game gives. A bare word takes its type from the value
//! that it is compared with.

use std::cmp::Ordering;

use serde_json::Value;

use super::tree::{Entry, Kind, Node};
use super::word::{self, Number};

/// Holds a game's [`as_stored`](crate::Simulation::as_stored).
#[derive(Clone, Copy, Debug)]
pub struct Matcher(pub fn(&str, f64) -> f64);

impl Matcher {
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
            (_, Value::String(actual)) => expected
                .text()
                .is_some_and(|text| text == actual || text.to_ascii_lowercase() == *actual),
            (_, Value::Bool(actual)) => expected.word().and_then(word::switch) == Some(*actual),
            (_, Value::Number(actual)) => self.is_number(expected, actual, path),
            _ => false,
        }
    }

    fn is_number(self, expected: &Node, actual: &serde_json::Number, path: &str) -> bool {
        number(expected, path).is_some_and(|typed| {
            let stored = self.0(path, typed.decimal());
            typed.equals(actual)
                || (stored != typed.decimal() && Number::Decimal(stored).equals(actual))
        })
    }

    /// Whether `actual` has each of `entries`, whatever else it has.
    pub fn has_all(self, entries: &[Entry], actual: &Value, path: &str) -> bool {
        entries.iter().all(|entry| {
            let field = part(actual, &entry.key).unwrap_or(&Value::Null);
            match entry.parts() {
                Some(inner) => self.has_all(inner, field, &join(path, &entry.key)),
                None => self.is(&entry.value, field, &join(path, &entry.key)),
            }
        })
    }

    /// How `actual` lies to `expected`, if both are numbers or times of day.
    pub fn order(self, expected: &Node, actual: &Value, path: &str) -> Option<Ordering> {
        let typed = number(expected, path)?;
        let actual = match actual {
            Value::String(face) => {
                return Some(word::clock_ms(face)?.cmp(&word::clock_ms(expected.figure()?)?));
            }
            other => other.as_number()?,
        };
        if self.is_number(expected, actual, path) {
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
                keys.any(|key| member(actual, key).is_some_and(|entry| !entry.is_null()))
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

pub fn number_in(text: &str, path: &str) -> Option<Number> {
    const HOUR_MS: f64 = 3_600_000.0;
    Number::read(text).ok().flatten().or_else(|| {
        let ms = word::clock_ms(text)?;
        let is_hours = path.to_ascii_lowercase().trim_end_matches('s').ends_with("hour");
        Some(if is_hours { Number::Decimal(ms as f64 / HOUR_MS) } else { Number::Whole(ms.into()) })
    })
}

fn member<'a>(of: &'a Value, key: &str) -> Option<&'a Value> {
    match of {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => of.get(key).or_else(|| of.get(key.to_ascii_lowercase())),
    }
}

/// What lies under a key, or else under a dotted path.
pub fn part<'a>(of: &'a Value, path: &str) -> Option<&'a Value> {
    member(of, path).or_else(|| path.split('.').try_fold(of, member))
}

pub fn join(path: &str, more: &str) -> String {
    [path, if path.is_empty() || more.is_empty() { "" } else { "." }, more].concat()
}
