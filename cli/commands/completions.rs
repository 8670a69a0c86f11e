//! `completions`.

use std::io::Write;

use anyhow::{Result, ensure};
use clap_complete::Shell;

use crate::invocation::{Invocation, Outcome};
use crate::terminal;

pub fn command() -> clap::Command {
    let shell = clap::Arg::new("shell").value_name("SHELL").help("The shell to complete for");
    let shell = shell.required(true).value_parser(clap::value_parser!(Shell));
    clap::Command::new("completions").about("Print a shell's completion script").arg(shell)
}

pub fn run(mut cli: clap::Command, call: &Invocation) -> Result<Outcome> {
    ensure!(!call.json, "a completion script is not JSON; leave out --json");
    // The generator panics if it cannot write, so it writes to memory.
    let (mut script, name) = (Vec::new(), cli.get_name().to_owned());
    let shell: Shell = *call.flag("shell").expect("it is required");
    clap_complete::generate(shell, &mut cli, name, &mut script);
    terminal::print(|out| out.write_all(&script))?;
    Ok(Outcome::Passed)
}
