//! `why`. The world says which rule decides a thing now; this finds since when, and by which
//! command, by playing the past again.

mod answer;
mod blame;
mod past;
mod question;
mod rejection;
mod state;
mod topic;

use std::path::PathBuf;

use anyhow::Result;
use daystep_replay::Simulation;
use daystep_replay::script::When;

use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::run::Run;
use crate::terminal;
use past::Past;
pub use question::Asked;

#[derive(clap::Args)]
#[command(after_help = question::HELP)]
pub struct Args {
    /// A recording, a script or a save
    file: PathBuf,

    /// One of the questions below
    #[arg(required = true)]
    question: Vec<String>,

    /// The tick to ask about [default: the end]
    #[arg(long, value_name = "T")]
    at: Option<When>,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let json = call.json;
        let asked = Asked::parse(&self.question.join(" "))?;
        let mut run = Run::open(&self.file, call)?;
        let tick = run.tick_or_end(self.at)?;
        run.seek_with_progress(tick)?;
        let mut past = Past::new(&mut run);
        let answer = match &asked {
            Asked::State(question) => state::explain(&mut past, tick, question)?,
            Asked::Trigger(name) => state::explain_trigger(&mut past, tick, name)?,
            Asked::Rejected(name) => rejection::explain(&mut past, tick, *name)?,
        };
        drop(past);
        terminal::print(|out| match json {
            true => terminal::json_line(out, &answer),
            false => answer.print(out, run.world().timeline()),
        })?;
        Ok(run.outcome())
    }
}
