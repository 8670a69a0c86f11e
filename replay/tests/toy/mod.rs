//! A toy game for testing replay without sim: a purse that earns each tick, and a die.
//!
//! `Toy<true>` is deliberately not deterministic: its `roll` reads a counter outside the state.

use std::sync::atomic::{AtomicU64, Ordering};

use daystep_replay::{
    ConfigError, Digest, MessagePack, PathError, Simulation, StateError, Timeline, view_of,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub income: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Pay { amount: i64 },
    Roll,
    Say { text: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Paid { gold: i64 },
    Said { text: String },
    Rejected { reason: String },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Toy<const FLAKY: bool = false> {
    config: Config,
    tick: u64,
    gold: i64,
    die: u64,
}

impl<const FLAKY: bool> Simulation for Toy<FLAKY> {
    type Config = Config;
    type Command = Command;
    type Event = Event;
    type Codec = MessagePack;

    const NAME: &'static str = "toy";
    const FORMAT: u32 = 1;
    const RULES: u32 = 1;
    const SYSTEMS: &'static [&'static str] = &["purse", "die"];

    fn new(config: Config) -> Result<Self, ConfigError> {
        if config.income < 0 {
            return Err(ConfigError::new("income", "must not be negative"));
        }
        Ok(Self { config, ..Self::default() })
    }

    fn config(&self) -> &Config {
        &self.config
    }

    fn tick(&mut self, commands: &[Command]) -> Vec<Event> {
        static OUTSIDE: AtomicU64 = AtomicU64::new(0);
        self.tick += 1;
        self.gold = self.gold.saturating_add(self.config.income);
        let mut events = Vec::new();
        for command in commands {
            match command {
                Command::Pay { amount: ..=0 } => {
                    events.push(Event::Rejected { reason: "out_of_range".into() })
                }
                Command::Pay { amount } => {
                    self.gold = self.gold.saturating_add(*amount);
                    events.push(Event::Paid { gold: self.gold });
                }
                Command::Roll if FLAKY => self.die = OUTSIDE.fetch_add(1, Ordering::Relaxed) + 1,
                Command::Roll => self.die = self.die.wrapping_mul(31).wrapping_add(self.tick),
                Command::Say { text } => events.push(Event::Said { text: text.clone() }),
            }
        }
        events
    }

    fn timeline(&self) -> Timeline {
        Timeline::steady(self.tick, 100)
    }

    fn digests(&self) -> impl Iterator<Item = Digest> {
        [MessagePack::digest(&(self.gold, &self.config)), MessagePack::digest(&self.die)]
            .into_iter()
    }

    fn save(&self) -> Vec<u8> {
        MessagePack::pack(self)
    }

    fn load(_format: u32, bytes: &[u8]) -> Result<Self, StateError> {
        MessagePack::unpack(bytes)
    }

    fn view(&self, path: &str) -> Result<Value, PathError> {
        view_of(json!({"tick": self.tick, "gold": self.gold, "die": self.die}), path)
    }
}
