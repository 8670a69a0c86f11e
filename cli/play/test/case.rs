//! Tests one file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use daystep_replay::recording::{self, Options, Recording};
use daystep_replay::script::{Report, Script};
use daystep_replay::{Simulation, file};
use daystep_sim::World;
use serde_json::Value;

use super::Mode;
use super::snapshot::{self, snapshot_path};
use crate::Outcome;
use crate::input::{self, Input};
use crate::play::{LinkFlag, setup, verdict};
use crate::words::counted;

/// What came of one file.
pub struct Case {
    pub name: String,
    pub outcome: Outcome,
    pub blessed: bool,
    /// What was checked.
    pub detail: String,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    /// The other files that it read.
    pub inputs: Vec<PathBuf>,
    pub duration: Duration,
}

impl Case {
    pub fn run(path: &Path, mode: Mode) -> Self {
        let started = Instant::now();
        let (blessed, detail, problems, warnings, inputs, duration) = Default::default();
        let (name, outcome) = (path.display().to_string(), Outcome::Passed);
        let mut case =
            Self { name, outcome, blessed, detail, problems, warnings, inputs, duration };
        if let Err(error) = case.check(path, mode) {
            case.problems.push(format!("{error:#}"));
            case.outcome = Outcome::BadInput;
        } else if !case.problems.is_empty() {
            case.outcome = Outcome::Failed;
        }
        Self { duration: started.elapsed(), ..case }
    }

    fn check(&mut self, path: &Path, mode: Mode) -> Result<()> {
        // As a script it would pass, and it may be all that is left of a recording.
        let is_empty = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == 0);
        ensure!(!is_empty, "{} is empty", self.name);
        match input::open(path)? {
            Input::Script(script) => self.check_script(path, *script, mode),
            Input::Recording(recording) => self.check_recording(path, &recording, mode.bless),
            Input::Save(save) => {
                self.detail = format!("loads at tick {}", save.world.current_tick());
                Ok(())
            }
        }
    }

    fn check_script(&mut self, path: &Path, script: Script<World>, mode: Mode) -> Result<()> {
        self.inputs = script.files().chain(script.save_path()).map(Into::into).collect();
        let (report, warnings) = play(script, mode.link)?;
        self.warnings = warnings;
        self.detail = counted(report.passed + report.failures.len(), "expectation");
        self.problems = [&report.failures, &report.rejections]
            .into_iter()
            .flat_map(|f| verdict::describe(f))
            .collect();
        if report.skipped > 0 {
            let count = counted(report.skipped, "expectation");
            self.problems
                .push(format!("{count} cannot be checked, as the save is from a later tick"));
        }
        let Some(actual) = report.snapshot else { return Ok(()) };

        ensure!(path != Path::new("-"), "a script on standard input has no snapshot beside it");
        snapshot::refuse_a_twin(path)?;
        self.detail += " and a snapshot";
        let kept = snapshot_path(path);
        match snapshot::compare(&kept, &actual)? {
            None => {}
            Some(difference) if !mode.bless => self.problems.push(with_remedy(&difference, path)),
            Some(_) => {
                input::protect(&self.inputs, [&kept])?;
                file::write(&kept, actual.as_bytes())
                    .with_context(|| format!("cannot write {}", kept.display()))?;
                (self.blessed, self.detail) = (true, format!("wrote {}", kept.display()));
            }
        }
        Ok(())
    }

    fn check_recording(&mut self, path: &Path, recording: &Recording, bless: bool) -> Result<()> {
        let report = recording::verify::<World>(recording.bytes(), &Options::default())
            .with_context(|| input::name(path))?;
        self.detail = counted(report.last_tick - report.first_tick, "tick");
        if report.is_cut {
            self.detail += ", cut short";
        }
        match report.divergence {
            None => {}
            Some(divergence) if !bless => {
                self.problems.push(with_remedy(&divergence.to_string(), path))
            }
            Some(_) => {
                let old = keep_a_copy(path).context("cannot keep the old recording")?;
                recording::rerecord::<World>(recording, path).with_context(|| input::name(path))?;
                (self.blessed, self.detail) = (true, format!("the old one is {}", old.display()));
            }
        }
        Ok(())
    }
}

/// Plays a whole script in silence. Gives the report, and the warnings about its config.
pub fn play(script: Script<World>, link: LinkFlag) -> Result<(Report, Vec<String>)> {
    let saved = script.save_path().map(setup::read_save).transpose()?;
    let mut world = script.start(saved.map(|save| save.world), &Value::Null)?;
    let plan = script.plan(world.timeline());
    let report = setup::play_out(&mut world, &plan.schedule, plan.checks, plan.last_tick, link)?;
    Ok((report, world.warnings()))
}

/// Copies a file to `NAME.old`, or `NAME.2.old` and so on, which no later test picks up.
fn keep_a_copy(path: &Path) -> Result<PathBuf> {
    let endings = (1..u32::MAX).map(|n| if n == 1 { "old".into() } else { format!("{n}.old") });
    let mut names = endings.map(|ending: String| path.with_added_extension(ending));
    let copy = names.find(|name| name.symlink_metadata().is_err()).context("no name is free")?;
    let mut output = file::Output::create(&copy)?;
    std::io::copy(&mut fs::File::open(path)?, &mut output)?;
    output.commit()?;
    Ok(copy)
}

fn with_remedy(problem: &str, path: &Path) -> String {
    format!("{}\nto accept this: daystep test --bless {}", problem.trim_end(), shell_word(path))
}

/// `path` as it can be pasted into a shell.
pub fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into() };
    let is_plain =
        |c: char| c.is_alphanumeric() || std::path::is_separator(c) || "._-+:".contains(c);
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
