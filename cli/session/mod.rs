//! The commands that play in real time.

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _json: bool) -> anyhow::Result<crate::Outcome> {
        match self {}
    }
}
