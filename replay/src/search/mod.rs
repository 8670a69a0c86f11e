//! Finds ticks in a run: those in which a condition holds, and the one that a moment names.

mod moment;
mod spans;

pub use moment::Moment;
pub use spans::find;
