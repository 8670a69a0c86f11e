//! `live`.

use anyhow::Result;

use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::session::{Options, Role, Setup, Start};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let mut setup = Setup::<G>::new(self.options, call)?;
        let (world, _) = setup.start(&self.start)?;
        setup.play(world, Role::Alone)
    }
}
