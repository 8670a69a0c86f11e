//! `find`: the spans of ticks in which a condition holds.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use daystep_replay::Simulation;
use daystep_replay::blame;
use daystep_replay::script::{Condition, When};
use daystep_replay::search::{self, Moment};
use serde_json::json;

use crate::boundary::AnyGame;
use crate::invocation::{Invocation, Outcome};
use crate::run::Run;
use crate::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// A recording, a script or a save
    file: PathBuf,

    /// PATH OP VALUE, or several joined by `and`. OP is one of: is, is not, <, <=, >, >=, has, lacks
    #[arg(value_name = "COND", required = true, allow_negative_numbers = true)]
    condition: Vec<String>,

    /// The first tick to look at [default: the start]
    #[arg(long, value_name = "T")]
    from: Option<Moment>,

    /// The last tick to look at [default: the end]
    #[arg(long, value_name = "T")]
    until: Option<Moment>,
}

impl Args {
    pub fn run(self, call: &Invocation) -> Result<Outcome> {
        let mut run = Run::open(&self.file, call)?;
        let condition =
            Condition::parse_with::<AnyGame>(&self.condition.join(" "), run.playback.names())?;
        let (timeline, first) = (run.world().timeline(), run.playback.first_tick());
        let from = self.from.map_or(Ok(first), |from| run.tick_of(&from))?.max(first);
        let until = run.tick_or_end(self.until)?;
        ensure!(from <= until, "--from is tick {from}, which is after the last tick, {until}");

        let progress = Progress::new("ticks", (until - from).saturating_add(1));
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let count = || progress.advance(1);
        let spans = search::find(&mut run.playback, from..=until, &condition, threads, &count);
        drop(progress);
        let spans = spans.map_err(|error| match error {
            blame::Error::Path(cause) => cause.into(),
            other => anyhow::Error::new(other).context(run.name.clone()),
        })?;

        let time = |tick| When::Time(timeline.time_at(tick));
        terminal::print(|out| {
            spans.iter().try_for_each(|span| match (*span.start(), *span.end()) {
                (from, until) if call.json => {
                    terminal::json_line(out, &json!({"from": from, "until": until}))
                }
                (from, until) if from == until => writeln!(out, "tick {from} ({})", time(from)),
                (from, until) => {
                    writeln!(out, "ticks {from} to {until} ({} to {})", time(from), time(until))
                }
            })
        })?;
        if spans.is_empty() {
            terminal::note(format_args!(
                "`{condition}` holds in none of the ticks {from} to {until}"
            ));
        }
        Ok(run.outcome().max(if spans.is_empty() { Outcome::Failed } else { Outcome::Passed }))
    }
}
