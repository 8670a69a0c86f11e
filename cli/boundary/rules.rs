//! All that the tools can ask of a game, with none of its types in it.

use std::any::Any;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;
use daystep_replay::blame::{self, Answer, Explanation, Past};
use daystep_replay::description::Description;
use daystep_replay::flat::Misfit;
use daystep_replay::lockstep::Claim;
use daystep_replay::script::Observer;
use daystep_replay::{
    ConfigError, Digest, Expansion, Hash, Identity, LineError, NameCounts, PathError, Schedule,
    StateError, Tick, Timeline,
};
use erased_serde::{Deserializer, deserialize};
use serde_json::{Map, Value};

use super::codec::AnyCodec;
use super::item::{AnyCommand, AnyConfig, AnyEvent, copy};
use super::observer::AnyObserver;
use super::world::AnyGame;
use crate::game::{Facts, Game};
use crate::invocation::{Invocation, Outcome};
use crate::scene::{Backdrop, Details, Id, Scene};

static RULES: OnceLock<Box<dyn Rules>> = OnceLock::new();

/// Makes `G` this process's game. It fails if that is another game already.
pub fn install<G: Game>() -> Result<()> {
    let installed: &dyn Any = &**RULES.get_or_init(|| Box::new(PhantomData::<fn() -> G>));
    anyhow::ensure!(installed.is::<PhantomData<fn() -> G>>(), "a program can run only one game");
    Ok(())
}

pub fn rules() -> &'static dyn Rules {
    &**RULES.get().expect("`main` installs the game first")
}

/// Gives `$then` the methods of `Simulation` that name none of a game's types: first those of the
/// game, then those that read one world. Each is one line here, and nowhere else in the boundary.
macro_rules! plain_simulation {
    ($then:ident) => {
        $then! {
            game {
                fn identity() -> Identity;
                fn description() -> &'static Description;
                fn as_stored(path: &str, number: f64) -> f64;
                fn check_event(pattern: &Value) -> Result<(), String>;
                fn start_afresh();
                fn saves_all() -> bool;
            }
            world {
                fn timeline() -> Timeline;
                fn hash() -> Hash;
                fn save() -> Vec<u8>;
                fn view(path: &str) -> Result<Value, PathError>;
            }
        }
    };
}

/// The same for `Game`.
macro_rules! plain_game {
    ($then:ident) => {
        $then! {
            game {
                fn facts() -> Facts;
                fn print_field(name: &str, value: &Value) -> Option<String>;
                fn print_text(text: &str) -> String;
                fn backdrop(files: &[PathBuf]) -> Option<Backdrop>;
                fn id_fields(name: &str) -> Option<&'static [&'static str]>;
                fn arrange_fields(fields: &mut Vec<(&str, &Value)>);
                fn file_kind(path: &Path) -> Option<&'static str>;
                fn read_script(path: &Path, is_included: bool, call: &Invocation) -> Result<String>;
                fn file_flags(command: &str) -> Vec<clap::Arg>;
                fn arguments(cli: clap::Command) -> clap::Command;
                fn run_command(name: &str, call: &Invocation) -> Result<Outcome>;
                fn config_overrides(call: &Invocation) -> Result<Option<(String, Value)>>;
                fn natives() -> Vec<&'static str>;
                fn path_advice(error: &PathError) -> Option<String>;
            }
            world {
                fn warnings() -> Vec<String>;
                fn labels() -> Vec<(String, String)>;
                fn column() -> String;
                fn explain(question: &str) -> Result<Explanation, blame::Error>;
                fn scene() -> Scene;
                fn details(id: Id) -> Details;
                fn card_questions(viewer: Option<Id>, subject: Id) -> Vec<String>;
                fn status() -> String;
                fn status_fields() -> Map<String, Value>;
            }
        }
    };
}

macro_rules! declare {
    (game { $(fn $of_game:ident($($a:ident: $at:ty),*) $(-> $ar:ty)?;)* }
     world { $(fn $of_world:ident($($b:ident: $bt:ty),*) -> $br:ty;)* }) => {
        $(fn $of_game(&self, $($a: $at),*) $(-> $ar)?;)*
        $(fn $of_world(&self, world: &AnyGame, $($b: $bt),*) -> $br;)*
    };
}

macro_rules! ask_the_game {
    (game { $(fn $of_game:ident($($a:ident: $at:ty),*) $(-> $ar:ty)?;)* }
     world { $(fn $of_world:ident($($b:ident: $bt:ty),*) -> $br:ty;)* }) => {
        $(fn $of_game(&self, $($a: $at),*) $(-> $ar)? { G::$of_game($($a),*) })*
        $(fn $of_world(&self, world: &AnyGame, $($b: $bt),*) -> $br {
            G::$of_world(world.typed(), $($b),*)
        })*
    };
}

/// Declares the trait and implements it for every game, so that each method is written once.
macro_rules! rules {
    ($(fn $name:ident($($a:ident: $at:ty),* $(,)?) $(-> $r:ty)? $body:block)*) => {
        pub trait Rules: Any + Send + Sync {
            plain_simulation!(declare);
            plain_game!(declare);
            $(fn $name(&self, $($a: $at),*) $(-> $r)?;)*
        }

        impl<G: Game> Rules for PhantomData<fn() -> G> {
            plain_simulation!(ask_the_game);
            plain_game!(ask_the_game);
            $(fn $name(&self, $($a: $at),*) $(-> $r)? $body)*
        }
    };
}

