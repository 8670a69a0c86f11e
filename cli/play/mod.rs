//! The commands that play scripts.

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _json: bool) -> anyhow::Result<crate::Outcome> {
        match self {}
    }
}
