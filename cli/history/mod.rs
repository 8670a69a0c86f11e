//! The commands that look into a run.

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _json: bool) -> anyhow::Result<crate::Outcome> {
        match self {}
    }
}
