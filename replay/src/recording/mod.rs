//! Recordings: a starting state, then every tick's commands with a check of what came of them.
//!
//! They are written and read as streams. One that is cut short opens up to its last whole chunk,
//! and damage is never mistaken for a cut or for a divergence.

pub(crate) mod chunk;
mod divergence;
mod index;
mod reader;
mod recorder;
pub(crate) mod reel;
mod rewrite;
mod spacing;
mod stream;
mod stretch;
mod verify;

pub use divergence::{Cause, Divergence};
pub use reader::Recording;
pub use recorder::Recorder;
pub use rewrite::{Inputs, fork, rerecord};
pub use verify::{Options, Report, verify};
