//! The importers of map data.

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _json: bool) -> anyhow::Result<crate::Outcome> {
        anyhow::bail!("this command is not built yet")
    }
}
