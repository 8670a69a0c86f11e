//! `check`: tries the promises that every tool relies on, and says which one a game breaks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use daystep_replay::explore::{self, Options};
use daystep_replay::recording::DivergenceKind::{LostInSave, Nondeterministic};
use daystep_replay::script::{Checks, Mismatch, Observer, format};
use daystep_replay::shrink::{Fault, Finding, Hooks};
use daystep_replay::{Schedule, Simulation, Tick, diff, flat};
use serde_json::json;

use crate::boundary::{AnyConfig, AnyEvent, AnyGame};
use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::words::counted;
use crate::{terminal, trials};
use daystep_replay::sync::panic_text;

/// Five seconds at 60 Hz, so that what comes only now and then is reached.
const TICKS: Tick = 300;
const PLAYS: u64 = 40;
/// A slow game gets fewer plays, and as long again to shrink a failure.
const PATIENCE: Duration = Duration::from_secs(15);
const TICKS_BETWEEN_SCENES: Tick = 50;

/// Gives what it found to be right, or else what is wrong.
type Step = fn() -> Result<String>;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, call: &Invocation) -> Result<Outcome> {
        let steps: [(&str, Step); 5] = [
            ("describe", describe),
            ("new", new),
            ("load", load),
            ("scene", scene),
            ("tick", tick),
        ];
        trials::run(|| {
            for (name, step) in steps {
                let found = catch_unwind(AssertUnwindSafe(step))
                    .unwrap_or_else(|panic| Err(anyhow!("{}", panic_text(&*panic))));
                ensure!(!trials::is_interrupted(), "interrupted");
                let (result, label) =
                    if found.is_ok() { ("ok", "ok") } else { ("failed", "FAILED") };
                let detail = found.unwrap_or_else(|error| format!("{error:#}"));
                let lines = Vec::from_iter(detail.lines());
                let words = format!("{label:7} {name:9} {}", lines.join(&format!("\n{:18}", "")));
                let report = json!({"check": name, "result": result, "detail": detail});
                terminal::announce(call.json, &report, &words)?;
                // Each step relies on those before it.
                if result != "ok" {
                    return Ok(Outcome::Failed);
                }
            }
            Ok(Outcome::Passed)
        })
    }
}

fn describe() -> Result<String> {
    let (game, description) = (AnyGame::identity(), AnyGame::description());
    let commands = counted(description.commands.len(), "command");
    let events = counted(description.event_names().len(), "event");
    Ok(format!("{}, version {}, with {commands} and {events}", game.name, game.format))
}

fn fresh() -> Result<AnyGame> {
    AnyGame::new(AnyConfig::default()).context("the game refuses its own default config")
}

/// Fails with the first field in which `other` is not `world`.
fn compare(world: &AnyGame, other: &AnyGame, problem: &str, advice: &str) -> Result<()> {
    diff::fields(world, other).first().map_or(Ok(()), |it| bail!("{problem}: {it}\n{advice}"))
}

fn new() -> Result<String> {
    compare(&fresh()?, &fresh()?, "two new games differ", Nondeterministic.advice())?;
    Ok("two new games are the same".into())
}

fn load() -> Result<String> {
    let world = fresh()?;
    let loaded = AnyGame::reload(&world.save()).context("the game cannot load its own save")?;
    let advice = "Loading must give back every field just as it was saved.";
    compare(&world, &loaded, "a save does not load to the same state", advice)?;
    Ok("a save loads to the same state".into())
}

fn scene() -> Result<String> {
    let world = fresh()?;
    if AnyGame::facts().questions.is_empty() {
        // A game must live through a request that it does not offer, as a match sends some.
        drop(world.explain(""));
    }
    Ok(match world.scene().things.len() {
        0 => "nothing to draw at tick 0".into(),
        count => format!("{} to draw at tick 0", counted(count, "thing")),
    })
}

fn tick() -> Result<String> {
    let (start, misfit, began) = (fresh()?, Arc::new(OnceLock::new()), Instant::now());
    let observer =
        |_: &AnyGame| Some(Box::new(Onlooker(Arc::clone(&misfit))) as Box<dyn Observer<AnyGame>>);
    let goes_on = |limit| !trials::is_interrupted() && began.elapsed() < limit;
    let (plays_on, shrinks_on) =
        (|| goes_on(PATIENCE) && misfit.get().is_none(), || goes_on(2 * PATIENCE));
    let hooks = || Hooks::default().observer(&observer);
    let mut options = Options::default();
    options.runs = PLAYS;
    let (run, checks) = ((&Schedule::default(), TICKS), Checks::default());
    let found = explore::explore(&start, run, &checks, &options, &hooks().before_run(&plays_on))?;
    // This one is made where other games have been played.
    let advice = "Look for a global or a default value that a tick changes.";
    compare(&start, &fresh()?, "a new game keeps something of the last one", advice)?;
    if let Some(failing) = found.failing {
        bail!("{}", explain(&failing.shrink(&start, &hooks().before_run(&shrinks_on))?));
    }
    if let Some(misfit) = misfit.get() {
        bail!("{misfit}");
    }
    Ok(format!(
        "{} of {TICKS} ticks with random commands came out the same twice",
        counted(found.runs as usize, "play")
    ))
}

fn explain(finding: &Finding<AnyGame>) -> String {
    let (problem, kind) = match &finding.fault {
        Fault::Panic { message, .. } if AnyGame::facts().is_remote => (message.clone(), None),
        Fault::Panic { tick, message, .. } => {
            (format!("at tick {tick}, the game panics: {message}"), None)
        }
        Fault::Failure(it) if matches!(it.mismatch, Mismatch::Resume { .. }) => {
            (it.summary(), Some(LostInSave))
        }
        other => (other.summary(), Some(Nondeterministic)),
    };
    let mut lines = vec![problem];
    lines.extend(kind.map(|kind| kind.advice().into()));
    let mut commands = finding.shrunk.schedule.iter().peekable();
    lines.extend(commands.peek().map(|_| "These commands lead to it:".into()));
    lines.extend(commands.map(|(tick, it)| format!("  @{tick} {}", format::command(it))));
    lines.join("\n")
}

/// Draws a scene now and then, and keeps the first event that is not as the game describes it.
struct Onlooker(Arc<OnceLock<String>>);

impl Observer<AnyGame> for Onlooker {
    fn observe(&mut self, world: &AnyGame, events: &[AnyEvent]) {
        for event in events.iter().map(flat::event) {
            if let Some(problem) = AnyGame::description().event_misfit(&event) {
                self.0.get_or_init(|| format!("the game gives {event}, but {problem}"));
            }
        }
        if world.timeline().tick.is_multiple_of(TICKS_BETWEEN_SCENES) {
            world.scene();
        }
    }
}
