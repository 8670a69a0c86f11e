//! Why a search fails.

use crate::{PathError, playback};

/// Why a search fails.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The run has no such event or note. The text says what it has.
    #[error("{0}")]
    NoSuchMoment(String),
    /// The view can never have a path of the condition.
    #[error(transparent)]
    Path(#[from] PathError),
    /// The run cannot be played.
    #[error(transparent)]
    Playback(#[from] playback::Error),
}
