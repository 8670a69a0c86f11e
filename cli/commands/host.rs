//! `host`.

use anyhow::Result;
use clap::builder::{NonEmptyStringValueParser, RangedU64ValueParser};
use daystep_replay::lockstep::MAX_PEERS;

use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::session::{self, Options, Start};

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen, on UDP; 0.0.0.0:PORT lets other machines in, and port 0 is any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7460")]
    listen: String,
    /// The secret that peers must know [default: a new one, which is printed]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    key: Option<String>,
    /// Wait for this many peers before the first tick
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(0..=MAX_PEERS as u64))]
    peers: usize,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        session::host(&self.listen, self.key, self.peers, &self.start, &self.options, call)
    }
}
