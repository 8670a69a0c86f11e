//! A game in another process, as one more [`Game`]. Each world has a process to itself.
//!
//! `tick` cannot give an error, so a game that misbehaves unwinds, as a Rust game's panic does.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::OnceLock;

use anyhow::Result;
use daystep_replay::blame::{self, Explanation};
use daystep_replay::description::Description;
use daystep_replay::flat::Misfit;
use daystep_replay::lockstep::Claim;
use daystep_replay::text::of_json;
use daystep_replay::{
    Codec, ConfigError, Digest, Identity, MessagePack, PathError, Simulation, StateError, Tick,
    Timeline, tree, view_of_saved,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::described::{GAME, game};
use super::line::Whole;
use super::message::Message;
use super::pool::{Lease, Reply};
use super::request::{self, Load};
use crate::game::{Claims, Facts, Game};
use crate::scene::Scene;

/// What to type to get this game again.
pub static COMMAND: OnceLock<String> = OnceLock::new();

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Config(Value);

impl Default for Config {
    fn default() -> Self {
        Self(game().description.default_config())
    }
}

pub struct Remote {
    tick: Tick,
    config: Config,
    /// As the game wrote it.
    state: Box<RawValue>,
    tree: OnceCell<Value>,
    process: RefCell<Lease>,
    /// The commands of the ticks that the process has been sent, and this world has yet to play.
    ahead: VecDeque<Vec<Message<true>>>,
}

pub fn fail(report: impl Display) -> ! {
    std::panic::resume_unwind(Box::new(format!("{report:#}")))
}

impl Remote {
    /// The outer error is the game's misbehaviour, and the inner one its refusal.
    fn begin(
        request: &impl Serialize,
        ask: &str,
        tick: Tick,
        config: Config,
    ) -> Result<Result<Self, String>> {
        let mut process = game().pool.lease()?;
        let reply = process.begin(request, ask, &config.0)?;
        if let Some(error) = reply.error {
            return Ok(Err(of_json(&error)));
        }
        let state = process.state(reply.state, ask)?;
        let (tree, ahead) = Default::default();
        Ok(Ok(Self { tick, config, state, tree, process: process.into(), ahead }))
    }

    fn restore(version: u32, save: &[u8], config: Option<Config>) -> Result<Self, StateError> {
        let mut load = Load::of(version, save)?;
        let mut settings = Config::default();
        // A setting that is newer than the save has its default.
        let stored = config.map_or(load.config, |config| config.0);
        for (key, value) in stored.as_object().into_iter().flatten() {
            settings.0[key] = value.clone();
        }
        load.config = settings.0.clone();
        let loaded = Self::begin(&load, "load", load.tick, settings);
        loaded.map_err(|error| format!("{error:#}")).flatten().map_err(StateError::new)
    }

    /// A process that holds this very state, for when this world's own has gone ahead.
    fn twin(&self) -> Self {
        Self::reload(&self.save()).unwrap_or_else(|error| fail(error))
    }

    /// An optional request. An error for an answer means that the game does not offer it.
    fn offered<T: DeserializeOwned>(&self, request: &Value) -> Option<T> {
        if !self.ahead.is_empty() {
            return self.twin().offered(request);
        }
        let mut process = self.process.borrow_mut();
        process.request(request);
        let asked = format!("`{}` after tick {}", of_json(&request["ask"]), self.tick);
        let reply: Value = process.receive(&asked).unwrap_or_else(|report| fail(report));
        reply["error"].is_null().then(|| {
            serde_path_to_error::deserialize(reply).unwrap_or_else(|error| {
                fail(process.fail(&asked, &format!("its reply is wrong: {error}")))
            })
        })
    }

    fn claims(&self, command: &Message<true>) -> Vec<Claim> {
        #[derive(Default, Deserialize)]
        struct Players {
            joins: Option<Whole<u64>>,
            acts_as: Option<Whole<u64>>,
            leaves: Option<Whole<u64>>,
        }
        let request = json!({"ask": "players", "command": command.flat()});
        let Players { joins, acts_as, leaves } = self.offered(&request).unwrap_or_default();
        let claims = [
            joins.map(|it| Claim::Joins(it.0)),
            acts_as.map(|it| Claim::Commands(it.0)),
            leaves.map(|it| Claim::Leaves(it.0)),
        ];
        claims.into_iter().flatten().collect()
    }
}

impl Simulation for Remote {
    type Config = Config;
    type Command = Message<true>;
    type Event = Message<false>;
    type Codec = MessagePack;

    const NAME: &'static str = "daystep";
    const FORMAT: u32 = 0;
    const RULES: u32 = 1;

    fn identity() -> Identity {
        let (name, format) = GAME.get().map_or((Self::NAME, 0), |game| (&game.name, game.version));
        let codec = <MessagePack as Codec<Self::Command>>::NAME;
        Identity { name, format, rules: Self::RULES, systems: Self::SYSTEMS, codec }
    }

    fn description() -> &'static Description {
        &game().description
    }

    fn command_from_flat(flat: &Value) -> Result<Self::Command, Misfit> {
        Message::from_flat(flat.clone())
    }

    fn event_from_flat(flat: &Value) -> Result<Self::Event, Misfit> {
        Message::from_flat(flat.clone())
    }

    fn config_from_flat(flat: &Value) -> Result<Config, Misfit> {
        Ok(Config(flat.clone()))
    }

    fn new(config: Config) -> Result<Self, ConfigError> {
        Self::begin(&request::new(&config.0), "new", 0, config)
            .unwrap_or_else(|report| fail(report))
            .map_err(|refusal| ConfigError::new("", refusal))
    }

    fn load(version: u32, save: &[u8]) -> Result<Self, StateError> {
        Self::restore(version, save, None)
    }

    fn reconfigure(&mut self, config: Config) -> Result<(), ConfigError> {
        let changed = Self::restore(game().version, &self.save(), Some(config));
        *self = changed.map_err(|error| ConfigError::new("", error.to_string()))?;
        Ok(())
    }

    fn config(&self) -> &Config {
        &self.config
    }

    fn foresee(&mut self, ticks: &[&[Self::Command]]) {
        for &commands in ticks.iter().skip(self.ahead.len()) {
            self.process.get_mut().request(&request::tick(commands.iter().map(Message::flat)));
            self.ahead.push_back(commands.into());
        }
    }

    fn tick(&mut self, commands: &[Self::Command]) -> Vec<Self::Event> {
        if self.ahead.front().is_some_and(|foreseen| foreseen != commands) {
            *self = self.twin();
        }
        self.foresee(&[commands]);
        self.ahead.pop_front();
        self.tick += 1;
        self.tree.take();
        let (process, asked) = (self.process.get_mut(), format!("tick {}", self.tick));
        let played = process.ticked(&asked).and_then(|Reply { state, events, .. }| {
            self.state = process.state(state, &asked)?;
            let events = events.unwrap_or_default().into_iter().map(Message::from_flat);
            let events = events.collect::<Result<_, _>>();
            events.map_err(|error| process.fail(&asked, &format!("an event is wrong: {error}")))
        });
        played.unwrap_or_else(|report| fail(report))
    }

    fn start_afresh() {
        game().pool.empty();
    }

    fn timeline(&self) -> Timeline {
        game().timeline.at(self.tick)
    }

    fn digest_events(events: &[Self::Event]) -> Digest {
        tree::digest(events)
    }

    fn save(&self) -> Vec<u8> {
        tree::wrap(self.tick, &self.config, self.state.get().as_bytes())
    }

    fn view(&self, path: &str) -> Result<Value, PathError> {
        view_of_saved(self, &self.tree, path)
    }
}

