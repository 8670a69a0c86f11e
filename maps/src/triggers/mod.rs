//! Runs a map's script. It stands outside the world, as a player does: it reads the world and its
//! events after each tick, and gives commands for the next. So a recording of a map needs no map.

mod checks;
mod doubt;
mod effect;
mod engine;
mod events;
mod jass;
mod line;
mod lua;
mod natives;
mod source;
mod state;
mod suspicion;
mod units;
mod value;

use std::sync::Arc;

use daystep_replay::recording::{Author, Note};
use daystep_replay::script::Observer;
use daystep_sim::{Command, Event, UnitId, World};
use serde_json::Value;

use self::effect::{Effect, Part};
use self::jass::Op;
pub use self::line::{line_natives, read_line};
pub use self::lua::required;
pub use self::source::Text;
use self::state::Engine;
pub use self::state::MapScript;

/// A map's triggers at play beside a world. It also says what is uncertain there.
pub struct Triggers {
    engine: Engine,
    /// Those of the last tick that a script can hear.
    events: Vec<Event>,
    lacks_past: bool,
}

impl Triggers {
    /// Starts the one of `maps` that the world's config names. There is nothing to start if it names
    /// none and holds no guess.
    pub fn new(world: &World, maps: &[Arc<MapScript>]) -> Option<Self> {
        let (config, name) = (world.config(), &*world.config().script.name);
        let script = maps.iter().find(|map| map.name == name).cloned();
        let is_needed =
            script.is_some() || !name.is_empty() || config.kinds.values().any(|kind| kind.stand_in);
        is_needed.then(|| Self::of(world, script))
    }

    pub(crate) fn of(world: &World, script: Option<Arc<MapScript>>) -> Self {
        let (config, name) = (world.config(), &*world.config().script.name);
        let lacks_past = !name.is_empty() && (script.is_none() || world.current_tick() > 0);
        let engine = Engine::new(script.unwrap_or_default(), config.clone());
        let mut triggers = Self { engine, events: Vec::new(), lacks_past };
        if lacks_past {
            let (file, tick) =
                (name.rsplit_once(' ').map_or(name, |it| it.0), world.current_tick());
            // Start-up shows which of its code could still have run.
            if let Some(fresh) =
                World::new(config.clone()).ok().filter(|_| triggers.engine.script.name == name)
            {
                triggers.act(&fresh);
            }
            triggers.engine.abandon(tick, format!("the triggers of {file} do not run from tick {tick}, since that takes the map and all that came before"));
        }
        triggers.engine.is_stopped |= name.is_empty();
        triggers
    }

    /// Whether the script's start-up has run to its end.
    pub fn has_started(&self) -> bool {
        self.engine.has_started
    }

    /// Each place in the script that could move the clock, with the function that it calls there.
    pub fn clock_calls(&self) -> Vec<(String, String)> {
        let (engine, effect) = (&self.engine, Effect::Changes(Part::Clock));
        let program = &engine.script.program;
        if let Some(lua) = &engine.lua {
            let readers =
                lua.outline.readers(|name| lua::effects_of(program, name).contains(&effect));
            return readers
                .into_iter()
                .map(|(site, name)| (lua.place(site), name.into()))
                .collect();
        }
        let is_of_library = |function: &jass::Function| !matches!(&function.body, jass::Body::Code { ops, .. } if ops.start >= program.map_start);
        let numbered = || (0..).zip(&program.functions);
        let moves = Vec::from_iter(numbered().map(|(at, it)| {
            is_of_library(it) && program.reach_of(at, None).effects.contains(&effect)
        }));
        let mut calls = Vec::new();
        for (caller, function) in numbered().filter(|it| !is_of_library(it.1)) {
            let jass::Body::Code { ops, .. } = &function.body else { continue };
            calls.extend(ops.clone().filter_map(|at| match program.ops[at as usize] {
                Op::Call(callee, _) if moves[callee as usize] => Some((
                    engine.place_of((caller, at)),
                    program.functions[callee as usize].name.to_string(),
                )),
                _ => None,
            }));
        }
        calls
    }

    /// Stops a script that has taken over `budget` steps, if its units are uncertain already and the
    /// clock is out of its reach or uncertain too. Says whether it has taken that many.
    pub(crate) fn retire(&mut self, budget: u64) -> bool {
        let engine = &mut self.engine;
        // A guess at the clock is still worth more time than one at the units.
        let budget = budget * if engine.doubts.of(&[Part::Clock]).is_some() { 4 } else { 1 };
        let cause = engine.doubts.of(&[Part::Creation, Part::Removal]);
        cause
            .filter(|_| engine.steps - engine.steps_of_lua > budget && !engine.is_stopped)
            .map(|it| engine.retire(it))
            .is_some()
    }

    /// The editor's names for the units that the script has made.
    pub(crate) fn unit_names(&self) -> Vec<(String, UnitId)> {
        let units = &self.engine.units;
        let names = self.engine.names(|handle| units.get(handle).is_some()).into_iter();
        let names = names.filter(|(name, _)| name.starts_with("gg_unit_"));
        names.filter_map(|(name, handle)| Some((name, UnitId(units.get(handle)?.id)))).collect()
    }

    /// How many units it has made, and the kinds among them that config lacks.
    pub(crate) fn made(&self) -> (usize, Vec<String>) {
        let units = &self.engine.units;
        (units.made as usize, units.lacking.iter().map(|&id| value::spell(id)).collect())
    }
}

impl Observer<World> for Triggers {
    fn observe(&mut self, _: &World, events: &[Event]) {
        use Event::{Acquire, Signal, Trigger, UnitDeath};
        let is_heard = |it: &&Event| {
            matches!(it, Trigger { .. } | Acquire { .. } | UnitDeath { .. } | Signal { .. })
        };
        self.events = events.iter().filter(is_heard).cloned().collect();
    }

    fn act(&mut self, world: &World) -> Vec<(Command, Author)> {
        let (engine, frame_ms) = (&mut self.engine, world.config().frame_ms.unsigned_abs());
        if engine.is_stopped {
            return Vec::new();
        }
        (engine.tick, engine.hours_set, engine.is_night) =
            (world.current_tick() + 1, None, world.is_night());
        engine.hours = f64::from(world.time_of_day()) as f32;
        engine.scale = f64::from(world.time_scale()) as f32;
        engine.earn(frame_ms);
        engine.look(world);
        std::mem::take(&mut self.events).iter().for_each(|event| engine.hear(event));
        engine.forget_removed();
        if engine.tick == 1 {
            engine.start();
        }
        engine.advance((world.time_ms() + frame_ms).saturating_mul(1000));
        engine.drop_undone();
        engine.units.last_look.take_if(|_| !engine.commands.is_empty());
        engine.commands.drain(..).map(|(command, author, _)| (command, author)).collect()
    }

    fn has_paths(&self) -> bool {
        false
    }

    fn lacks_past(&self) -> bool {
        self.lacks_past
    }

    fn path_doubt(&self, world: &World, path: &str) -> Option<String> {
        self.engine.path_doubt(world, path)
    }

    fn event_doubt(&self, world: &World, pattern: &Value) -> Option<String> {
        self.engine.event_doubt(world, pattern)
    }

    fn warnings(&self) -> &[Note] {
        &self.engine.warnings
    }
}
