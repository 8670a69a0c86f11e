//! Why playing stops short. Users know this type as `playback::Error`.

use super::divergence::Divergence;
use crate::{Tick, file};

/// Why a run cannot be played to a tick.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The recording cannot be read.
    #[error(transparent)]
    File(#[from] file::Error),
    /// This build plays the recording otherwise. The world is as this build left it.
    #[error("{0}")]
    Diverged(Box<Divergence>),
    /// The tick comes before the run.
    #[error("it starts at tick {first}, so it has no tick {tick}")]
    BeforeStart {
        /// The tick that was asked for.
        tick: Tick,
        /// The run's first.
        first: Tick,
    },
    /// The tick comes after the recording.
    #[error("it ends at tick {last}, so it has no tick {tick}")]
    PastEnd {
        /// The tick that was asked for.
        tick: Tick,
        /// The recording's last.
        last: Tick,
    },
}

impl Error {
    pub(crate) fn unless_within(
        tick: Tick,
        ticks: std::ops::RangeInclusive<Tick>,
    ) -> Result<(), Self> {
        match ticks.into_inner() {
            (first, _) if tick < first => Err(Self::BeforeStart { tick, first }),
            (_, last) if tick > last => Err(Self::PastEnd { tick, last }),
            _ => Ok(()),
        }
    }
}
