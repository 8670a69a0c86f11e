//! Measures how soon `explore` finds one planted fault, beside blind random commands.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use daystep::replay::Simulation;
use daystep::replay::explore::{Options, explore};
use daystep::replay::script::{Runner, Script, Syntax, Writer, read_file};
use daystep::replay::shrink::Hooks;
use serde_json::Value;

use crate::planted::{Host, PLANTED, Planted};
use crate::timed;

/// A search that takes more than this on one core has missed the target.
const SECONDS: f64 = 60.0;
/// A blind search gets no more runs than this.
const BLIND_RUNS: u64 = 5000;
const SEEDS: u64 = 3;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Explores from the fixture `script` with the lines `always` added. All of `suite`, which are the
/// game's fixtures, must pass in spite of the fault.
pub fn measure<G: Host>(number: usize, name: &str, suite: &str, script: &str, always: &str) {
    PLANTED.set(number);
    for path in scripts(&root().join(suite)) {
        if let Err(error) = Script::<Planted<G>>::open(&path) {
            // Only the command can read a map, or a line of its script.
            if number == 1 {
                eprintln!("{} is left out: {}", path.display(), error.problem);
            }
            continue;
        }
        let passes = |number| {
            PLANTED.set(number);
            passes::<G>(Script::open(&path).unwrap())
        };
        assert_eq!(passes(0), passes(number), "{} notices `{name}`", path.display());
    }
    let text = format!("include \"{script}\"\n@0 {always}");
    let script =
        || Script::parse(&root().join(suite).join("explored.day"), &*text, without_calls).unwrap();
    let [guided, blind] = [false, true].map(|is_blind| {
        let mut found =
            Vec::from_iter((0..SEEDS).map(|seed| search::<G>(script(), seed, is_blind)));
        found.sort_by_key(|(runs, _)| runs.unwrap_or(u64::MAX));
        found
    });
    let runs = |found: &[(Option<u64>, f64)]| {
        Vec::from_iter(
            found.iter().map(|(runs, _)| runs.map_or("none".into(), |runs| runs.to_string())),
        )
        .join(", ")
    };
    let slowest = guided.iter().map(|&(_, seconds)| seconds).fold(0.0, f64::max);
    println!("| {name} | {} | {slowest:.2} s | {} |", runs(&guided), runs(&blind));
}

/// A fixture without the lines of a map's script, which give it only its light.
fn without_calls(path: &Path) -> std::io::Result<Vec<u8>> {
    let text = std::fs::read_to_string(path)?;
    let kept = text.split_inclusive('\n').filter(|line| !line.starts_with("call "));
    Ok(String::from_iter(kept).into())
}

/// How many runs find the fault, if any do, and the seconds that they took.
fn search<G: Host>(script: Script<Planted<G>>, seed: u64, is_blind: bool) -> (Option<u64>, f64) {
    let start = script.start(None, &Value::Null).unwrap();
    let (plan, mut options) = (script.plan(start.timeline()), Options::default());
    (options.seed, options.is_blind, options.threads) = (seed, is_blind, 1);
    options.runs = if is_blind { BLIND_RUNS } else { u64::MAX };
    // With it, a unit may rightly see far at night.
    options.without = vec!["set_sight_range".into()];
    let before = crate::processor_seconds();
    let goes_on = || crate::processor_seconds() - before < SECONDS;
    let (run, hooks) = ((&plan.schedule, plan.last_tick), Hooks::default().before_run(&goes_on));
    let (found, seconds) = timed(|| explore(&start, run, &plan.checks, &options, &hooks).unwrap());
    let Some(failing) = found.failing else { return (None, seconds) };
    assert!(found.runs > 1, "the fixture alone shows the fault");

    // What is written must fail with the fault, and pass without it.
    let finding = failing.shrink(&start, &Hooks::default()).unwrap();
    let mut written = Writer::new(Vec::new(), Syntax::Day);
    finding.write(&mut written, None).unwrap();
    let text = String::from_utf8(written.into_inner().unwrap()).unwrap();
    let script = || Script::parse(Path::new("found.day"), &*text, read_file).unwrap();
    assert!(!passes::<G>(script()), "{text}");
    let number = PLANTED.replace(0);
    let mut world = script().start(None, &Value::Null).unwrap();
    let mut runner = Runner::<Planted<G>>::new(script(), &world, None).unwrap();
    runner.play(&mut world, runner.last_tick()).unwrap();
    assert_eq!(runner.finish().failures, [], "{text}");
    PLANTED.set(number);
    (Some(found.runs), seconds)
}

fn passes<G: Host>(script: Script<Planted<G>>) -> bool {
    let play = || script.play(|_| None).is_ok_and(|(_, report)| report.is_pass());
    catch_unwind(AssertUnwindSafe(play)).unwrap_or(false)
}

fn scripts(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { scripts(&path) } else { vec![path] });
    let is_read = |path: &PathBuf| path.extension().is_some_and(|it| it == "day");
    found.filter(is_read).collect()
}
