//! `completions`.

use std::io::Write;

use anyhow::{Result, ensure};

use crate::invocation::{Invocation, Outcome};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, mut cli: clap::Command, call: &Invocation) -> Result<Outcome> {
        ensure!(!call.json, "a completion script is not JSON; leave out --json");
        // The generator panics if it cannot write, so it writes to memory.
        let mut script = Vec::new();
        let name = cli.get_name().to_owned();
        clap_complete::generate(self.shell, &mut cli, name, &mut script);
        terminal::print(|out| out.write_all(&script))?;
        Ok(Outcome::Passed)
    }
}
