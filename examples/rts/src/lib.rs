//! A small strategy game. Two sides train units for gold by day, and at dawn each unit earns its
//! side more. The day, the units and what they see are those of the `World` inside.

mod rules;
mod stored;

use daystep::replay::nest::{Nest, Parts};
use daystep::replay::{ConfigError, Digest, StateError, flat, nest_in};
use daystep::scene::{Fact, Scene};
use daystep::sim::{self, MapUnits, Name, UnitId, World};
use serde::{Deserialize, Serialize};

pub use stored::{Settings, Side, State};

/// The whole game: a `World`, the settings and the state.
pub struct Rts(pub Parts<Self>);

/// An input to a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each command's text covers its fields")]
pub enum Command {
    /// Buys `side` a unit of a `kind` from the config, by day.
    Train { side: u8, kind: Name, x: MapUnits, y: MapUnits },
    /// Puts a side that has no commander under the player called `name`.
    Claim { side: u8, name: Name },
    /// Any command of the world's.
    #[serde(with = "flat::inline")]
    World(sim::Command),
}

/// An output of a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each event's text covers its fields")]
pub enum Event {
    /// A side has a new unit.
    Trained { side: u8, unit: UnitId },
    /// A side's units have earned it `gold`.
    Payday { side: u8, gold: u32 },
    /// A command of this game's changed nothing.
    Rejected { cmd: String, reason: Reason },
    /// Any event of the world's.
    #[serde(with = "flat::inline")]
    World(sim::Event),
}

/// Why a command was rejected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The sides are 0 and 1.
    NoSuchSide,
    /// The side cannot pay.
    TooPoor,
    /// Nobody is trained at night.
    Night,
    /// The world would not make that unit there, and says why in a rejection of its own.
    NotPlaced,
    /// The side already has a commander.
    Taken,
}

impl Nest for Rts {
    type Inner = World;
    type Settings = Settings;
    type State = State;
    type Command = Command;
    type Event = Event;

    const NAME: &'static str = "rts";
    const FORMAT: u32 = 2;
    const RULES: u32 = 1;

    nest_in!(Command::World, Event::World);

    fn start(settings: &Settings) -> Result<State, ConfigError> {
        if settings.price == 0 {
            return Err(ConfigError::new("price", "must be at least 1"));
        }
        let side = Side { gold: settings.gold, commander: None };
        Ok(State { sides: [side.clone(), side], trained: 0 })
    }

    fn play(&mut self, commands: &[Command]) -> Vec<Event> {
        rules::play(&mut self.0, commands)
    }

    fn restore(format: u32, bytes: &[u8]) -> Result<(Settings, State), StateError> {
        stored::restore(format, bytes)
    }

    fn digest(&self) -> Digest {
        stored::digest(self.0.settings(), &self.0.state)
    }
}

impl daystep::Game for Rts {
    const ABOUT: &'static str = "A small strategy game, in which night puts a stop to training";

    daystep::inherit!(printing, questions, files, session, viewer);

    fn scene(&self) -> Scene {
        let (mut scene, [first, second]) = (self.0.inner.scene(), &self.0.state.sides);
        scene.readouts.push(Fact::new("Gold", format_args!("{} and {}", first.gold, second.gold)));
        scene
    }

    fn permit(&self, author: &str, command: &Command) -> Result<(), String> {
        let side = match command {
            Command::Claim { name, .. } if **name != *author => {
                return Err("a player claims a side in their own name".into());
            }
            Command::Train { side, .. } => Some(*side),
            Command::World(sim::Command::Order { unit, .. }) => {
                self.0.inner.unit(*unit).map(|unit| unit.side)
            }
            _ => None,
        };
        match side.and_then(|side| self.0.state.sides.get(usize::from(side))?.commander.as_ref()) {
            Some(commander) if **commander != *author => Err(format!("that side is {commander}'s")),
            _ => Ok(()),
        }
    }
}
