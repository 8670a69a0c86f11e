//! One field that differs, and how changes are put into words. However large the states, the words
//! stay short.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::text;

/// A list this short is a position or a colour, and is shown whole.
const TUPLE_ITEMS: usize = 4;

const MAX_ROWS: usize = 20;
const MAX_VALUE_CHARS: usize = 72;
const MAX_PATH_CHARS: usize = 100;

/// A field with its value on each side.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its dotted path in the view.
    pub path: String,
    /// Its value in the first state, or in the recording.
    pub old: Value,
    /// Its value in the second state, or as played now.
    pub new: Value,
}

impl Change {
    /// `old -> new`, or for a set what was removed and added.
    fn words(&self) -> String {
        match (&self.old, &self.new) {
            (Value::Array(old), Value::Array(new)) if are_sets(old, new) => {
                let sides = ["removed", "added"].into_iter().zip(unshared(old, new));
                let parts = sides.filter(|(_, items)| !items.is_empty());
                let parts: Vec<_> =
                    parts.map(|(verb, items)| format!("{verb} {}", brief(&items.into()))).collect();
                parts.join(", ")
            }
            (old, new) => format!("{} -> {}", brief(old), brief(new)),
        }
    }

    fn brief_path(&self) -> String {
        text::safe(&text::clip(&self.path, MAX_PATH_CHARS)).into()
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.brief_path(), self.words())
    }
}

/// Aligned lines for the first changes, and one that counts the rest.
pub fn table(changes: &[Change]) -> Vec<String> {
    let (shown, rest) = changes.split_at(changes.len().min(MAX_ROWS));
    let width = shown.iter().map(|change| change.brief_path().chars().count()).max().unwrap_or(0);
    let rows =
        shown.iter().map(|change| format!("{:width$}  {}", change.brief_path(), change.words()));
    rows.chain((!rest.is_empty()).then(|| format!("and {} more", rest.len()))).collect()
}

/// The items that only `old` has, and those that only `new` has, each in their order.
///
/// An item counts as often as it occurs. Lists that differ only in order give nothing.
pub fn unshared(old: &[Value], new: &[Value]) -> [Vec<Value>; 2] {
    [(old, new), (new, old)].map(|(own, other)| {
        let mut counts = HashMap::<&Value, usize>::new();
        for item in other {
            *counts.entry(item).or_default() += 1;
        }
        let mut unmatched = Vec::new();
        for item in own {
            match counts.get_mut(item) {
                Some(count @ 1..) => *count -= 1,
                _ => unmatched.push(item.clone()),
            }
        }
        unmatched
    })
}

/// Whether two lists make one change, rather than one for each place in them.
pub(super) fn reads_whole(old: &[Value], new: &[Value]) -> bool {
    let is_tuple = |items: &[Value]| {
        items.len() <= TUPLE_ITEMS && !items.iter().any(|item| item.is_object() || item.is_array())
    };
    are_sets(old, new) || (is_tuple(old) && is_tuple(new))
}

fn are_sets(old: &[Value], new: &[Value]) -> bool {
    let ascends = |ids: &[Value]| {
        ids.iter().all(Value::is_u64) && ids.is_sorted_by(|a, b| a.as_u64() < b.as_u64())
    };
    (old.len() != new.len() || old.len() > TUPLE_ITEMS) && ascends(old) && ascends(new)
}

fn brief(value: &Value) -> String {
    text::clip(&value.to_string(), MAX_VALUE_CHARS).into()
}
