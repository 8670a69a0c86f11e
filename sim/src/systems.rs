//! The one list of a world's systems. Saving, checking and hashing all follow from it.

use serde::{Deserialize, Serialize};

use crate::day::{Day, Triggers};
use crate::hash::Hashed;
use crate::invariant::Invalid;
use crate::light::Lighting;
use crate::server::{Clock, Server};
use crate::system::System;
use crate::then::Queue;
use crate::timer::Timers;
use crate::units::Units;
use crate::view::Field::{Leaf, Tree};
use crate::view::{Path, Read};
use crate::{Config, ConfigError};

macro_rules! systems {
    ($($(#[$stored:meta])* $name:ident: $type:ty = [$($number:literal $digest:literal),+];)+) => {
        #[derive(Clone, Debug)]
        pub(crate) struct Systems {
            $(pub $name: $type,)+
        }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct Stored {
            pub tick: u64,
            pub time_ms: u64,
            pub config: Config,
            $($(#[$stored])* pub $name: <$type as System>::Stored,)+
        }

        /// The parts of a world that have a digest, each at the place of its number in the hash.
        pub const SYSTEMS: &[&str] = &{
            let mut names = ["config"; [0, $($($number),+),+].len()];
            $($(names[$number] = $digest;)+)+
            names
        };

        impl Systems {
            pub fn new(config: &Config) -> Self {
                Self { $($name: System::new(config),)+ }
            }

            pub fn store(&self, tick: u64, time_ms: u64, config: Config) -> Stored {
                Stored { tick, time_ms, config, $($name: self.$name.store(),)+ }
            }

            /// Gives the config back, too.
            pub fn restore(stored: Stored) -> Result<(Self, Config), Invalid> {
                let Stored { time_ms, config, .. } = stored;
                Ok((Self { $($name: System::restore(stored.$name, &config, time_ms)?,)+ }, config))
            }

            /// On an error, nothing has changed.
            pub fn reconfigure(&mut self, old: &Config, new: &Config, time_ms: u64) -> Result<(), ConfigError> {
                $(self.$name.accept(new)?;)+
                $(self.$name.reconfigure(old, new, time_ms);)+
                Ok(())
            }

            /// In the order of [`SYSTEMS`].
            #[inline]
            pub fn hashed<'a>(&'a self, config: &'a dyn Hashed) -> [&'a dyn Hashed; SYSTEMS.len()] {
                let mut parts = [config; SYSTEMS.len()];
                $(for (number, part) in [$($number),+].into_iter().zip(self.$name.hashed()) {
                    parts[number] = part;
                })+
                parts
            }

            /// Reads the stored tree, and stores only the system that the path leads into.
            pub fn view(&self, tick: u64, time_ms: u64, config: &Config, path: Path<'_>) -> Read {
                path.record::<(&Self, u64, u64, &Config)>(Some((self, tick, time_ms, config)), &[
                    ("tick", Leaf(|(_, tick, ..)| tick.into())),
                    ("time_ms", Leaf(|(.., time_ms, _)| time_ms.into())),
                    ("config", Tree(|(.., config), path| path.stored(|| config.clone()))),
                    $((stringify!($name), Tree(|(systems, ..), path| path.stored(|| systems.$name.store()))),)+
                ])
            }
        }
    };
}

// Each line gives a system's key in a save, its type, and the number and name of each of its
// digests. A number is never changed, and a new one is the next.
// A system that older formats lack is `#[serde(default)]`.
systems! {
    day: Day = [1 "day"];
    light: Lighting = [5 "light"];
    triggers: Triggers = [2 "triggers"];
    timers: Timers = [3 "timers"];
    then: Queue = [4 "then"];
    #[serde(default)]
    units: Units = [14 "units"];
    clock: Clock = [6 "clock"];
    server: Server = [7 "players", 8 "vehicles", 9 "pickups", 10 "shown", 11 "weapons", 12 "causes", 13 "bots"];
}
