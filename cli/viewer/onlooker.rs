//! What a run's observer adds to the page: view paths of its own, such as `clients`, and doubts.

use anyhow::Result;
use daystep_replay::Simulation;
use daystep_replay::playback::Playback;
use daystep_replay::script::Observer;
use serde_json::{Map, Value};

use crate::boundary::AnyGame;
use crate::game::Game;
use crate::invocation::Invocation;

/// Reads an observer's paths at any tick. An observer cannot go back, so for an earlier tick a new
/// one is shown the run from its start.
pub struct Onlooker {
    playback: Playback<AnyGame>,
    observer: Box<dyn Observer<AnyGame>>,
}

impl Onlooker {
    /// `None` unless the command's flags ask for an observer with paths.
    pub fn new(run: &Playback<AnyGame>, call: &Invocation) -> Result<Option<Self>> {
        if run.ask_observer(|it| it.has_paths()) == Some(false) {
            return Ok(None);
        }
        let playback = run.reopen()?;
        let observer = playback.world().observer(call).filter(|it| it.has_paths());
        Ok(observer.map(|observer| Self { playback, observer }))
    }

    /// `world` is a state of the run.
    pub fn view(&mut self, world: &AnyGame, path: &str, call: &Invocation) -> Result<Value> {
        let tick = world.timeline().tick;
        if tick < self.playback.tick()
            && let Some(fresh) = Self::new(&self.playback, call)?
        {
            *self = fresh;
        }
        self.playback.refresh()?;
        while self.playback.tick() < tick {
            self.observer.act(self.playback.world());
            let Some(step) = self.playback.step()? else { break };
            self.observer.observe(step.world, step.events);
        }
        Ok(self.observer.view(world, path)?)
    }
}

/// Adds the reason for each part of `value`, which lies at `path`, that is in doubt. A branch that is
/// wholly so is named alone. Gives whether `value` is.
pub fn add_doubts(
    doubt: &dyn Fn(&str) -> Option<String>,
    (path, value): (&str, &Value),
    found: &mut Map<String, Value>,
) -> bool {
    let reason = (!path.is_empty()).then(|| doubt(path));
    let (mut parts, mut is_whole) = (Map::new(), true);
    for (key, inner) in value.as_object().filter(|_| reason != Some(None)).into_iter().flatten() {
        let path = daystep_replay::text::dotted(path, key);
        is_whole &= add_doubts(doubt, (&path, inner), &mut parts);
    }
    match reason.flatten().filter(|_| is_whole) {
        Some(reason) => found.insert(path.into(), reason.into()).is_none(),
        None => {
            found.append(&mut parts);
            false
        }
    }
}
