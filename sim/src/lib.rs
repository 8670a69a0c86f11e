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
mod explain;
mod hash;
mod light;
mod quantity;
mod random;
mod rejection;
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

pub use command::Command;
pub use config::{Config, ConfigError};
pub use day::{Cause, Op};
pub use event::{Event, Outputs};
pub use explain::{Explanation, Question};
pub use hash::{Digest, digest_events};
pub use light::LightView;
pub use quantity::{
    CauseId, Hours, InvalidValue, MapUnits, Meters, Name, PickupId, PlayerId, Real, Seconds, Text,
    Thousandths, UnitId, VehicleId, WeaponId,
};
pub use rejection::Reason;
pub use server::{Lane, PickupView, PlayerView, Recipients, Route, Skills, VehicleView, Worlds};
pub use state::{FORMAT, InvalidState, State};
pub use systems::SYSTEMS;
pub use then::Then;
pub use units::{Meld, Order, Sight, UnitView};
pub use view::PathError;
pub use world::{RULES, World};
