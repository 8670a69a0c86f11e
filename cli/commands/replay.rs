//! `replay`: prints a run's events, at once or paced.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use daystep_replay::Tick;
use daystep_replay::script::When;

use crate::events::EventPrinter;
use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::run::Run;
use crate::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script or a save
    #[arg(value_name = "REC")]
    file: PathBuf,

    /// The first tick to print [default: the start]
    #[arg(long, value_name = "T")]
    from: Option<When>,

    /// The last tick to print [default: the end]
    #[arg(long, value_name = "T")]
    until: Option<When>,

    /// Keep pace with the clock, X times as fast [default: print at once]
    #[arg(long, value_name = "X", value_parser = speed, allow_negative_numbers = true)]
    speed: Option<f64>,

    /// Print each tick's commands too
    #[arg(long)]
    commands: bool,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let mut run = Run::<G>::open(&self.file, call)?;
        let (before, until) = self.span(&mut run)?;
        run.seek_with_progress(before)?;
        let printed = self.print(&mut run, before, until, call.json);
        run.outcome_after(printed, until)
    }

    fn print(&self, run: &mut Run<impl Game>, before: Tick, until: Tick, json: bool) -> Result<()> {
        let (started, start_ms) = (Instant::now(), run.world().timeline().time_ms);
        let progress = Progress::beside_output("ticks", until - before);
        let mut printer = EventPrinter::new(terminal::stdout(), json);
        for _ in before..until {
            let Some(step) = run.step()? else { break };
            if let Some(speed) = self.speed {
                printer.flush()?;
                let due = (step.world.timeline().time_ms - start_ms) as f64 / 1000.0 / speed;
                let due = Duration::try_from_secs_f64(due).unwrap_or(Duration::MAX);
                std::thread::sleep(due.saturating_sub(started.elapsed()));
            }
            if self.commands {
                printer.commands(step.world, step.commands)?;
            }
            printer.events(step.world, step.events)?;
            if run.has_news() {
                printer.flush()?;
                progress.suspend(|| run.warn_of_divergence());
            }
            progress.advance(1);
        }
        Ok(printer.flush()?)
    }

    /// The tick before the first to print, and the last to print.
    fn span(&self, run: &mut Run<impl Game>) -> Result<(Tick, Tick)> {
        let first = run.playback.first_tick();
        let from = self.from.map_or(first, |from| from.resolve(run.world().timeline()).max(first));
        run.tick_or_end(Some(When::Tick(from)))?;
        let until = run.tick_or_end(self.until)?;
        ensure!(from <= until, "--from is tick {from}, which comes after --until, tick {until}");
        Ok((from.saturating_sub(1).max(first), until))
    }
}

fn speed(text: &str) -> Result<f64, &'static str> {
    let speed = text.trim_end_matches(['x', 'X']).parse().ok();
    speed.filter(|speed: &f64| *speed > 0.0).ok_or("a speed is a number above 0, such as 0.5 or 10")
}
