//! Makes [`AnyGame`] a game, by handing each call to the rules.

use std::path::{Path, PathBuf};

use anyhow::Result;
use daystep_replay::blame::{self, Answer, Explanation, Past, Questions};
use daystep_replay::description::Description;
use daystep_replay::flat::Misfit;
use daystep_replay::script::Observer;
use daystep_replay::{
    Codec, ConfigError, Digest, Expansion, Hash, Identity, LineError, NameCounts, PathError,
    Schedule, Simulation, StateError, Tick, Timeline,
};
use serde::de::{Deserialize, Deserializer, Error};
use serde_json::{Map, Value};

use super::codec::AnyCodec;
use super::item::{AnyCommand, AnyConfig, AnyEvent};
use super::rules::rules;
use super::world::AnyGame;
use crate::game::{Claims, Facts, Game};
use crate::invocation::{Invocation, Outcome};
use crate::scene::{Backdrop, Details, Id, Scene};

/// Writes methods that go straight to the rules.
macro_rules! forward {
    (game { $(fn $of_game:ident($($a:ident: $at:ty),*) $(-> $ar:ty)?;)* }
     world { $(fn $of_world:ident($($b:ident: $bt:ty),*) -> $br:ty;)* }) => {
        $(fn $of_game($($a: $at),*) $(-> $ar)? { rules().$of_game($($a),*) })*
        $(fn $of_world(&self, $($b: $bt),*) -> $br { rules().$of_world(self, $($b),*) })*
    };
}

// A constant cannot follow the game, so a tool that reads one does not compile.
impl Simulation for AnyGame {
    type Config = AnyConfig;
    type Command = AnyCommand;
    type Event = AnyEvent;
    type Codec = AnyCodec;

    const NAME: &'static str = panic!("read `identity().name`");
    const FORMAT: u32 = panic!("read `identity().format`");
    const RULES: u32 = panic!("read `identity().rules`");
    const SYSTEMS: &'static [&'static str] = panic!("read `identity().systems`");

    plain_simulation!(forward);

    fn new(config: AnyConfig) -> Result<Self, ConfigError> {
        rules().start(&config)
    }

    fn command_from_flat(flat: &Value) -> Result<AnyCommand, Misfit> {
        rules().command_from_flat(flat)
    }

    fn event_from_flat(flat: &Value) -> Result<AnyEvent, Misfit> {
        rules().event_from_flat(flat)
    }

    fn config_from_flat(flat: &Value) -> Result<AnyConfig, Misfit> {
        rules().config_from_flat(flat)
    }

    fn load(format: u32, bytes: &[u8]) -> Result<Self, StateError> {
        rules().load(format, bytes)
    }

    fn config(&self) -> &AnyConfig {
        self.config.get_or_init(|| rules().config(self))
    }

    fn reconfigure(&mut self, config: AnyConfig) -> Result<(), ConfigError> {
        rules().reconfigure(self, &config)
    }

    fn tick(&mut self, commands: &[AnyCommand]) -> Vec<AnyEvent> {
        rules().tick(self, commands)
    }

    fn foresee(&mut self, ticks: &[&[AnyCommand]]) {
        rules().foresee(self, ticks);
    }

    fn digests(&self) -> impl Iterator<Item = Digest> {
        rules().digests(self).into_iter()
    }

    fn digest_events(events: &[AnyEvent]) -> Digest {
        rules().digest_events(events)
    }

    fn queued(&self) -> Vec<AnyCommand> {
        rules().queued(self)
    }

    fn take_queued(&mut self) -> Vec<AnyCommand> {
        rules().take_queued(self)
    }

    fn spell_out(
        &mut self,
        commands: &Schedule<AnyCommand>,
        until: Tick,
    ) -> Option<Schedule<AnyCommand>> {
        rules().spell_out(self, commands, until)
    }

    fn expand_line(
        line: &str,
        names: &mut NameCounts,
    ) -> Option<Result<Expansion<AnyCommand>, LineError>> {
        rules().expand_line(line, names)
    }
}

impl Game for AnyGame {
    const ABOUT: &'static str = panic!("read `facts().about`");
    const VERSION: Option<&'static str> = panic!("read `facts().version`");
    const COLUMN: &'static str = panic!("read `facts().column`");
    const QUESTIONS: Questions = panic!("read `facts().questions`");
    const ROUTINE_EVENTS: &'static [&'static str] = panic!("read `facts().routine_events`");
    const CONSOLE_EXAMPLES: &'static [&'static str] = panic!("read `facts().console_examples`");
    const PLAYERS: Option<Claims<Self>> = Some(|world, command| rules().claims(world, command));

    plain_game!(forward);

    fn why(past: &mut Past<'_, Self>, tick: Tick, question: &str) -> Result<Answer, blame::Error> {
        past.world(tick)?;
        match rules().why(past, tick, question) {
            Err(blame::Error::NotOffered) => {
                blame::answer(past, tick, question, Self::facts().questions, Self::explain)
            }
            own => own,
        }
    }

    fn extra_events(&self, call: &Invocation) -> Vec<AnyEvent> {
        rules().extra_events(self, call)
    }

    fn observer(&self, call: &Invocation) -> Option<Box<dyn Observer<Self>>> {
        rules().observer(self, call)
    }

    fn live_commands(&self, unix_ms: i64) -> Vec<AnyCommand> {
        rules().live_commands(self, unix_ms)
    }

    fn permit(&self, author: &str, command: &AnyCommand) -> Result<(), String> {
        rules().permit(self, author, command)
    }
}

macro_rules! read_by_the_game {
    ($($item:ident: $read:ident),*) => {$(
        impl<'de> Deserialize<'de> for $item {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                rules().$read(&mut <dyn erased_serde::Deserializer>::erase(from)).map_err(Error::custom)
            }
        }
    )*};
}

read_by_the_game!(AnyConfig: read_config, AnyCommand: read_command, AnyEvent: read_event);

impl Default for AnyConfig {
    fn default() -> Self {
        rules().default_config()
    }
}

impl Default for AnyCodec {
    fn default() -> Self {
        rules().own_codec()
    }
}

impl Codec<AnyCommand> for AnyCodec {
    const NAME: &'static str = panic!("read `identity().codec`");

    fn named(name: &str) -> Option<Self> {
        rules().codec(name)
    }

    fn encode(&mut self, commands: &[AnyCommand], out: &mut Vec<u8>) {
        self.0.encode(commands, out);
    }

    fn decode(&mut self, input: &mut &[u8], out: &mut Vec<AnyCommand>) -> Result<(), StateError> {
        let mut tick = Vec::new();
        self.0.decode_over(input, &mut tick)?;
        out.append(&mut tick);
        Ok(())
    }

    fn decode_over(
        &mut self,
        input: &mut &[u8],
        out: &mut Vec<AnyCommand>,
    ) -> Result<(), StateError> {
        self.0.decode_over(input, out)
    }
}
