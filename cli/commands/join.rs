//! `join`.

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;

use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::session::{self, Options};

#[derive(clap::Args)]
pub struct Args {
    /// The host's address and port
    #[arg(value_name = "ADDR")]
    host: String,
    /// The host's secret
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    key: String,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        session::join(&self.host, &self.key, &self.options, call)
    }
}
