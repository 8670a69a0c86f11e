//! A game's own observer, for tools that do not know the game's types.

use daystep_replay::PathError;
use daystep_replay::recording::{Author, Note};
use daystep_replay::script::Observer;
use serde_json::Value;

use super::item::{AnyCommand, AnyEvent, copy};
use super::world::AnyGame;
use crate::game::Game;

pub struct AnyObserver<G: Game>(pub Box<dyn Observer<G>>);

impl<G: Game> Observer<AnyGame> for AnyObserver<G> {
    fn observe(&mut self, world: &AnyGame, events: &[AnyEvent]) {
        AnyEvent::with_all(events, copy, |events| self.0.observe(world.typed(), events));
    }

    fn view(&self, world: &AnyGame, path: &str) -> Result<Value, PathError> {
        self.0.view(world.typed(), path)
    }

    fn has_paths(&self) -> bool {
        self.0.has_paths()
    }

    fn act(&mut self, world: &AnyGame) -> Vec<(AnyCommand, Author)> {
        let (commands, authors): (Vec<_>, Vec<_>) = self.0.act(world.typed()).into_iter().unzip();
        AnyCommand::many(commands).into_iter().zip(authors).collect()
    }

    fn lacks_past(&self) -> bool {
        self.0.lacks_past()
    }

    fn path_doubt(&self, world: &AnyGame, path: &str) -> Option<String> {
        self.0.path_doubt(world.typed(), path)
    }

    fn event_doubt(&self, world: &AnyGame, pattern: &Value) -> Option<String> {
        self.0.event_doubt(world.typed(), pattern)
    }

    fn warnings(&self) -> &[Note] {
        self.0.warnings()
    }
}
