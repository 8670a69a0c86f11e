//! The fields in which two states differ.

use serde_json::{Map, Value};

use super::change::{self, Change};
use crate::{Hash, Simulation, tree};

/// The fields that differ between two states at one tick.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Fields {
    /// The tick of the states.
    pub tick: crate::Tick,
    /// Empty if the states are the same.
    pub changes: Vec<Change>,
}

/// The fields of the view that differ, or where it shows none, those of the stored state.
pub fn fields<S: Simulation>(old: &S, new: &S) -> Vec<Change> {
    if old.hash() == new.hash() {
        return Vec::new();
    }
    let view = |world: &S| world.view("").unwrap_or_default();
    let mut changes = views(&view(old), &view(new));
    if changes.is_empty() {
        changes = values("state", &stored(old), &stored(new));
    }
    if changes.is_empty() {
        changes = values("hash", &hex(&old.hash()).into(), &hex(&new.hash()).into());
    }
    changes
}

/// The fields that differ between two whole views. `hash` is left out, since it says nothing.
pub fn views(old: &Value, new: &Value) -> Vec<Change> {
    let mut changes = values("", old, new);
    changes.retain(|change| change.path != "hash");
    changes
}

/// The fields that differ between two trees that stand at `path`. What one lacks reads `null`.
pub fn values(path: &str, old: &Value, new: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    compare(path, old, new, &mut changes);
    changes
}

/// A hash as 64 hex digits.
pub fn hex(hash: &Hash) -> String {
    blake3::Hash::from_bytes(*hash).to_string()
}

/// The names of the systems whose digests differ.
pub(crate) fn systems<S: Simulation>(old: &S, new: &S) -> Vec<String> {
    let digests = S::identity().systems.iter().zip(old.digests().zip(new.digests()));
    digests.filter(|(_, (old, new))| old != new).map(|(&name, _)| name.into()).collect()
}

/// The stored state as a tree, or `null` if there is no way to read it.
pub(crate) fn stored(world: &impl Simulation) -> Value {
    world.view("state").ok().or_else(|| tree::value(&world.save())).unwrap_or_default()
}

fn compare(path: &str, old: &Value, new: &Value, changes: &mut Vec<Change>) {
    let mut descend = |key: &dyn std::fmt::Display, old: Option<&Value>, new: Option<&Value>| {
        let (old, new) = (old.unwrap_or(&Value::Null), new.unwrap_or(&Value::Null));
        if old != new {
            compare(&crate::text::dotted(path, &key.to_string()), old, new, changes);
        }
    };
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            keys_of_both(old, new).for_each(|key| descend(key, old.get(key), new.get(key)));
        }
        (Value::Array(old), Value::Array(new)) if !change::reads_whole(old, new) => {
            (0..old.len().max(new.len())).for_each(|i| descend(&i, old.get(i), new.get(i)));
        }
        // `5.0` is `5`.
        _ if old == new || tree::digest(old) == tree::digest(new) => {}
        _ => changes.push(Change { path: path.into(), old: old.clone(), new: new.clone() }),
    }
}

fn keys_of_both<'a>(
    old: &'a Map<String, Value>,
    new: &'a Map<String, Value>,
) -> impl Iterator<Item = &'a String> {
    old.keys().chain(new.keys().filter(|&key| !old.contains_key(key)))
}
