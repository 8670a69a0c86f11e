//! Finds ticks in a run: those in which a condition holds, and the one that an event or a note names.

mod error;
mod moment;
mod spans;

pub use error::Error;
pub use moment::{Moment, MomentError};
pub use spans::find;
