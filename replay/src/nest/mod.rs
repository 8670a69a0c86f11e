//! A game that contains another [`Simulation`], as an RTS may contain daystep's `World`.
//!
//! The game implements [`Nest`], which asks only for what is its own. It is then a `Simulation`
//! whose saves, hashes, views and scripts cover both. The package `rts` in examples/ is one.

mod codec;
mod config;
mod join;
mod observer;
mod simulation;

pub use codec::NestedCodec;
pub use observer::NestedObserver;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{ConfigError, Digest, MessagePack, Simulation, StateError};

/// A command of the simulation that `G` contains.
pub type InnerCommand<G> = <<G as Nest>::Inner as Simulation>::Command;

/// An event of the simulation that `G` contains.
pub type InnerEvent<G> = <<G as Nest>::Inner as Simulation>::Event;

/// A game that contains another simulation. Every such game is a [`Simulation`].
///
/// The game is a struct of one unnamed field, its [`Parts`]. Its `Command` and its `Event` each have
/// a variant that holds the inner one's, marked with [`flat::inline`](crate::flat::inline).
/// [`nest_in!`](crate::nest_in) writes the last six functions from their names.
///
/// What is the game's own goes by its [`NAME`](Self::NAME): in the config, in the view, and among
/// the systems. All else reads as it does in the inner simulation.
pub trait Nest: Sized + Send {
    /// The simulation inside.
    type Inner: Simulation;
    /// The game's own part of the config.
    type Settings: Serialize + DeserializeOwned + Default + Clone + Send + Sync;
    /// All that the game stores beside the inner simulation and the settings.
    type State: Serialize + DeserializeOwned + Send;
    /// The game's own commands, and the inner simulation's.
    type Command: Serialize + DeserializeOwned + Clone + Send + Sync;
    /// The game's own events, and the inner simulation's.
    type Event: Serialize + DeserializeOwned + Send + Sync;

    /// The game's name. The inner simulation must have no setting, view path or system of that name.
    const NAME: &'static str;
    /// The version of the stored settings and state. The inner simulation's is stored beside it.
    const FORMAT: u32;
    /// The version of the game's own rules. The inner simulation's is added to it.
    const RULES: u32;

    /// Checks the settings, and makes the game's own part of state 0. It also checks the new
    /// settings of a game that is under way.
    fn start(settings: &Self::Settings) -> Result<Self::State, ConfigError>;

    /// Plays one tick, in which it must tick the inner simulation exactly once.
    fn play(&mut self, commands: &[Self::Command]) -> Vec<Self::Event>;

    /// What the view shows under the game's name. By default that is the state.
    fn show(&self) -> Value {
        serde_json::to_value(&self.parts().state).unwrap_or_default()
    }

    /// A digest of the settings and the state. The default changes whenever their stored shape
    /// does, and then old recordings no longer verify.
    fn digest(&self) -> Digest {
        MessagePack::digest(&(self.parts().settings(), &self.parts().state))
    }

    /// Reads the settings and the state, which were stored under `format` as a MessagePack pair. A
    /// game overrides this to migrate older formats, or to refuse a state that cannot arise.
    fn restore(_format: u32, bytes: &[u8]) -> Result<(Self::Settings, Self::State), StateError> {
        MessagePack::unpack(bytes)
    }

    /// Makes the game of its parts.
    fn from_parts(parts: Parts<Self>) -> Self;
    /// Its parts.
    fn parts(&self) -> &Parts<Self>;
    /// Its parts, to change.
    fn parts_mut(&mut self) -> &mut Parts<Self>;
    /// The inner simulation's command as one of the game's.
    fn wrap_command(command: InnerCommand<Self>) -> Self::Command;
    /// The inner simulation's command that this one holds, if it does.
    fn inner_command(command: &Self::Command) -> Option<&InnerCommand<Self>>;
    /// The inner simulation's event that this one holds, if it does.
    fn inner_event(event: &Self::Event) -> Option<&InnerEvent<Self>>;
}

/// Inside an `impl` of [`Nest`], writes the functions that only wrap and unwrap. It takes the two
/// variants that hold the inner simulation's types: `nest_in!(Command::World, Event::World);`.
#[macro_export]
macro_rules! nest_in {
    ($command:path, $event:path) => {
        fn from_parts(parts: $crate::nest::Parts<Self>) -> Self {
            Self(parts)
        }

        fn parts(&self) -> &$crate::nest::Parts<Self> {
            &self.0
        }

        fn parts_mut(&mut self) -> &mut $crate::nest::Parts<Self> {
            &mut self.0
        }

        fn wrap_command(command: $crate::nest::InnerCommand<Self>) -> Self::Command {
            $command(command)
        }

        fn inner_command(command: &Self::Command) -> Option<&$crate::nest::InnerCommand<Self>> {
            if let $command(inner) = command { Some(inner) } else { None }
        }

        fn inner_event(event: &Self::Event) -> Option<&$crate::nest::InnerEvent<Self>> {
            if let $event(inner) = event { Some(inner) } else { None }
        }
    };
}

/// All that a [`Nest`] holds.
pub struct Parts<G: Nest> {
    /// The simulation inside. Its config changes only through the game's `reconfigure`.
    pub inner: G::Inner,
    /// The game's own state.
    pub state: G::State,
    config: Config<G>,
}

impl<G: Nest> Parts<G> {
    /// The game's own settings.
    pub fn settings(&self) -> &G::Settings {
        &self.config.settings
    }
}

/// The config of a [`Nest`]. It reads and prints as the inner simulation's, which must be a struct
/// with named fields, with one more key: the game's name.
pub struct Config<G: Nest> {
    /// The inner simulation's.
    pub inner: <G::Inner as Simulation>::Config,
    /// The game's own.
    pub settings: G::Settings,
}
