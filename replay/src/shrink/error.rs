//! Why a failure cannot be searched for, or written down.

use crate::StateError;
use crate::script::ScriptError;

/// Why a failure cannot be searched for, or written down.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A line cannot be checked.
    #[error(transparent)]
    Script(#[from] ScriptError),
    /// The starting state cannot be made again.
    #[error("the game cannot load a state that it has just saved: {0}")]
    Start(#[from] StateError),
    /// The script cannot be written.
    #[error(transparent)]
    Write(#[from] std::io::Error),
}