impl Game for Remote {
    const PLAYERS: Option<Claims<Self>> = Some(Self::claims);

    fn facts() -> Facts {
        Facts {
            command: COMMAND.get().map_or(Self::NAME, String::as_str),
            about: Self::ABOUT,
            version: Some(env!("CARGO_PKG_VERSION")),
            column: "",
            questions: GAME.get().map_or(&[], |game| game.questions),
            routine_events: &[],
            console_examples: &[],
            is_remote: true,
        }
    }

    fn labels(&self) -> Vec<(String, String)> {
        game().labels.clone()
    }

    fn scene(&self) -> Scene {
        self.offered(&json!({"ask": "scene"})).unwrap_or_default()
    }

    fn explain(&self, question: &str) -> Result<Explanation, blame::Error> {
        #[derive(Deserialize)]
        struct Answer {
            holds: bool,
            claim: String,
            reason: String,
        }
        let Answer { holds, claim, reason } =
            self.offered(&json!({"ask": "why", "question": question})).ok_or_else(|| {
                blame::Error::question(format_args!("the game cannot answer `{question}`"))
            })?;
        Ok(Explanation::new(holds, claim, reason))
    }

    fn permit(&self, author: &str, command: &Self::Command) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Permit {
            allowed: bool,
            reason: Option<String>,
        }
        match self.offered(&json!({"ask": "permit", "author": author, "command": command.flat()})) {
            Some(Permit { allowed: false, reason }) => {
                Err(reason.unwrap_or_else(|| "the game does not allow it".into()))
            }
            _ => Ok(()),
        }
    }
}
