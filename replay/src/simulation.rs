//! The contract between a game and the replay engine: all that replay needs, and no more.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::description::{Description, trace};
use crate::digest::shorten;
use crate::flat::reader::Rules;
use crate::flat::{COMMAND_TAG, EVENT_TAG, Misfit};
use crate::{Codec, ConfigError, Digest, Hash, MessagePack, PathError, StateError, Tick, Timeline};

/// A deterministic game: the same config and commands always give the same events and hashes.
///
/// Commands and events are enums with serde's default, external tagging. Scripts and JSON output
/// spell them flat, as `{"cmd":"join","player":1}`. An event named `rejected` reports a command
/// that did not apply.
pub trait Simulation: Sized + Send {
    /// The settings that a world starts from.
    type Config: Serialize + DeserializeOwned + Default + Clone + Send + Sync;
    /// An input to a tick.
    type Command: Serialize + DeserializeOwned + Clone + Send + Sync;
    /// An output of a tick. It is deserialised only to learn the names of events and fields.
    type Event: Serialize + DeserializeOwned + Send + Sync;
    /// How commands are packed in recordings. [`MessagePack`] suits any game.
    type Codec: Codec<Self::Command>;

    /// Written into every file, so that another game's file is refused by name.
    const NAME: &'static str;
    /// The version of what [`save`](Self::save) stores.
    const FORMAT: u32;
    /// Rises when a wrong result is corrected, so that older recordings may stop verifying.
    const RULES: u32;
    /// The names of the [`digests`](Self::digests), in order. A later version may add names.
    const SYSTEMS: &'static [&'static str] = &["state"];

    /// Makes state 0.
    fn new(config: Self::Config) -> Result<Self, ConfigError>;

    /// The settings in force.
    fn config(&self) -> &Self::Config;

    /// Plays one tick, which adds exactly 1 to the [`timeline`](Self::timeline)'s.
    fn tick(&mut self, commands: &[Self::Command]) -> Vec<Self::Event>;

    /// The current tick, and how ticks map to time.
    fn timeline(&self) -> Timeline;

    /// A function of the stored state alone, which covers all of it.
    ///
    /// The default is the [`tree::hash`](crate::tree::hash) of [`save`](Self::save). It costs the
    /// whole state on every tick, and has recordings compared by meaning, so that they outlast a new
    /// field. A game with a hash of its own is compared by that hash alone.
    fn hash(&self) -> Hash {
        crate::tree::hash(&self.save())
    }

    /// One digest for each of [`SYSTEMS`](Self::SYSTEMS), so that a mismatch names its system.
    /// [`MessagePack::digest`] makes one from any value. By default each follows the whole state.
    fn digests(&self) -> impl Iterator<Item = Digest> {
        std::iter::repeat_n(shorten(self.hash()), Self::SYSTEMS.len())
    }

    /// A digest of one tick's events, in their order.
    fn digest_events(events: &[Self::Event]) -> Digest {
        MessagePack::digest(events)
    }

    /// All that the next tick needs, the config included, in today's [`FORMAT`](Self::FORMAT).
    fn save(&self) -> Vec<u8>;

    /// Reads what `save` wrote under `format`: migrates it, validates it and rebuilds caches.
    /// A file of a newer format, or of another game, is refused before it gets here.
    fn load(format: u32, bytes: &[u8]) -> Result<Self, StateError>;

    /// Reads one dotted path of the state as people see it, or with `""` the whole tree.
    ///
    /// What does not exist yet is `null`; what can never exist is an error. The path `state`, if
    /// there is one, is the stored tree: it is left out of the whole, and diffs fall back on it.
    /// A small game builds its whole tree, and leaves the path to [`view_of`](crate::view_of).
    fn view(&self, path: &str) -> Result<Value, PathError>;

    /// What `path` would read if `number` were stored there. An expectation compares with this
    /// too, so that it holds for the number that was typed, however the game rounds it.
    fn as_stored(_path: &str, number: f64) -> f64 {
        number
    }

    /// Refuses an event that [`tick`](Self::tick) never gives, with the reason, so that a script
    /// cannot pass by expecting none of them. `pattern` is a flat event that has only the fields
    /// that the script names.
    fn check_event(_pattern: &Value) -> Result<(), String> {
        Ok(())
    }

    /// Carries on under other settings. On an error, nothing has changed.
    fn reconfigure(&mut self, _config: Self::Config) -> Result<(), ConfigError> {
        Err(ConfigError::new(
            "",
            format!("{} cannot change its config after the start", Self::NAME),
        ))
    }

    /// The commands that the game itself has queued, which the next tick runs before those that it
    /// is given. A game that lists them, and can [take](Self::take_queued) them, has them blamed
    /// like any other.
    fn queued(&self) -> Vec<Self::Command> {
        Vec::new()
    }

    /// Takes the [queued](Self::queued) commands out. Giving them to the next tick before its own
    /// must then come to the same as leaving them.
    fn take_queued(&mut self) -> Vec<Self::Command> {
        Vec::new()
    }

    /// Reads a script line in a syntax of the game's own, or gives `None` for any other line.
    ///
    /// The line comes without its time. `names` lasts from line to line of one script.
    fn expand_line(
        _line: &str,
        _names: &mut NameCounts,
    ) -> Option<Result<Expansion<Self::Command>, LineError>> {
        None
    }

    /// What the config, commands and events look like. By default it is traced from their serde
    /// derives. A game may give ranges or words of its own with [`Description::from_json`].
    fn description() -> &'static Description {
        &traced::<Self>().description
    }

    /// A command from flat JSON that fits the [description](Self::description).
    #[doc(hidden)]
    fn command_from_flat(flat: &Value) -> Result<Self::Command, Misfit> {
        rules::<Self>(COMMAND_TAG).read(flat)
    }

    /// An event from flat JSON that fits the description.
    #[doc(hidden)]
    fn event_from_flat(flat: &Value) -> Result<Self::Event, Misfit> {
        let rules = rules::<Self>(EVENT_TAG);
        // A game and the one that it contains may each have an event of one name.
        rules.read(flat).or_else(|_| Rules { prefers_wrapped: true, ..rules }.read(flat))
    }

    /// A config from JSON that fits the description.
    #[doc(hidden)]
    fn config_from_flat(flat: &Value) -> Result<Self::Config, Misfit> {
        rules::<Self>("").read(flat)
    }

    /// Plays `commands` up to `until`, and gives others that come to the same but depend less on each
    /// other, if there are such. `shrink` can then drop some without changing what the rest do.
    #[doc(hidden)]
    fn spell_out(
        &mut self,
        _commands: &crate::Schedule<Self::Command>,
        _until: Tick,
    ) -> Option<crate::Schedule<Self::Command>> {
        None
    }

    /// The constants above. The tools read them here alone.
    #[doc(hidden)]
    fn identity() -> Identity {
        let (name, format, rules) = (Self::NAME, Self::FORMAT, Self::RULES);
        Identity { name, format, rules, systems: Self::SYSTEMS, codec: Self::Codec::NAME }
    }

    /// Reads what this build's `save` wrote.
    #[doc(hidden)]
    fn reload(bytes: &[u8]) -> Result<Self, StateError> {
        Self::load(Self::identity().format, bytes)
    }

    /// Whether a save is known to lose nothing. `verify` then has no need to go on from a keyframe
    /// that holds the very bytes that the world would save.
    #[doc(hidden)]
    fn saves_all() -> bool {
        false
    }

    /// Says what the next ticks' commands will be, so that a game in another process can start on
    /// them. Other ticks may still be played instead.
    #[doc(hidden)]
    fn foresee(&mut self, _ticks: &[&[Self::Command]]) {}

    /// Makes the worlds that are made from now on share no process with earlier ones.
    #[doc(hidden)]
    fn start_afresh() {}
}

