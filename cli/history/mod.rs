//! The commands that look into a run.

mod against;
mod diff;
mod fork;
mod inspect;
mod migrate;
mod other_build;
mod replay;
mod report;
mod run;
mod trace;
mod verify;

pub use against::Comparison;
pub use other_build::OtherBuild;
pub use report::{part, parting};
pub use run::Run;
pub use verify::check as verify;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play recordings again, and compare every tick
    Verify(verify::Args),
    /// Print a recording's events, at once or paced
    Replay(replay::Args),
    /// Print the state at a tick, or one path of it
    Inspect(inspect::Args),
    /// Print paths of the state, a row for each tick
    Trace(trace::Args),
    /// Find the first tick at which two runs part, and the fields
    Diff(diff::Args),
    /// Record the same past with another future
    Fork(fork::Args),
    /// Rewrite an old save or recording in today's format
    Migrate(migrate::Args),
}

impl Command {
    pub fn run(self, json: bool) -> anyhow::Result<crate::Outcome> {
        match self {
            Self::Verify(args) => args.run(json),
            Self::Replay(args) => args.run(json),
            Self::Inspect(args) => args.run(json),
            Self::Trace(args) => args.run(json),
            Self::Diff(args) => args.run(json),
            Self::Fork(args) => args.run(json),
            Self::Migrate(args) => args.run(json),
        }
    }
}
