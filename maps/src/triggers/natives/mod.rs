//! The game's functions, for JASS, for Lua and for the lines of a scenario alike. To add one, write
//! one row in the file of its subject: its names, what it changes, and its function.

mod areas;
mod clock;
mod data;
mod groups;
mod players;
mod row;
mod triggers;
mod units;
mod unwritten;

pub use self::data::hash;
use super::effect::Native;
use super::state::Run;
use super::value::Type;

pub fn find(name: &str) -> (Native, Run) {
    let all = [
        clock::find,
        triggers::find,
        units::find,
        groups::find,
        players::find,
        areas::find,
        data::find,
    ];
    let found = all.into_iter().find_map(|find| find(name));
    let (effect, run) = found.unwrap_or_else(|| unwritten::by_name(name));
    (
        Native { name: name.into(), effect, returns: Type::Other(0), is_written: found.is_some() },
        run,
    )
}
