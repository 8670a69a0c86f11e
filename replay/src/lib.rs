//! Scripts, saves, recordings, seeking, diffing and lockstep for any deterministic simulation.
//!
//! A game implements [`Simulation`] and gets the rest. With the default feature `sim`,
//! `daystep_sim::World` implements it already.

pub mod codec;
pub mod diff;
pub mod file;
pub mod flat;
#[cfg(feature = "lockstep")]
pub mod lockstep;
pub mod playback;
pub mod recording;
pub mod save;
mod schedule;
pub mod script;
pub mod shrink;
mod simulation;
pub mod text;
#[cfg(feature = "sim")]
pub mod world;

pub use codec::{Codec, MessagePack};
pub use schedule::Schedule;
pub use simulation::{
    ConfigError, Digest, Expansion, Hash, LineError, NameCounts, PathError, Simulation, StateError,
    Tick, Timeline,
};
