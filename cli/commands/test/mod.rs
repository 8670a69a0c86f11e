//! `test`: runs files side by side, reports them in order, and goes on past a broken one.
//! Without `--bless`, it writes nothing but the JUnit report.

mod case;
mod junit;
mod snapshot;
mod suite;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Context, Result};
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde_json::json;

use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::output::{self, Content};
use crate::partition::Partition;
use crate::terminal::{self, BAD, CAUTION, DIM, GOOD, Progress, safe};
use case::Case;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for .day, .jsonl and .dayrec files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    mode: Mode,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Run only the Kth of N shares, to spread a suite over machines
    #[arg(long, value_name = "K/N")]
    partition: Option<Partition>,
}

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

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let json = call.json;
        let all = suite::find(&self.paths)?;
        all.iter().for_each(|path| call.reads(path));
        let junit =
            self.junit.as_ref().map(|path| output::create::<G>(path, Content::Report, call));
        let junit = junit.transpose()?.zip(self.junit.as_ref());
        let files = self.partition.unwrap_or_default().share(all);

        let (mut out, mut printed) = (terminal::stdout(), Ok(()));
        let cases = run_in_order(&files, &|path| Case::run::<G>(path, self.mode, call), |case| {
            if printed.is_ok() {
                printed = print(&mut out, case, json).and_then(|()| out.flush());
            }
        });
        let printed = printed.and_then(|()| print_totals(&mut out, &cases, json));
        if let Some((junit, path)) = junit {
            // The scripts have read other files by now.
            output::guard::<G>(path, Content::Report, call)?;
            junit::write(junit, &cases)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        terminal::unless_closed(printed)?;
        Ok(cases.iter().map(|case| case.outcome).max().unwrap_or(Outcome::Passed))
    }
}

/// Calls `report` for each case as soon as all before it are done.
fn run_in_order(
    files: &[PathBuf],
    run: &(dyn Fn(&Path) -> Case + Sync),
    mut report: impl FnMut(&Case),
) -> Vec<Case> {
    let progress = &Progress::new("files", files.len() as u64);
    let (sender, finished) = mpsc::channel();
    let (mut cases, mut early) = (Vec::new(), BTreeMap::new());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            files
                .iter()
                .enumerate()
                .par_bridge()
                .try_for_each(|(index, path)| sender.send((index, run(path))).ok())
        });
        for (index, case) in finished {
            progress.advance(1);
            early.insert(index, case);
            while let Some(case) = early.remove(&cases.len()) {
                progress.suspend(|| report(&case));
                cases.push(case);
            }
        }
    });
    cases
}

fn print(out: &mut impl Write, case: &Case, json: bool) -> io::Result<()> {
    let Case { name, detail, problems, warnings, .. } = case;
    let (style, label, status) = match case.outcome {
        Outcome::Passed if case.blessed => (CAUTION, "blessed", "blessed"),
        Outcome::Passed => (GOOD, "ok", "passed"),
        Outcome::Failed => (BAD, "FAILED", "failed"),
        Outcome::BadInput => (BAD, "ERROR", "error"),
    };
    if json {
        let line = json!({"file": name, "status": status, "detail": detail, "problems": problems, "warnings": warnings});
        return terminal::json_line(out, &line);
    }
    let detail = if detail.is_empty() { String::new() } else { format!("  {}", safe(detail)) };
    writeln!(out, "{style}{label:7}{style:#} {}{DIM}{detail}{DIM:#}", safe(name))?;
    for warning in warnings {
        let lines = Vec::from_iter(warning.lines().map(safe)).join("\n        ");
        writeln!(out, "        {CAUTION}warning:{CAUTION:#} {lines}")?;
    }
    let mut lines = problems.iter().flat_map(|problem| problem.lines());
    lines.try_for_each(|line| writeln!(out, "        {}", safe(line)))
}

fn print_totals(out: &mut impl Write, cases: &[Case], json: bool) -> io::Result<()> {
    let passed = cases.iter().filter(|case| case.outcome == Outcome::Passed).count();
    let failed = cases.len() - passed;
    if json {
        terminal::json_line(out, &json!({"passed": passed, "failed": failed}))?;
    } else {
        let style = if failed == 0 { GOOD } else { BAD };
        writeln!(out, "\n{style}{passed} passed, {failed} failed{style:#}")?;
    }
    out.flush()
}
