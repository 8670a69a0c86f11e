//! The commands that get from a symptom to its cause, and to a script that shows it.

mod export;
mod shrink;
mod transcript;
mod why;

pub use why::Asked;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Explain a state: the rule, its numbers, since when, and the command that led to it
    Why(why::Args),
    /// Print a recording as a script that can be edited
    Export(export::Args),
    /// Cut a failure down to the fewest commands that show it
    Shrink(shrink::Args),
}

impl Command {
    pub fn run(self, json: bool) -> anyhow::Result<crate::Outcome> {
        match self {
            Self::Why(args) => args.run(json),
            Self::Export(args) => args.run(json),
            Self::Shrink(args) => args.run(json),
        }
    }
}
