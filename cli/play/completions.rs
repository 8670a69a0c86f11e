//! `daystep completions`.

use std::io::Write;

use anyhow::{Result, ensure};
use clap::CommandFactory;

use crate::{Cli, Outcome, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, json: bool) -> Result<Outcome> {
        ensure!(!json, "a completion script is not JSON; leave out --json");
        // The generator panics if it cannot write, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "daystep", &mut script);
        terminal::print(|out| out.write_all(&script))?;
        Ok(Outcome::Passed)
    }
}
