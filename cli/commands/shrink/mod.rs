//! `shrink`: the fewest and simplest commands that still fail the same way, as a script.

mod difference;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use daystep_replay::Simulation;
use daystep_replay::script::Script;
use daystep_replay::shrink::{self, Hooks};

use crate::boundary::AnyGame;
use crate::game::Game;
use crate::input::{self, Input};
use crate::invocation::{Invocation, Outcome};
use crate::protocol::OtherBuild;
use crate::start;
use crate::terminal;
use crate::trials::{self, ShortScript, Shrinking, Written};

const RARER: &str = "\
If the same wrong value needs more than ten commands, another that is wrong in the same way is \
accepted, provided that this halves the script; --exact prevents that. A line that fails with no \
commands at all gives the fewest commands that fail, and that pass without the one that a comment \
marks. A check that has nothing left to compare never counts as the failure.";

#[derive(clap::Args)]
#[command(after_long_help = RARER)]
pub struct Args {
    /// A script that fails; with --against, a recording or any script
    file: PathBuf,

    /// Where to write the short script, as JSON Lines if it ends in .jsonl
    #[arg(short, long, value_name = "SCRIPT")]
    output: PathBuf,

    /// Keep a difference from this other build of the game, instead of a failing expectation
    #[arg(long, value_name = "GAME")]
    against: Option<String>,

    /// Keep the exact wrong value, however many commands that needs
    #[arg(long, conflicts_with = "against")]
    exact: bool,

    /// Stop after this long, and write the shortest script so far, as Ctrl-C does
    #[arg(long = "for", value_name = "TIME", default_value = Shrinking::USUAL_LIMIT, value_parser = trials::duration)]
    limit: Duration,
}

impl Args {
    pub fn run(self, call: &Invocation) -> Result<Outcome> {
        let (name, input) = (input::name(&self.file), input::open(&self.file, call)?);
        self.against.iter().for_each(|binary| call.reads(binary.as_ref()));
        let output = ShortScript::create(&self.output, call)?;
        let other = self.against.as_deref().map(OtherBuild::start).transpose()?;
        let written = trials::run(|| match (input, &other) {
            (input, Some(other)) => {
                difference::shrink(&self.file, input, other, output, self.limit, call)
            }
            (Input::Script(script), None) => self.shrink(*script, output, call),
            (Input::Recording(_), None) => bail!(
                "{name} is a recording, which has no expectations; give --against with the binary \
                 that made it, or `{} export` it and add one",
                AnyGame::facts().command
            ),
            (Input::Save(_), None) => bail!("{name} is a save, which has no commands"),
        })?;
        terminal::announce(call.json, &written, &written.words())?;
        Ok(Outcome::Passed)
    }

    fn shrink(
        &self,
        script: Script<AnyGame>,
        output: ShortScript,
        call: &Invocation,
    ) -> Result<Written> {
        let (name, start) = (input::name(&self.file), start::world(&script, call)?);
        let (plan, clock) = (script.plan(start.timeline()), Shrinking::start(self.limit));
        let observer = |world: &AnyGame| world.observer(call);
        let (goes_on, tell) = (|| clock.goes_on(), |runs, left| clock.after_run(runs, left));
        let hooks = Hooks::default().observer(&observer).before_run(&goes_on).after_run(&tell);
        let found = shrink::script(&start, &plan, self.exact, &hooks).map_err(start::advised)?;
        drop(clock);
        let found = found.with_context(|| {
            format!("{name} does not fail, so there is nothing to shrink; add an `expect` line that does \
                 (a check that only has nothing to compare is no fault of the game)")
        })?;
        if found.shrunk.schedule.last_tick().is_none() {
            terminal::note("it fails with no commands at all, and no part that was tried passes");
        }
        output.write_finding(&format!("Shrunk from {name}"), &found)
    }
}
