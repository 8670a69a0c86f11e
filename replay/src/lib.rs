//! Scripts, saves, recordings, seeking, diffing and lockstep for any deterministic simulation.
//!
//! A game implements [`Simulation`]: how to start, tick, save, load and show itself. All else here is
//! generic over that trait. The example `sokoban` is a whole game that uses it.
//!
//! # A tour
//!
//! The game keeps its own loop and its own world, and shows each tick to a recorder. The recording
//! can then be checked against any later build, and opened at any tick.
//!
//! ```
//! use daystep_replay::playback::Playback;
//! use daystep_replay::recording::{self, Options, Recorder, Recording};
//! use daystep_replay::{Schedule, Simulation, diff, save};
//!
//! fn tour<S: Simulation>(inputs: &Schedule<S::Command>) -> Result<(), Box<dyn std::error::Error>> {
//!     // Record, here in memory. `Recorder::create` writes a file that survives a crash.
//!     let mut world = S::new(S::Config::default())?;
//!     let mut recorder = Recorder::new(Vec::new(), &world)?;
//!     for tick in 1..=100 {
//!         let events = world.tick(inputs.at(tick));
//!         recorder.record(&world, inputs.at(tick), &events)?;
//!     }
//!     let bytes = recorder.finish(&world)?;
//!
//!     // Verify. A divergence names its tick, commands, systems and fields; damage is an `Err`.
//!     let report = recording::verify::<S>(&bytes[..], &Options::default())?;
//!     assert_eq!(report.divergence, None);
//!
//!     // Seek, and see what changed from there to the end.
//!     let mut playback = Playback::<S>::recorded(Recording::from_bytes(bytes)?)?;
//!     playback.seek(40)?;
//!     for change in diff::fields(playback.world(), &world) {
//!         println!("{change}");
//!     }
//!
//!     // Save and load. A save of an older format is migrated as it loads.
//!     let loaded = save::from_reader::<S>(&save::to_bytes(&world, &[])?[..])?;
//!     assert_eq!(loaded.world.hash(), world.hash());
//!     Ok(())
//! }
//! # #[cfg(feature = "sim")]
//! tour::<daystep_sim::World>(&Schedule::from_iter([
//!     (50, daystep_sim::Command::SetWeather { weather: 8 }),
//! ]))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | see |
//! | --- | --- |
//! | save and load, with bytes of the game's own attached | [`save`] |
//! | record, verify, or give a past another future | [`recording`] |
//! | step and seek through a recording, a script or a save | [`playback`] |
//! | find where two states or two runs differ | [`diff`] |
//! | cut a failing run down to the commands that matter | [`shrink`] |
//! | read scripts with expectations, in the game's own commands | [`script`] |
//! | print commands and events as JSON, or as script lines | [`flat`], [`script::format`] |
//! | pack commands more tightly than MessagePack does | [`Codec`] |
//! | tell files apart, and learn what is wrong with one | [`file`](mod@file) |
//!
//! # Features
//!
//! | feature | default | adds |
//! | --- | --- | --- |
//! | `sim` | on | `Simulation` for `daystep_sim::World`. Another game turns it off |
//! | `lockstep` | off | the module `lockstep`: one world on several machines, over any transport |

pub mod blame;
mod codec;
pub mod description;
pub mod diff;
mod digest;
pub mod explore;
pub mod file;
pub mod flat;
pub mod frozen;
#[cfg(feature = "lockstep")]
pub mod lockstep;
pub mod nest;
mod observer;
pub mod playback;
mod played;
pub mod recording;
mod refusal;
pub mod save;
mod schedule;
pub mod script;
pub mod search;
pub mod shrink;
mod simulation;
#[doc(hidden)]
pub mod sync;
pub mod text;
mod timeline;
pub mod tree;
mod view;
#[cfg(feature = "sim")]
pub mod world;

pub use codec::{Codec, MessagePack};
pub use digest::{Digest, Hash};
pub use observer::{read_path, read_through};
pub use played::{NoConfig, Played, State, view_of_saved};
pub use refusal::{ConfigError, StateError};
pub use schedule::Schedule;
pub use simulation::{Expansion, Identity, LineError, NameCounts, Simulation};
pub use timeline::{Tick, Timeline};
pub use view::{PathError, view_of};
