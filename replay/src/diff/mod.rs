//! Where two states, or two runs, differ. States with different hashes always show a field.

pub(crate) mod change;
pub(crate) mod fields;
mod runs;

pub use change::{Change, table, unshared};
pub use fields::{Fields, fields, hex, values, views};
pub use runs::{FirstDifference, RunError, first_behaviour_difference, first_difference, states};

use crate::playback::Playback;
use crate::{Simulation, Tick};

/// The old name of [`FirstDifference`].
#[deprecated = "renamed to `FirstDifference`"]
pub type Parting = FirstDifference;

/// The old name of [`first_difference`].
#[deprecated = "renamed to `first_difference`"]
pub fn first_parting<S: Simulation>(
    runs: [&mut Playback<S>; 2],
    ticks: std::ops::RangeInclusive<Tick>,
    progress: impl FnMut(),
) -> Result<Option<FirstDifference>, RunError> {
    first_difference(runs, ticks, progress)
}
