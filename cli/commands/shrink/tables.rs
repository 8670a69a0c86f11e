//! Drops the entries of the config's tables that a failure does not need, such as the hundreds of
//! kinds in a map's data. Plain settings always stay.

use std::collections::BTreeSet;

use anyhow::Result;
use daystep_replay::script::Script;
use daystep_replay::{Schedule, flat, shrink};
use daystep_sim::World;
use serde_json::Value;

use crate::hunt::transcript;

/// A table's name, and an id in it.
type Entry = (String, String);

/// `start` with the fewest entries under which it still `fails`, and how many runs that took.
pub fn trim(
    start: &World,
    mut fails: impl FnMut(&World) -> Result<bool>,
) -> Result<(World, usize)> {
    if !transcript::is_fresh(start) {
        return Ok((start.clone(), 0));
    }
    let all = entries(&flat::config(start.config()));
    let with_only = |kept: &Schedule<Entry>| {
        let kept = BTreeSet::from_iter(kept.iter().map(|(_, entry)| entry));
        without(start, all.iter().filter(|entry| !kept.contains(entry)))
    };
    let listed = all.iter().map(|entry| (1, entry.clone())).collect();
    let shrunk =
        shrink::minimize(&listed, |kept| with_only(kept).map_or(Ok(false), |it| fails(&it)))?;
    Ok((with_only(&shrunk.schedule).unwrap_or_else(|| start.clone()), shrunk.runs))
}

fn entries(config: &Value) -> Vec<Entry> {
    let tables = config.as_object().into_iter().flatten();
    let entries = tables.flat_map(|(table, entries)| {
        let records = entries.as_object().into_iter().flatten().filter(|(_, it)| it.is_object());
        records.map(move |(id, _)| (table.clone(), id.clone()))
    });
    entries.collect()
}

/// A fresh world, unless the config is not valid without them.
fn without<'a>(start: &World, dropped: impl Iterator<Item = &'a Entry>) -> Option<World> {
    let mut config = flat::config(start.config());
    dropped.for_each(|(table, id)| config[table][id] = Value::Null);
    Script::<World>::default().start(None, &config).ok()
}
