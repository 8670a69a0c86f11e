//! What is said of a damaged place in a recording that was opened all the same.

use std::fmt;

use serde::Serialize;

use crate::Tick;

/// One damaged place in a recording. It displays as a sentence that reads on from the file's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Damage {
    /// Where the first block at fault starts.
    pub offset: u64,
    /// What is wrong with that block.
    pub problem: String,
    /// The last tick before it that can be reached.
    pub last_good_tick: Option<Tick>,
    /// The first tick after it that can be reached.
    pub next_good_tick: Option<Tick>,
    /// Whether every tick is known to have survived it, as when only a keyframe is damaged.
    pub is_harmless: bool,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "damaged at byte {}: {}", self.offset, self.problem)?;
        match (self.last_good_tick, self.next_good_tick) {
            _ if self.is_harmless => write!(f, "; no tick is lost"),
            (Some(last), Some(next)) => {
                write!(f, "; the last good tick is {last}, and it goes on from tick {next}")
            }
            (Some(last), None) => write!(f, "; the last good tick is {last}"),
            (None, Some(next)) => write!(f, "; the first good tick is {next}"),
            (None, None) => Ok(()),
        }
    }
}
