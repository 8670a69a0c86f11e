//! `host`.

use anyhow::Result;

use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::session::{HostOptions, Hosting, Options, Role, Setup, Start};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    host: HostOptions,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let mut setup = Setup::<G>::new(self.options, call)?;
        let (world, past) = setup.start(&self.start)?;
        let hosting = Hosting::open(self.host, &world, past.as_ref())?;
        setup.play(world, Role::Host(Box::new(hosting)))
    }
}
