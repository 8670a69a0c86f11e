//! The commands that play scripts, and those that help to write them.

mod clients;
mod completions;
mod init;
mod player;
mod run;
mod schema;
mod setup;
mod test;
mod verdict;

pub use clients::{Clients, LinkFlag};
pub use player::{Player, finish_recording};
pub use setup::{play_out, read_save, resume, start};
pub use verdict::conclude;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play a script, print its events and check its expectations
    Run(run::Args),
    /// Check scripts against their expectations and snapshots, and verify recordings
    Test(test::Args),
    /// Write a starter folder: a scenario, its snapshot and a CI workflow
    #[command(display_order = 100)]
    Init(init::Args),
    /// Print the JSON Schema of a script's lines, or of events
    #[command(display_order = 101)]
    Schema(schema::Args),
    /// Print a shell's completion script
    #[command(display_order = 102)]
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, json: bool) -> anyhow::Result<Outcome> {
        match self {
            Self::Run(args) => args.run(json),
            Self::Test(args) => args.run(json),
            Self::Init(args) => args.run(json),
            Self::Schema(args) => args.run(json),
            Self::Completions(args) => args.run(json),
        }
    }
}
