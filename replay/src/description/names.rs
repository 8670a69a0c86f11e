//! serde and the tools want names that last for ever, so each different one that a game gives is kept once.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::flat::Misfit;
use crate::sync::lock;

/// A game that makes up a new name in every tick must not fill the memory.
const MAX_BYTES: usize = 4 << 20;

/// `name`, for as long as the program runs.
pub fn keep(name: &str) -> Result<&'static str, Misfit> {
    static KEPT: Mutex<(BTreeSet<&str>, usize)> = Mutex::new((BTreeSet::new(), 0));
    let (names, bytes) = &mut *lock(&KEPT);
    if let Some(known) = names.get(name) {
        return Ok(known);
    }
    if *bytes + name.len() > MAX_BYTES {
        return Err(Misfit::new("the game's different names are past the limit of 4 MiB"));
    }
    let new = &*String::from(name).leak();
    *bytes += new.len();
    names.insert(new);
    Ok(new)
}
