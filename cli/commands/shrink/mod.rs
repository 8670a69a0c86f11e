//! `shrink`: the fewest commands that still fail the same way, as a script.

mod difference;
mod duel;
mod expectation;
mod tables;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use daystep_replay::shrink::Shrunk;
use daystep_replay::{Schedule, Tick};
use daystep_sim::{Command, World};
use serde_json::json;

use crate::game::Game;
use crate::hunt::transcript::{self, Transcript};
use crate::input::{self, Input};
use crate::invocation::{Invocation, Outcome};
use crate::other_build::OtherBuild;
use crate::output::{self, Content};
use crate::terminal;
use crate::words::counted;

#[derive(clap::Args)]
pub struct Args {
    /// A script that fails; with --against, a recording or any script
    file: PathBuf,

    /// Where to write the short script
    #[arg(short, long, value_name = "SCRIPT")]
    output: PathBuf,

    /// Keep a difference from this other daystep binary, instead of a failing expectation
    #[arg(long, value_name = "BIN")]
    against: Option<PathBuf>,
}

/// A failure, cut down.
struct Finding {
    start: World,
    /// How many commands there were up to the failure.
    commands_before: usize,
    shrunk: Shrunk<Command>,
    /// When it fails now.
    tick: Tick,
    /// How, on one line.
    summary: String,
    /// The lines that end the script, and fail.
    ending: String,
    /// Whether `ending` itself says which rejections its tick has.
    ending_has_rejections: bool,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let json = call.json;
        let (name, input) = (input::name(&self.file), input::open(&self.file, call)?);
        self.against.iter().for_each(|binary| call.reads(binary));
        let unwritable = || format!("cannot write {}", self.output.display());
        let mut output = output::create::<G>(&self.output, Content::Script, call)?;

        let other = self.against.as_deref().map(OtherBuild::find).transpose()?;
        let finding = match (input, &other) {
            (input, Some(other)) => difference::shrink(&self.file, input, other, call)?,
            (Input::Script(script), None) => expectation::shrink(&name, *script, call)?,
            (Input::Recording(_), None) => bail!(
                "{name} is a recording, which has no expectations; give --against with the binary \
                 that made it, or `daystep export` it and add one"
            ),
            (Input::Save(_), None) => bail!("{name} is a save, which has no commands"),
        };
        let save = transcript::keep_start(&finding.start, &self.output)?;
        let script = finding.script(&name, save.as_deref())?;
        output.write_all(&script).and_then(|()| output.commit()).with_context(unwritable)?;
        transcript::tell_of_start(save.as_deref());
        finding.report(&self.output, save.as_deref(), json)?;
        Ok(Outcome::Passed)
    }
}

/// The commands that can have led to a failure in `last`.
fn up_to(last: Tick, schedule: &Schedule<Command>) -> Schedule<Command> {
    let in_time = schedule.iter().take_while(|&(tick, _)| tick <= last);
    in_time.map(|(tick, command)| (tick, command.clone())).collect()
}

impl Finding {
    fn script(&self, source: &str, save: Option<&Path>) -> Result<Vec<u8>> {
        let Shrunk { schedule, culprits, .. } = &self.shrunk;
        let (mut script, mut world) = (Transcript::new(Vec::new(), false), self.start.clone());
        script.note(&format!("Shrunk from {source}: {}", self.summary))?;
        script.start(&world, save)?;
        let mut places = 0..;
        for tick in world.current_tick() + 1..=self.tick {
            for (command, place) in schedule.at(tick).iter().zip(&mut places) {
                if culprits.contains(&place) {
                    let others = if culprits.len() > 1 { " and the others so marked" } else { "" };
                    script.note(&format!("It passes without the next command{others}."))?;
                }
                script.command(tick, command)?;
            }
            let events = world.tick(schedule.at(tick)).events;
            if tick < self.tick || !self.ending_has_rejections {
                script.rejections(tick, &transcript::rejected(&events))?;
            }
        }
        script.verbatim(self.ending.trim_end())?;
        Ok(script.into_inner())
    }

    fn report(&self, script: &Path, save: Option<&Path>, json: bool) -> std::io::Result<()> {
        let Self { commands_before, tick, summary, shrunk: Shrunk { schedule, runs, .. }, .. } =
            self;
        let commands = schedule.iter().count();
        let (script, save) = (script.to_string_lossy(), save.map(Path::to_string_lossy));
        let line = json!({
            "script": script, "save": save, "commands": commands,
            "commands_before": commands_before, "runs": runs, "tick": tick, "failure": summary,
        });
        let (before, runs) = (counted(commands_before, "command"), counted(runs, "run"));
        let wrote =
            format!("wrote {}: {commands} of {before}, after {runs}", terminal::safe(&script));
        terminal::announce(json, &line, &format!("{wrote}\n{summary}"))
    }
}
