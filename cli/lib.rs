//! Every tool of the `daystep` command, for any deterministic game.
//!
//! A game that implements [`replay::Simulation`] gets a command of its own, which runs and tests
//! scripts, verifies, compares and explains recordings, hosts matches and shows them in a browser:
//!
//! ```no_run
//! # fn whole_binary<Sokoban: daystep::Game>() -> std::process::ExitCode {
//! // impl daystep::Game for Sokoban {}
//! daystep::main::<Sokoban>()
//! # }
//! ```
//!
//! Every item of [`Game`] has a default. The feature `world`, which is on by default, adds daystep's
//! own world and its map importers; a game that has no use for them turns it off.

mod commands;
mod events;
mod game;
mod inherit;
mod input;
mod invocation;
mod other_build;
mod output;
mod partition;
mod player;
mod recordings;
mod run;
pub mod scene;
mod session;
mod start;
mod start_file;
mod terminal;
mod trials;
mod verdict;
mod viewer;
mod words;
#[cfg(feature = "world")]
mod world;

use std::process::ExitCode;

pub use daystep_replay as replay;
#[cfg(feature = "world")]
pub use daystep_sim as sim;
pub use game::{Claims, Game};
pub use invocation::{Invocation, Outcome};
pub use {anyhow, clap, serde_json};

/// The whole of a game's binary: reads the arguments, runs the command, and gives the exit status.
pub fn main<G: Game>() -> ExitCode {
    let outcome = commands::run::<G>().unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        Outcome::BadInput
    });
    ExitCode::from(outcome as u8)
}
