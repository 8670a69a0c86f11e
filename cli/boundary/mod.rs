//! The one boundary between the tools and a game.
//!
//! The tools are compiled once, for [`AnyGame`]. It hands every call to the `Rules` of the one
//! game that this process was started for, which are all that is compiled for each game.

mod codec;
mod item;
mod observer;
#[macro_use]
mod rules;
mod world;
// It uses the macros of `rules`, and so comes after.
mod forward;

pub use item::{AnyCommand, AnyConfig, AnyEvent};
pub use rules::install;
pub use world::AnyGame;