fn traced<S: Simulation>() -> &'static trace::Traced {
    trace::traced::<S::Config, S::Command, S::Event>()
}

fn rules<S: Simulation>(tag: &'static str) -> Rules {
    Rules { tag, wrappers: || &traced::<S>().wrappers, prefers_wrapped: false, is_probe: false }
}

/// What a game's files say of it. For a game in another process, it is known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// Its [`Simulation::NAME`].
    pub name: &'static str,
    /// Its [`Simulation::FORMAT`].
    pub format: u32,
    /// Its [`Simulation::RULES`].
    pub rules: u32,
    /// Its [`Simulation::SYSTEMS`].
    pub systems: &'static [&'static str],
    /// The [`Codec::NAME`] of its commands.
    pub codec: &'static str,
}

/// What a line in a game's own syntax stands for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Expansion<C> {
    /// Commands, in order.
    Commands(Vec<C>),
    /// A view path whose value is printed after the line's tick.
    Show(String),
}

impl<C> Expansion<C> {
    /// The same line, in the commands of a game that wraps these.
    pub fn map<T>(self, wrap: impl Fn(C) -> T) -> Expansion<T> {
        match self {
            Self::Commands(commands) => {
                Expansion::Commands(commands.into_iter().map(wrap).collect())
            }
            Self::Show(path) => Expansion::Show(path),
        }
    }
}

/// A fault in a line of a game's own syntax.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
#[non_exhaustive]
pub struct LineError {
    /// The bytes of the line that are at fault.
    pub span: std::ops::Range<usize>,
    /// What is wrong there.
    pub problem: String,
}

impl LineError {
    /// Points at `span`.
    pub fn new(span: std::ops::Range<usize>, problem: impl Into<String>) -> Self {
        Self { span, problem: problem.into() }
    }
}

/// Counts the uses of names in one script, for lines that must make unique names.
#[derive(Clone, Debug, Default)]
pub struct NameCounts(BTreeMap<String, u32>);

impl NameCounts {
    /// Gives `name` the first time, then `name#2`, `name#3` and so on.
    pub fn unique(&mut self, name: &str) -> String {
        let uses = self.0.entry(name.into()).or_default();
        *uses = uses.saturating_add(1);
        if *uses == 1 { name.into() } else { format!("{name}#{uses}") }
    }
}
