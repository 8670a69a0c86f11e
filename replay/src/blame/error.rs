//! Why a question gets no answer.

use crate::{PathError, StateError, playback};

/// Why a question gets no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The words are no question, or name no moment of the run. The text says what is wrong.
    #[error("{0}")]
    Question(String),
    /// The view can never have the path.
    #[error(transparent)]
    Path(#[from] PathError),
    /// The run cannot be played.
    #[error(transparent)]
    Playback(#[from] playback::Error),
    /// A state is copied by saving and loading it, and the game refused its own save.
    #[error("the game cannot load a state that it has just saved: {0}")]
    Copy(#[from] StateError),
    /// The game has no search of its own, and leaves the question to [`answer`](super::answer).
    #[error("this game does not search its past itself")]
    NotOffered,
}

impl Error {
    /// Refuses a question.
    pub fn question(problem: impl std::fmt::Display) -> Self {
        Self::Question(problem.to_string())
    }
}
