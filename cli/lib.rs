//! Every tool of the `daystep` command, for any deterministic game.
//!
//! A game that implements [`State`], or the fuller [`replay::Simulation`], gets a command of its own, which runs and tests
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

mod boundary;
mod commands;
mod events;
mod game;
mod inherit;
mod input;
mod invocation;
mod notes;
mod output;
mod partition;
mod played;
mod player;
mod protocol;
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
pub use daystep_replay::{ConfigError, NoConfig, Played, State};
#[cfg(feature = "world")]
pub use daystep_sim as sim;
pub use game::{Claims, Game};
pub use invocation::{Invocation, Outcome};
pub use {anyhow, clap, serde_json};

/// The whole of a game's binary: reads the arguments, runs the command, and gives the exit status.
pub fn main<G: Game>() -> ExitCode {
    let run = || commands::run(Vec::new());
    exit_with(boundary::install::<G>().and_then(|()| refusing_too_much(run)))
}

/// The `daystep` command. It plays the game that `--game` or a `daystep.toml` names, or else `G`.
#[doc(hidden)]
pub fn main_for_any_game<G: Game>() -> ExitCode {
    let (arguments, run) = (Vec::from_iter(wild::args_os()), || commands::run(protocol::flags()));
    let program = commands::needs_game(&arguments).then(|| protocol::Program::find(&arguments));
    exit_with(program.unwrap_or(Ok(None)).and_then(|program| {
        match program {
            Some(program) => boundary::install::<protocol::Remote>()
                .and_then(|()| protocol::with_game(program, &arguments, run)),
            None => boundary::install::<G>().and_then(|()| refusing_too_much(run)),
        }
    }))
}

/// Runs a command, and makes an error of a tick that the world gives up for want of memory. That
/// unwinds with an I/O error, through any game that contains the world, where a panic has text.
fn refusing_too_much(run: impl FnOnce() -> anyhow::Result<Outcome>) -> anyhow::Result<Outcome> {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| {
        Err((*payload.downcast::<std::io::Error>().unwrap_or_else(|bug| resume_unwind(bug))).into())
    })
}

fn exit_with(outcome: anyhow::Result<Outcome>) -> ExitCode {
    let outcome = outcome.unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        Outcome::BadInput
    });
    ExitCode::from(outcome as u8)
}
