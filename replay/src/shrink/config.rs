//! Drops the entries of the config's tables that a failure does not need, such as the hundreds of
//! kinds in a map's data. Plain settings always stay.

use serde_json::Value;

use super::minimize;
use crate::script::{Script, is_fresh};
use crate::{Schedule, Simulation, flat};

/// The keys that lead to an entry.
type Entry = Vec<String>;

/// `start` with the fewest entries in its config's tables under which it still `fails`, and how many
/// runs that took. A state that is not fresh stays as it is.
pub fn trim_config<S: Simulation, E>(
    start: S,
    mut fails: impl FnMut(&S) -> Result<bool, E>,
) -> Result<(S, usize), E> {
    let (config, mut all) = (flat::config(start.config()), Vec::new());
    find_entries(&config, &flat::config(&S::Config::default()), &[], &mut all);
    if all.is_empty() || !is_fresh(&start) {
        return Ok((start, 0));
    }
    // A config may not be valid without some of them.
    let with_only = |kept: &Schedule<usize>| {
        let mut config = config.clone();
        for (_, entry) in
            all.iter().enumerate().filter(|(at, _)| kept.at(1).binary_search(at).is_err())
        {
            *entry.iter().fold(&mut config, |table, key| &mut table[key]) = Value::Null;
        }
        Script::<S>::default().start(None, &config).ok()
    };
    let listed = (0..all.len()).map(|at| (1, at)).collect();
    let shrunk = minimize(&listed, |kept| with_only(kept).map_or(Ok(false), |it| fails(&it)))?;
    Ok((with_only(&shrunk.schedule).unwrap_or(start), shrunk.runs))
}

/// An entry is a record that the default config lacks, inside a table.
fn find_entries(config: &Value, default: &Value, path: &[String], found: &mut Vec<Entry>) {
    for (key, inner) in config.as_object().into_iter().flatten() {
        let own = [path, std::slice::from_ref(key)].concat();
        // An empty table may be left out of the default, which has settings beside it.
        let is_in_table = !path.is_empty() && default.as_object().is_none_or(|it| it.is_empty());
        if !is_in_table {
            find_entries(inner, &default[key], &own, found);
        } else if inner.is_object() {
            found.push(own);
        }
    }
}
