//! What one page shows: one run or two, over one span of ticks, and where two of them part.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use daystep_replay::diff::{self, Parting};
use daystep_replay::script::When;
use daystep_replay::{Simulation, Tick, Timeline};
use serde_json::{Value, json};

use super::lock;
use super::run::{Opened, Run};
use super::survey::Finding;
use crate::invocation::Invocation;
use crate::terminal::difference;

/// The page counts ticks in doubles.
const MAX_TICK: Tick = (1 << 53) - 2;

pub struct Session {
    pub runs: Vec<Run>,
    pub first: Tick,
    pub last: Tick,
    timeline: Timeline,
    /// Set once two runs have been compared; to `None` if they agree.
    pub parting: OnceLock<Option<Finding>>,
}

impl Session {
    /// Plays nothing, so it is quick however long the runs are.
    pub fn open(
        paths: &[&Path],
        from: Option<When>,
        until: Option<When>,
        call: &Invocation,
    ) -> Result<Self> {
        let piped = paths.iter().filter(|&&path| path == Path::new("-")).count();
        ensure!(piped < 2, "only one file can be standard input");
        let opened: Vec<_> =
            paths.iter().map(|path| Opened::new(path, call)).collect::<Result<_>>()?;
        let playbacks = || opened.iter().map(|run| &run.playback);
        let timeline = opened[0].playback.world().timeline();

        let start = playbacks().map(|run| run.first_tick()).fold(Tick::MAX, Tick::min);
        let end = playbacks().map(|run| run.last_tick()).fold(0, Tick::max);
        let first = from.map_or(start, |from| from.resolve(timeline).max(start));
        let mut last = until.map_or(end, |until| until.resolve(timeline));
        if playbacks().all(|run| run.recording().is_some()) {
            last = last.min(end);
        }
        ensure!(first <= last, "there is no tick to show from tick {first} until tick {last}");
        ensure!(last <= MAX_TICK, "the viewer goes up to tick {MAX_TICK}; give --until");

        let runs: Vec<_> =
            opened.into_iter().map(|run| run.over(first, last)).collect::<Result<_>>()?;
        let parting = if runs.len() == 2 { OnceLock::new() } else { OnceLock::from(None) };
        Ok(Self { runs, first, last, timeline, parting })
    }

    /// What the page needs before its first frame.
    pub fn outline(&self) -> Value {
        let runs = self.runs.iter().map(
            |run| json!({"name": run.name, "first": run.first, "last": run.last, "cut": run.cut}),
        );
        json!({
            "first": self.first,
            "last": self.last,
            "first_ms": self.timeline.time_at(self.first),
            "frame_ms": self.timeline.frame_ms,
            "runs": Value::from_iter(runs),
        })
    }

    /// What the surveys and the comparison have found so far.
    pub fn progress(&self) -> Value {
        json!({
            "surveys": Value::from_iter(self.runs.iter().map(|run| json!(*lock(&run.survey)))),
            "compared": self.parting.get().is_some(),
            "parting": self.parting.get(),
        })
    }

    /// Finds where two runs part. A run that cannot be played is its survey's to report.
    pub fn compare(&self, progress: impl FnMut()) {
        let [a, b] = &self.runs[..] else { return };
        let (first, last) = (a.first.max(b.first), a.last.min(b.last));
        let parting = match (a.playback(), b.playback()) {
            _ if first > last => Some(Finding::new(first, "The runs have no tick in common")),
            (Ok(mut one), Ok(mut other)) => {
                match diff::first_parting([&mut one, &mut other], first..=last, progress) {
                    Ok(parting) => parting.as_ref().map(describe),
                    Err(_) => Some(Finding::new(one.tick(), "The runs cannot be compared further")),
                }
            }
            _ => Some(Finding::new(first, "The runs cannot be compared")),
        };
        self.parting.get_or_init(|| parting);
    }
}

fn describe(parting: &Parting) -> Finding {
    let mut report = Vec::new();
    difference::parting(&mut report, parting, ["A", "B"]).expect("a Vec takes any bytes");
    let lines = String::from_utf8_lossy(&report).lines().map(String::from).collect();
    Finding { lines, ..Finding::new(parting.tick, "The runs part") }
}
