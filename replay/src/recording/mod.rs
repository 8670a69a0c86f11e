//! Recordings: a starting state, then every tick's commands with a check of what came of them.
//!
//! They are written and read as streams. One that is cut short opens up to its last whole chunk,
//! and damage is never mistaken for a cut or for a divergence.

pub(crate) mod chunk;
mod index;
pub(crate) mod reader;
mod recorder;
mod spacing;
pub(crate) mod stream;

pub use reader::Recording;
pub use recorder::Recorder;
