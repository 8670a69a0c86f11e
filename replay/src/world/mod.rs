//! daystep's own world as a [`Simulation`]. Nothing else in this crate knows the game.

mod codec;
#[cfg(feature = "schema")]
mod description;
mod plain;
pub mod why;

use std::io;
use std::panic::resume_unwind;
use std::sync::LazyLock;

pub use codec::MoveCodec;
use daystep_sim::{Command, Config, Event, State, World};
use serde_json::Value;

use crate::{
    ConfigError, Digest, Expansion, Hash, LineError, MessagePack, NameCounts, PathError, Schedule,
    Simulation, StateError, Tick, Timeline,
};

impl Simulation for World {
    type Config = Config;
    type Command = Command;
    type Event = Event;
    type Codec = MoveCodec;

    const NAME: &'static str = "daystep";
    const FORMAT: u32 = daystep_sim::FORMAT;
    const RULES: u32 = daystep_sim::RULES;
    const SYSTEMS: &'static [&'static str] = daystep_sim::SYSTEMS;

    fn new(config: Config) -> Result<Self, ConfigError> {
        Ok(World::new(config)?)
    }

    fn config(&self) -> &Config {
        self.config()
    }

    fn tick(&mut self, commands: &[Command]) -> Vec<Event> {
        // It is no bug, so no panic hook runs, and the tools know it from one by its type.
        let refuse = |why| resume_unwind(Box::new(io::Error::new(io::ErrorKind::OutOfMemory, why)));
        self.try_tick(commands).unwrap_or_else(refuse).events
    }

    fn timeline(&self) -> Timeline {
        Timeline::new(self.current_tick(), self.time_ms(), self.config().frame_ms as u32)
    }

    fn hash(&self) -> Hash {
        self.hash()
    }

    fn digests(&self) -> impl Iterator<Item = Digest> {
        self.digests().iter().copied()
    }

    fn digest_events(events: &[Event]) -> Digest {
        daystep_sim::digest_events(events)
    }

    fn save(&self) -> Vec<u8> {
        MessagePack::pack(&self.state())
    }

    fn load(format: u32, bytes: &[u8]) -> Result<Self, StateError> {
        let state =
            MessagePack::unpack_with(bytes, |reader| State::deserialize_format(format, reader))?;
        Self::restore(state).map_err(StateError::new)
    }

    fn saves_all() -> bool {
        true
    }

    fn view(&self, path: &str) -> Result<Value, PathError> {
        Ok(self.view(path)?)
    }

    fn as_stored(path: &str, number: f64) -> f64 {
        // How a number is rounded depends only on the path, so any world can say.
        static BLANK: LazyLock<World> =
            LazyLock::new(|| World::new(Config::default()).expect("the defaults are valid"));
        if number.fract() == 0.0 { number } else { BLANK.read_back(path, number) }
    }

    fn reconfigure(&mut self, config: Config) -> Result<(), ConfigError> {
        Ok(self.reconfigure(config)?)
    }

    fn queued(&self) -> Vec<Command> {
        self.queued().to_vec()
    }

    fn take_queued(&mut self) -> Vec<Command> {
        self.take_queued()
    }

    #[cfg(feature = "schema")]
    fn description() -> &'static crate::description::Description {
        static DOCUMENTED: LazyLock<crate::description::Description> =
            LazyLock::new(description::documented);
        &DOCUMENTED
    }

    fn spell_out(
        &mut self,
        commands: &Schedule<Command>,
        until: Tick,
    ) -> Option<Schedule<Command>> {
        plain::walks(self, commands, until)
    }

    fn check_event(pattern: &Value) -> Result<(), String> {
        let frame = pattern["event"].as_str().filter(|name| name.ends_with("_frame"));
        frame.map_or(Ok(()), |name| {
            Err(format!("`{name}` is never among a tick's events; use `expect` on a position"))
        })
    }

    fn expand_line(
        line: &str,
        _: &mut NameCounts,
    ) -> Option<Result<Expansion<Command>, LineError>> {
        // The game's console switches cheats with `set sv_cheats 1`.
        let mut words = line.split("//").next()?.split_whitespace().map(str::to_ascii_lowercase);
        (words.next()? == "set" && words.next()? == "sv_cheats").then_some(())?;
        let on = match (words.next().unwrap_or_default().trim_matches(['"', ';']), words.next()) {
            ("1" | "true" | "on", None) => true,
            ("0" | "false" | "off", None) => false,
            _ => return Some(Err(LineError::new(0..line.len(), "`sv_cheats` is 1 or 0"))),
        };
        Some(Ok(Expansion::Commands(vec![Command::SetCheats { on }])))
    }
}

impl From<daystep_sim::ConfigError> for ConfigError {
    fn from(error: daystep_sim::ConfigError) -> Self {
        Self::new(error.key, error.problem)
    }
}

impl From<daystep_sim::PathError> for PathError {
    fn from(error: daystep_sim::PathError) -> Self {
        Self::new(&error.path, &error.part, &error.known)
    }
}
