//! Tests one file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use daystep_replay::Simulation;
use daystep_replay::recording::{self, Recording};
use daystep_replay::script::{Finding, FindingKind, Script};

use super::snapshot;
use crate::boundary::AnyGame;
use crate::input::{self, Input};
use crate::invocation::{Invocation, Outcome};
use crate::verdict::{self, Verdict};
use crate::words::counted;
use crate::{output, recordings, start};
use daystep_replay::sync::panic_text;

/// How each file is tested.
#[derive(Clone, Copy, clap::Args)]
pub struct Mode {
    /// Write snapshots, and record diverged recordings anew, keeping the old ones
    #[arg(long)]
    bless: bool,
    /// Fail on any warning
    #[arg(long)]
    strict: bool,
}

/// What came of one file.
pub struct Case {
    pub name: String,
    pub outcome: Outcome,
    pub blessed: bool,
    /// Whether anything in the file was compared with a run.
    pub has_checked: bool,
    /// What was checked.
    pub detail: String,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    pub duration: Duration,
}

/// One file being tested.
struct Job<'a> {
    path: &'a Path,
    bless: bool,
    /// Set once it has run out of time, after which nothing more is written.
    is_stopped: &'a AtomicBool,
    call: &'a Invocation,
}

impl Case {
    pub fn new(path: &Path, outcome: Outcome) -> Self {
        let (blessed, has_checked, detail, problems, warnings, duration) = Default::default();
        let name = path.display().to_string();
        Self { name, outcome, blessed, has_checked, detail, problems, warnings, duration }
    }

    pub fn run(path: &Path, mode: Mode, is_stopped: &AtomicBool, call: &Invocation) -> Self {
        let (started, mut case) = (Instant::now(), Self::new(path, Outcome::Passed));
        let (checked, warnings) = call.keeping_warnings(|call| {
            let job = Job { path, bless: mode.bless, is_stopped, call };
            catch_unwind(AssertUnwindSafe(|| case.check(&job))).unwrap_or_else(|cause| {
                case.problems.push(format!("the game failed: {}", panic_text(&*cause)));
                Ok(())
            })
        });
        if mode.strict && !warnings.is_empty() {
            let count = counted(warnings.len(), "warning");
            case.problems.push(format!("{count}, which --strict does not allow"));
        }
        if let Err(error) = checked {
            case.problems.push(format!("{error:#}"));
            case.outcome = Outcome::BadInput;
        } else if !case.problems.is_empty() {
            case.outcome = Outcome::Failed;
        }
        Self { duration: started.elapsed(), warnings, ..case }
    }

    fn check(&mut self, job: &Job) -> Result<()> {
        if snapshot::is_snapshot(job.path) && job.path.is_file() {
            snapshot::warn_if_unused(job.path, job.call);
            return Ok(());
        }
        input::refuse_empty(job.path)?;
        match input::open(job.path, job.call)? {
            Input::Script(script) => self.check_script(*script, job),
            Input::Recording(recording) => self.check_recording(&recording, job),
            Input::Save(save) => {
                self.detail = format!("loads at tick {}", save.world.timeline().tick);
                Ok(())
            }
        }
    }

    fn check_script(&mut self, script: Script<AnyGame>, job: &Job) -> Result<()> {
        let Job { path, call, .. } = *job;
        let mut world = start::world(&script, call)?;
        let mut runner = start::runner(script, &world, call)?;
        for _ in world.timeline().tick..runner.last_tick() {
            job.goes_on()?;
            runner.step(&mut world)?.warnings.iter().for_each(|warning| call.warn(warning));
        }
        let report = runner.finish();
        self.has_checked = report.passed + report.failures.len() > 0 || report.snapshot.is_some();
        report.warnings.iter().for_each(|warning| call.warn(warning));
        if report.snapshot.is_some() {
            ensure!(!input::is_stdin(path), "a script on standard input has no snapshot beside it");
            snapshot::refuse_a_twin(path, call)?;
        } else {
            snapshot::warn_if_unused(path, call);
        }
        self.take(Verdict::of_script(&report, Some(path))?, job, || {
            let kept = verdict::snapshot::path_for(path);
            output::write_snapshot(&kept, report.snapshot.as_deref().unwrap_or_default(), call)?;
            Ok(format!("wrote {}", kept.display()))
        })
    }

    fn check_recording(&mut self, recording: &Recording, job: &Job) -> Result<()> {
        let report = recording
            .verify::<AnyGame>(&Default::default())
            .with_context(|| input::name(job.path))?;
        let report = recordings::with_labels(report, recording);
        self.has_checked = true;
        // Recording it anew would only hide a game that does not agree with itself.
        let job = &Job { bless: job.bless && verdict::can_be_accepted(&report), ..*job };
        self.take(Verdict::of_recording(&report, job.path), job, || {
            // Only its game can write a log, so a recording takes its place.
            let is_log = input::is_log(job.path);
            let new = if is_log { &job.path.with_extension("dayrec") } else { job.path };
            ensure!(
                !is_log || new.symlink_metadata().is_err(),
                "{} is there already",
                new.display()
            );
            let old = output::keep_a_copy(job.path)?;
            recording::rerecord::<AnyGame>(recording, new).with_context(|| input::name(new))?;
            if is_log {
                std::fs::remove_file(job.path)?;
                return Ok(format!("wrote {}; the log is {}", new.display(), old.display()));
            }
            Ok(format!("the old one is {}", old.display()))
        })
    }

    /// Takes a verdict. Under `--bless`, `bless` accepts what has changed, and says what it did.
    fn take(
        &mut self,
        verdict: Verdict,
        job: &Job,
        bless: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        let Verdict { checked, mut findings } = verdict;
        let is_change =
            |it: &Finding| matches!(it.kind, FindingKind::Snapshot | FindingKind::Diverged);
        self.detail = checked;
        if job.bless && findings.iter().any(is_change) {
            job.goes_on()?;
            (self.detail, self.blessed) = (bless()?, true);
            findings.retain(|finding| !is_change(finding));
        }
        self.problems = Finding::describe_all(&findings);
        Ok(())
    }
}

impl Job<'_> {
    fn goes_on(&self) -> Result<()> {
        ensure!(!self.is_stopped.load(Ordering::Relaxed), "it ran out of time");
        Ok(())
    }
}
