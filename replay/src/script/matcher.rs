//! Compares what a line expects with what a game gives. A bare word takes its type from the value
//! that it is compared with.

use std::borrow::Cow;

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
            (_, Value::Number(actual)) => match expected.number() {
                Ok(Some(typed)) => {
                    typed.equals(actual)
                        || self.rounded(typed, path).is_some_and(|n| n.equals(actual))
                }
                _ => {
                    expected.word().and_then(word::clock_ms).is_some_and(|ms| *actual == ms.into())
                }
            },
            _ => false,
        }
    }

    /// Whether `actual` has each of `entries`, whatever else it has.
    pub fn has_all(self, entries: &[Entry], actual: &Value, path: &str) -> bool {
        entries.iter().all(|Entry { key, value, dotted, .. }| {
            let field = actual.get(key).unwrap_or_else(|| &actual[key.to_ascii_lowercase()]);
            let path: Cow<str> =
                if path.is_empty() { key.into() } else { format!("{path}.{key}").into() };
            match value.entries() {
                Some(inner) if *dotted => self.has_all(inner, field, &path),
                _ => self.is(value, field, &path),
            }
        })
    }

    /// What the game would store for `typed`, if that is another number.
    pub fn rounded(self, typed: Number, path: &str) -> Option<Number> {
        let stored = self.0(path, typed.decimal());
        (stored != typed.decimal()).then_some(Number::Decimal(stored))
    }
}
