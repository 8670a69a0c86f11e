//! `live`.

use anyhow::Result;

use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::session::{self, Options, Start};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        session::live(&self.start, &self.options, call)
    }
}