rules! {
    fn default_config() -> AnyConfig {
        AnyConfig::one(G::Config::default())
    }

    fn read_config(from: &mut dyn Deserializer) -> erased_serde::Result<AnyConfig> {
        deserialize::<G::Config>(from).map(AnyConfig::one)
    }

    fn read_command(from: &mut dyn Deserializer) -> erased_serde::Result<AnyCommand> {
        deserialize::<G::Command>(from).map(AnyCommand::one)
    }

    fn read_event(from: &mut dyn Deserializer) -> erased_serde::Result<AnyEvent> {
        deserialize::<G::Event>(from).map(AnyEvent::one)
    }

    fn command_from_flat(flat: &Value) -> Result<AnyCommand, Misfit> {
        G::command_from_flat(flat).map(AnyCommand::one)
    }

    fn event_from_flat(flat: &Value) -> Result<AnyEvent, Misfit> {
        G::event_from_flat(flat).map(AnyEvent::one)
    }

    fn config_from_flat(flat: &Value) -> Result<AnyConfig, Misfit> {
        G::config_from_flat(flat).map(AnyConfig::one)
    }

    fn own_codec() -> AnyCodec {
        AnyCodec::own::<G>()
    }

    fn codec(name: &str) -> Option<AnyCodec> {
        AnyCodec::of::<G>(name)
    }

    fn start(config: &AnyConfig) -> Result<AnyGame, ConfigError> {
        G::new(config.with(G::Config::clone)).map(AnyGame::of)
    }

    fn load(format: u32, bytes: &[u8]) -> Result<AnyGame, StateError> {
        G::load(format, bytes).map(AnyGame::of)
    }

    fn config(world: &AnyGame) -> AnyConfig {
        AnyConfig::one(G::config(world.typed()).clone())
    }

    fn reconfigure(world: &mut AnyGame, config: &AnyConfig) -> Result<(), ConfigError> {
        G::reconfigure(world.typed_mut(), config.with(G::Config::clone))
    }

    fn tick(world: &mut AnyGame, commands: &[AnyCommand]) -> Vec<AnyEvent> {
        let tick = |commands: &[G::Command]| G::tick(world.typed_mut(), commands);
        AnyEvent::many(AnyCommand::with_all(commands, G::Command::clone, tick))
    }

    fn foresee(world: &mut AnyGame, ticks: &[&[AnyCommand]]) {
        if G::facts().is_remote {
            let ticks = Vec::from_iter(ticks.iter().map(|tick| typed::<G>(tick)));
            G::foresee(world.typed_mut(), &Vec::from_iter(ticks.iter().map(Vec::as_slice)));
        }
    }

    fn digests(world: &AnyGame) -> Vec<Digest> {
        G::digests(world.typed()).collect()
    }

    fn digest_events(events: &[AnyEvent]) -> Digest {
        AnyEvent::with_all(events, copy, G::digest_events)
    }

    fn queued(world: &AnyGame) -> Vec<AnyCommand> {
        AnyCommand::many(G::queued(world.typed()))
    }

    fn take_queued(world: &mut AnyGame) -> Vec<AnyCommand> {
        AnyCommand::many(G::take_queued(world.typed_mut()))
    }

    fn spell_out(world: &mut AnyGame, commands: &Schedule<AnyCommand>, until: Tick) -> Option<Schedule<AnyCommand>> {
        let own = commands.iter().map(|(tick, command)| (tick, command.with(G::Command::clone)));
        let plain = G::spell_out(world.typed_mut(), &own.collect(), until)?;
        Some(plain.iter().map(|(tick, command)| (tick, AnyCommand::one(command.clone()))).collect())
    }

    fn expand_line(
        line: &str,
        names: &mut NameCounts,
    ) -> Option<Result<Expansion<AnyCommand>, LineError>> {
        Some(G::script_line(line, names)?.map(|expansion| expansion.map(AnyCommand::one)))
    }

    fn why(past: &mut Past<AnyGame>, tick: Tick, question: &str) -> Result<Answer, blame::Error> {
        if G::facts().is_remote {
            return Err(blame::Error::NotOffered);
        }
        past.as_game(|command| command.with(G::Command::clone), |past| G::why(past, tick, question))
    }

    fn extra_events(world: &AnyGame, call: &Invocation) -> Vec<AnyEvent> {
        AnyEvent::many(G::extra_events(world.typed(), call))
    }

    fn observer(world: &AnyGame, call: &Invocation) -> Option<Box<dyn Observer<AnyGame>>> {
        Some(Box::new(AnyObserver(G::observer(world.typed(), call)?)))
    }

    fn live_commands(world: &AnyGame, unix_ms: i64) -> Vec<AnyCommand> {
        AnyCommand::many(G::live_commands(world.typed(), unix_ms))
    }

    fn permit(world: &AnyGame, author: &str, command: &AnyCommand) -> Result<(), String> {
        command.with(|command| G::permit(world.typed(), author, command))
    }

    fn claims(world: &AnyGame, command: &AnyCommand) -> Vec<Claim> {
        G::PLAYERS.map_or_else(Vec::new, |claims| command.with(|it| claims(world.typed(), it)))
    }
}

fn typed<G: Game>(commands: &[AnyCommand]) -> Vec<G::Command> {
    AnyCommand::with_all(commands, G::Command::clone, <[_]>::to_vec)
}
