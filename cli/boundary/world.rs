//! A world whose type the tools do not know.

use std::any::Any;
use std::cell::OnceCell;

use super::item::{AnyConfig, ONE_GAME};
use crate::game::Game;

/// A world of this process's game.
pub struct AnyGame {
    world: Box<dyn Any + Send>,
    /// A copy of the world's, made when it is first asked for after a change.
    pub(super) config: OnceCell<AnyConfig>,
}

impl AnyGame {
    pub(super) fn of<G: Game>(world: G) -> Self {
        Self { world: Box::new(world), config: OnceCell::new() }
    }

    pub(super) fn typed<G: Game>(&self) -> &G {
        self.world.downcast_ref().expect(ONE_GAME)
    }

    pub(super) fn typed_mut<G: Game>(&mut self) -> &mut G {
        self.config.take();
        self.world.downcast_mut().expect(ONE_GAME)
    }
}
