//! A game with a fault planted around it, so that no fault is in the game's own source.

use std::cell::Cell;

use daystep::replay::{
    ConfigError, Digest, Expansion, Hash, LineError, MessagePack, NameCounts, PathError,
    Simulation, StateError, Timeline, view_of,
};
use serde_json::Value;

/// Paths of the view that a fault has made wrong, with their wrong values.
pub type Wrong = std::collections::BTreeMap<String, Value>;

type Tick<G> =
    fn(&mut G, &mut Wrong, &[<G as Simulation>::Command]) -> Vec<<G as Simulation>::Event>;

pub struct Fault<G: Simulation> {
    pub tick: Tick<G>,
    pub save: fn(&G) -> Vec<u8>,
    /// Whether what is wrong lies in a cache, which a load builds anew.
    pub is_cached: bool,
}

impl<G: Simulation> Fault<G> {
    pub const NONE: Self =
        Self { tick: |game, _, commands| game.tick(commands), save: G::save, is_cached: false };

    pub const fn in_tick(tick: Tick<G>) -> Self {
        Self { tick, ..Self::NONE }
    }
}

/// A game, and the faults that can be planted in it. The first is none.
pub trait Host: Simulation + 'static {
    const FAULTS: &'static [Fault<Self>];
}

thread_local! {
    /// The place in [`Host::FAULTS`] of the fault that is planted.
    pub static PLANTED: Cell<usize> = const { Cell::new(0) };
}

pub struct Planted<G> {
    game: G,
    wrong: Wrong,
}

fn fault<G: Host>() -> &'static Fault<G> {
    &G::FAULTS[PLANTED.get()]
}

impl<G: Host> Simulation for Planted<G> {
    type Config = G::Config;
    type Command = G::Command;
    type Event = G::Event;
    type Codec = G::Codec;

    const NAME: &'static str = G::NAME;
    const FORMAT: u32 = G::FORMAT;
    const RULES: u32 = G::RULES;

    fn new(config: G::Config) -> Result<Self, ConfigError> {
        Ok(Self { game: G::new(config)?, wrong: Wrong::new() })
    }

    fn config(&self) -> &G::Config {
        self.game.config()
    }

    fn tick(&mut self, commands: &[G::Command]) -> Vec<G::Event> {
        (fault::<G>().tick)(&mut self.game, &mut self.wrong, commands)
    }

    fn timeline(&self) -> Timeline {
        self.game.timeline()
    }

    fn hash(&self) -> Hash {
        self.game.hash()
    }

    fn digest_events(events: &[G::Event]) -> Digest {
        G::digest_events(events)
    }

    fn save(&self) -> Vec<u8> {
        let wrong = Some(&self.wrong).filter(|_| !fault::<G>().is_cached);
        let wrong = MessagePack::pack(&wrong);
        [&(wrong.len() as u32).to_le_bytes(), &*wrong, &(fault::<G>().save)(&self.game)].concat()
    }

    fn load(format: u32, bytes: &[u8]) -> Result<Self, StateError> {
        let (length, rest) = bytes.split_first_chunk().unwrap();
        let (wrong, game) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let wrong: Option<Wrong> = MessagePack::unpack(wrong)?;
        Ok(Self { game: G::load(format, game)?, wrong: wrong.unwrap_or_default() })
    }

    fn view(&self, path: &str) -> Result<Value, PathError> {
        let right = self.game.view(path)?;
        if self.wrong.is_empty() || path.starts_with("state") {
            return Ok(right);
        }
        let mut whole = self.game.view("")?;
        for (path, wrong) in &self.wrong {
            let pointer = format!("/{}", path.replace('.', "/"));
            whole.pointer_mut(&pointer).into_iter().for_each(|right| *right = wrong.clone());
        }
        // The game's own column of a table would hide the fault, so that shortcut is refused.
        view_of(whole, path)
            .or_else(|error| if path.contains("[*]") { Err(error) } else { Ok(right) })
    }

    fn as_stored(path: &str, number: f64) -> f64 {
        G::as_stored(path, number)
    }

    fn expand_line(
        line: &str,
        names: &mut NameCounts,
    ) -> Option<Result<Expansion<G::Command>, LineError>> {
        G::expand_line(line, names)
    }
}
