//! What a row of natives is written with.

use std::ops::Index;

pub use crate::triggers::effect::Effect::{self, Changes, Edits, Hurts, Notes, Nothing};
pub use crate::triggers::effect::Part;
pub use crate::triggers::state::objects::Object;
pub use crate::triggers::state::{Arguments, Engine, Run};
pub use crate::triggers::value::*;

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
pub(super) use natives;

impl Index<usize> for Arguments<'_> {
    type Output = Value;

    fn index(&self, at: usize) -> &Value {
        static NULL: Value = Value::NULL;
        self.values.get(at).unwrap_or(&NULL)
    }
}

impl Arguments<'_> {
    pub fn name(&self) -> &str {
        &self.native.name
    }

    pub fn side(&self, at: usize) -> Option<u8> {
        let side = self[at].handle().checked_sub(FIRST_HANDLE + 1)?;
        (side < SIDES as u32).then_some(side as u8)
    }

    /// The place that starts at this argument, which is a location if the native's name says so.
    pub fn place(&self, engine: &Engine, at: usize) -> [f32; 2] {
        let [x, y, ..] = match self.name().contains("Loc") {
            true => engine.rect(self[at].handle()),
            false => [self[at].real(), self[at + 1].real(), 0.0, 0.0],
        };
        [x, y].map(|it| if it.is_finite() { it } else { 0.0 })
    }

    /// The argument after such a place.
    pub fn after_place(&self, at: usize) -> &Value {
        &self[at + 2 - usize::from(self.name().contains("Loc"))]
    }
}
