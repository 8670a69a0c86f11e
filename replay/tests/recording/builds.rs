//! Other builds of the toy game, each with one change.

use daystep_replay::{
    Codec, ConfigError, Digest, Hash, MessagePack, PathError, Simulation, StateError, Timeline,
};
use serde_json::Value;

use crate::toy::{Command, Config, Event, Toy};

/// Pays one too many for `amount=7`, under the next rules version.
pub const OVERPAYS: u8 = 0;
/// Leaves out the event `said`.
pub const MUTE: u8 = 1;
/// Doubles a payment that follows a `roll`, and forgets the `roll` on saving.
pub const FORGETFUL: u8 = 2;
/// Earns a coin on each load once it has 100.
pub const LEAKY: u8 = 3;
/// Plays the same, in the next format, with a codec of its own and one more system.
pub const GROWN: u8 = 4;
/// Another game altogether.
pub const STRANGER: u8 = 5;

#[derive(Debug)]
pub struct Build<const CHANGE: u8> {
    toy: Toy,
    has_rolled: bool,
}

/// MessagePack after a count of the chunk's ticks so far, which shows that it is reset in step.
#[derive(Default)]
pub struct Counting(u8);

impl Codec<Command> for Counting {
    const NAME: &'static str = "counting";

    fn encode(&mut self, commands: &[Command], out: &mut Vec<u8>) {
        self.0 = self.0.wrapping_add(1);
        out.push(self.0);
        MessagePack.encode(commands, out);
    }

    fn decode(&mut self, input: &mut &[u8], out: &mut Vec<Command>) -> Result<(), StateError> {
        self.0 = self.0.wrapping_add(1);
        assert_eq!(input.split_off_first(), Some(&self.0));
        MessagePack.decode(input, out)
    }
}

impl<const CHANGE: u8> Simulation for Build<CHANGE> {
    type Config = Config;
    type Command = Command;
    type Event = Event;
    type Codec = Counting;

    const NAME: &'static str = if CHANGE == STRANGER { "chess" } else { "toy" };
    const FORMAT: u32 = if CHANGE == GROWN { 2 } else { 1 };
    const RULES: u32 = if CHANGE == OVERPAYS { 2 } else { 1 };
    const SYSTEMS: &'static [&'static str] = &["weather", "purse", "die"];

    fn new(config: Config) -> Result<Self, ConfigError> {
        Toy::new(config).map(|toy| Self { toy, has_rolled: false })
    }

    fn config(&self) -> &Config {
        self.toy.config()
    }

    fn tick(&mut self, commands: &[Command]) -> Vec<Event> {
        let mut commands = commands.to_vec();
        for command in &mut commands {
            match command {
                Command::Pay { amount: amount @ 7 } if CHANGE == OVERPAYS => *amount += 1,
                Command::Pay { amount } if CHANGE == FORGETFUL && self.has_rolled => *amount *= 2,
                Command::Roll => self.has_rolled = true,
                _ => {}
            }
        }
        let mut events = self.toy.tick(&commands);
        events.retain(|event| CHANGE != MUTE || !matches!(event, Event::Said { .. }));
        events
    }

    fn timeline(&self) -> Timeline {
        self.toy.timeline()
    }

    fn hash(&self) -> Hash {
        self.toy.hash()
    }

    fn digests(&self) -> impl Iterator<Item = Digest> {
        std::iter::once([9; 16]).chain(self.toy.digests())
    }

    fn digest_events(events: &[Event]) -> Digest {
        <Toy>::digest_events(events)
    }

    fn save(&self) -> Vec<u8> {
        self.toy.save()
    }

    fn load(_format: u32, bytes: &[u8]) -> Result<Self, StateError> {
        let mut state: Value = MessagePack::unpack(bytes)?;
        if let Some(gold @ 100..) = state["gold"].as_i64().filter(|_| CHANGE == LEAKY) {
            state["gold"] = (gold + 1).into();
        }
        Ok(Self { toy: serde_json::from_value(state).map_err(StateError::new)?, has_rolled: false })
    }

    fn view(&self, path: &str) -> Result<Value, PathError> {
        self.toy.view(path)
    }
}
