//! What one pass over a run learns: the timeline's band and marks, the events, and what went wrong.
//! Its size is bounded, however long the run.

use daystep_replay::Tick;
use daystep_replay::playback::Playback;
use daystep_replay::script::{Failure, Mismatch, Report};
use serde::Serialize;
use serde_json::{Value, json};

use super::log::{self, Group, Log};
use crate::game::Game;
use crate::scene::Daylight;
use crate::words::counted;

/// About one for every two pixels of a wide timeline.
const MAX_BUCKETS: Tick = 900;
const MAX_FAILURES: usize = 500;

/// Something to tell the user about a tick.
#[derive(Serialize)]
pub struct Finding {
    pub tick: Tick,
    pub title: String,
    pub lines: Vec<String>,
    /// The view path that it is about.
    pub path: Option<String>,
}

/// A stretch of the timeline. The daylight is that of its first tick.
#[derive(Default, Serialize)]
pub struct Bucket {
    daylight: Value,
    false_time: bool,
    routine: u64,
    notable: u64,
    rejected: u64,
    /// The tick and kind of its first rejection, else of its first event that is not routine.
    pub mark: Option<(Tick, &'static str)>,
}

impl Bucket {
    fn light(&mut self, daylight: Option<Daylight>) {
        self.false_time = daylight.as_ref().is_some_and(|day| day.real_hand.is_some());
        let brief =
            |day: Daylight| json!({"time": day.time, "night": day.night, "light": day.light});
        self.daylight = daylight.map(brief).into();
    }

    fn count(&mut self, tick: Tick, kind: &'static str, group: Group) {
        match group {
            Group::Commands => {}
            Group::Routine => self.routine += 1,
            Group::Notable if kind == "rejected" => {
                self.absorb(Self { rejected: 1, mark: Some((tick, kind)), ..Self::default() });
            }
            Group::Notable => {
                self.absorb(Self { notable: 1, mark: Some((tick, kind)), ..Self::default() })
            }
        }
    }

    fn absorb(&mut self, later: Self) {
        if self.mark.is_none() || (self.rejected == 0 && later.rejected > 0) {
            self.mark = later.mark;
        }
        self.false_time |= later.false_time;
        self.routine += later.routine;
        self.notable += later.notable;
        self.rejected += later.rejected;
    }
}

#[derive(Default, Serialize)]
pub struct Summary {
    first: Tick,
    /// The first tick that has not been seen yet.
    pub next: Tick,
    pub done: bool,
    /// Why it ended early.
    pub error: Option<String>,
    bucket_ticks: Tick,
    pub buckets: Vec<Bucket>,
    pub kinds: Log,
    pub divergence: Option<Finding>,
    /// The first of the expectations that failed, and how many did.
    pub failures: Vec<Finding>,
    failed: usize,
    /// What may be said of the run if there is no finding. It speaks only of what was checked.
    verdict: String,
}

impl Summary {
    pub fn new(first: Tick, last: Tick) -> Self {
        let bucket_ticks = (last - first + 1).div_ceil(MAX_BUCKETS);
        Self { first, next: first, bucket_ticks, ..Self::default() }
    }

    /// Takes the tick that has just been played.
    pub fn note_tick<G: Game>(&mut self, playback: &Playback<G>) {
        let (tick, known) = (playback.tick(), self.buckets.len());
        let index = self.reach(tick);
        let (bucket, daylight) = (&mut self.buckets[index], || playback.world().scene().daylight);
        // A fresh world has not been given its time or its light yet.
        let is_lit = index < known && tick != 1;
        if !is_lit {
            bucket.light(daylight());
        }
        let had_notable = bucket.notable > 0;
        log::visit(playback, &mut |at, name, group, entry| {
            bucket.count(tick, name.word, group);
            self.kinds.note(at, name, group, entry);
        });
        // A false time shorter than the bucket would otherwise go unseen.
        if is_lit && !had_notable && bucket.notable > 0 {
            bucket.false_time |= daylight().is_some_and(|day| day.real_hand.is_some());
        }
        self.next = tick + 1;
    }

    /// The index of a tick's bucket. A run that has outgrown its buckets gets longer ones.
    fn reach(&mut self, tick: Tick) -> usize {
        while (tick - self.first) / self.bucket_ticks >= MAX_BUCKETS {
            let mut shorter = std::mem::take(&mut self.buckets).into_iter();
            while let Some(mut bucket) = shorter.next() {
                bucket.absorb(shorter.next().unwrap_or_default());
                self.buckets.push(bucket);
            }
            self.bucket_ticks *= 2;
        }
        let index = ((tick - self.first) / self.bucket_ticks) as usize;
        self.buckets.resize_with(index + 1, Bucket::default);
        index
    }

    /// Takes all of a script's failures so far, and keeps those that are new.
    pub fn note_failures(&mut self, failures: &[Failure]) {
        let new = &failures[std::mem::replace(&mut self.failed, failures.len())..];
        let findings = new.iter().take(MAX_FAILURES - self.failures.len()).map(|failure| Finding {
            tick: failure.tick,
            title: failure.summary(),
            lines: failure.place.iter().map(ToString::to_string).collect(),
            path: match &failure.mismatch {
                Mismatch::Value { path, .. }
                | Mismatch::Condition { path, .. }
                | Mismatch::Never { path, .. } => Some(path.clone()),
                _ => None,
            },
        });
        self.failures.extend(findings);
    }

    pub fn conclude_script(&mut self, report: &Report, has_ended: bool) {
        self.note_failures(&report.failures);
        let last = self.next - 1;
        let open = counted(report.unchecked.len(), "expectation");
        self.verdict = match (has_ended, report.passed) {
            (false, _) => format!(
                "The script was checked only up to tick {last}, and holds so far. It goes on, with \
                 {open} still open."
            ),
            _ if report.snapshot.is_some() || !report.unchecked.is_empty() => {
                "What was checked here holds, but some of the script is checked only by `test`."
                    .into()
            }
            (true, 0) => "The script expects nothing.".into(),
            (true, _) => "No expectation fails.".into(),
        };
        if !report.rejections.is_empty() {
            self.verdict +=
                " Commands were rejected that it does not expect, so it fails as a test.";
        }
    }

    pub fn conclude(&mut self, is_recording: bool, is_whole: bool) {
        let (first, last) = (self.first, self.next - 1);
        self.verdict = match (is_recording, is_whole) {
            (false, _) => "This run has nothing to check.".into(),
            (true, true) => "The recording plays as it was recorded.".into(),
            (true, false) => format!(
                "The ticks shown, {first} to {last}, play as they were recorded. The others were not checked."
            ),
        };
    }
}
