//! Why playing stops short. Users know this type as `playback::Error`.

use std::ops::RangeInclusive;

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
    /// The tick lies in a hole of a damaged recording.
    #[error("it is damaged between ticks {before} and {after}, so it has no tick {tick}")]
    Lost {
        /// The tick that was asked for.
        tick: Tick,
        /// The last good tick before the hole.
        before: Tick,
        /// The first after it.
        after: Tick,
    },
}

/// The one of a run's `spans` that holds `tick`. There is at least one span.
pub(crate) fn span_of(
    tick: Tick,
    spans: &[RangeInclusive<Tick>],
) -> Result<RangeInclusive<Tick>, Error> {
    let (earlier, later) = spans.split_at(spans.partition_point(|span| *span.start() <= tick));
    match (earlier.last(), later.first()) {
        (Some(span), _) if span.contains(&tick) => Ok(span.clone()),
        (Some(span), Some(next)) => {
            Err(Error::Lost { tick, before: *span.end(), after: *next.start() })
        }
        (Some(span), None) => Err(Error::PastEnd { tick, last: *span.end() }),
        (None, _) => Err(Error::BeforeStart { tick, first: *spans[0].start() }),
    }
}
