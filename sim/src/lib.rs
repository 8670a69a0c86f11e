//! The rules of daystep: a pure tick that folds commands into a world.
//!
//! The same [`Config`] and [`Command`]s give the same [`Event`]s and hashes on any platform. There
//! is no clock, I/O or thread here, and no float beyond reading and printing decimals.
//!
//! ```
//! use daystep_sim::{Command, Config, Event, Hours, World};
//!
//! let mut world = World::new(Config::default())?;
//! let outputs = world.tick(&[Command::SetTimeOfDay { hours: Hours::whole(12) }]);
//! assert!(matches!(outputs.events[..], [Event::Dawn { .. }]));
//! assert!(!world.is_night());
//! assert_eq!(world.view("day.time")?, "12:00");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![deny(clippy::float_arithmetic)]

extern crate alloc;

pub mod client;
mod command;
pub mod config;
mod day;
mod event;
mod event_digest;
mod explain;
mod hash;
mod invariant;
mod light;
mod packet;
mod quantity;
mod random;
mod read;
mod rejection;
mod schema;
mod server;
mod state;
mod step;
mod system;
mod systems;
mod table;
mod then;
mod timer;
mod units;
mod varint;
mod view;
mod world;

pub use command::{Command, Op, Order, Then};
pub use config::{Config, ConfigError};
pub use event::{Cause, Event, Outputs};
pub use event_digest::digest_events;
pub use explain::Explanation;
pub use hash::Digest;
pub use invariant::Invalid;
pub use light::LightView;
pub use packet::{Lane, Recipients};
pub use quantity::{
    CauseId, Hours, MapUnits, Meters, Name, PickupId, PlayerId, Real, Seconds, Skills, Text,
    Thousandths, UnitId, VehicleId, WeaponId, Worlds,
};
pub use read::question::Question;
pub use read::server::{PickupView, PlayerView, VehicleView};
pub use read::units::{Meld, Sight, UnitView};
pub use rejection::Reason;
pub use server::Route;
pub use state::{FORMAT, State};
pub use systems::SYSTEMS;
pub use view::PathError;
pub use world::{RULES, World};
