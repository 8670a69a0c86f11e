//! The game's functions, for JASS, for Lua and for the lines of a scenario alike. To add one, write
//! one row in the file of its subject: its names, what it changes, and its function.

/// Makes `find`, which looks up a native among rows of `names => effect, |engine, arguments| body;`.
macro_rules! natives {
    ($name:ident; $($names:pat $(if $guard:expr)? => $effect:expr, |$e:pat_param, $a:pat_param| $body:expr;)*) => {
        pub fn find($name: &str) -> Option<(Effect, Run)> {
            match $name {
                $($names $(if $guard)? => {
                    let run: Run = |$e, $a| Value::from($body);
                    Some(($effect, run))
                })*
                _ => None,
            }
        }
    };
}

mod areas;
mod clock;
mod data;
mod groups;
mod players;
mod triggers;
mod units;
mod unwritten;

use std::ops::Index;

pub use self::data::hash;
use super::effect::Effect::{self, Changes, Edits, Hurts, Notes, Nothing};
use super::effect::{Native, Part};
use super::state::objects::Object;
use super::state::{Arguments, Engine, Run};
use super::value::*;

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

impl Index<usize> for Arguments<'_> {
    type Output = Value;

    fn index(&self, at: usize) -> &Value {
        static NULL: Value = Value::NULL;
        self.values.get(at).unwrap_or(&NULL)
    }
}

impl Arguments<'_> {
    fn name(&self) -> &str {
        &self.native.name
    }

    fn side(&self, at: usize) -> Option<u8> {
        let side = self[at].handle().checked_sub(FIRST_HANDLE + 1)?;
        (side < SIDES as u32).then_some(side as u8)
    }

    /// The place that starts at this argument, which is a location if the native's name says so.
    fn place(&self, engine: &Engine, at: usize) -> [f32; 2] {
        let [x, y, ..] = match self.name().contains("Loc") {
            true => engine.rect(self[at].handle()),
            false => [self[at].real(), self[at + 1].real(), 0.0, 0.0],
        };
        [x, y].map(|it| if it.is_finite() { it } else { 0.0 })
    }

    /// The argument after such a place.
    fn after_place(&self, at: usize) -> &Value {
        &self[at + 2 - usize::from(self.name().contains("Loc"))]
    }
}
