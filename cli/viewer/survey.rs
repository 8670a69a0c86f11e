//! What one pass over a run learns: the timeline's band and marks, the events, and what went wrong.
//! Its size is bounded, however long the run.

use daystep_replay::Tick;
use daystep_replay::script::Failure;
use daystep_sim::{Event, World};
use serde::Serialize;
use serde_json::Value;

use super::log::{Log, is_streaming};

/// About one for every two pixels of a wide timeline.
const MAX_BUCKETS: Tick = 900;
const MAX_FAILURES: usize = 500;

/// Something to tell the user about a tick.
#[derive(Clone, Serialize)]
pub struct Finding {
    pub tick: Tick,
    pub title: String,
    pub lines: Vec<String>,
}

impl Finding {
    pub fn new(tick: Tick, title: impl Into<String>) -> Self {
        Self { tick, title: title.into(), lines: Vec::new() }
    }
}

/// A stretch of the timeline. The light and the time are those of its first tick.
#[derive(Serialize)]
pub struct Bucket {
    time: Value,
    night: Value,
    /// `light.terrain.lit`, where a model gives it.
    lit: Option<Value>,
    false_time: bool,
    streaming: u64,
    notable: u64,
    rejected: u64,
    /// The tick and kind of its first rejection, else of its first event that is not streaming.
    pub mark: Option<(Tick, &'static str)>,
}

impl Bucket {
    fn new(world: &World) -> Self {
        let read = |path| world.view(path).unwrap_or_default();
        Self {
            time: read("day.time"),
            night: read("day.night"),
            lit: (read("light.terrain.valid") == true).then(|| read("light.terrain.lit")),
            false_time: read("hud.variant") == 1,
            streaming: 0,
            notable: 0,
            rejected: 0,
            mark: None,
        }
    }

    fn count(&mut self, tick: Tick, kind: &'static str) {
        match kind {
            _ if is_streaming(kind) => self.streaming += 1,
            "rejected" => {
                if self.rejected == 0 {
                    self.mark = Some((tick, kind));
                }
                self.rejected += 1;
            }
            _ => {
                self.mark.get_or_insert((tick, kind));
                self.false_time |= kind == "false_time_start";
                self.notable += 1;
            }
        }
    }
}

#[derive(Default, Serialize)]
pub struct Survey {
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
    #[serde(skip)]
    failures_seen: usize,
}

impl Survey {
    pub fn new(first: Tick, last: Tick) -> Self {
        let bucket_ticks = (last - first + 1).div_ceil(MAX_BUCKETS);
        Self { first, next: first, bucket_ticks, ..Self::default() }
    }

    /// Takes the next tick.
    pub fn note_tick(&mut self, world: &World, events: &[Event]) {
        let tick = self.next;
        let bucket = ((tick - self.first) / self.bucket_ticks) as usize;
        if bucket == self.buckets.len() {
            self.buckets.push(Bucket::new(world));
        } else if tick == 1 {
            // A fresh world has not been given its time or its light yet.
            self.buckets[0] = Bucket::new(world);
        }
        for (index, event) in events.iter().enumerate() {
            let kind = event.name();
            self.buckets[bucket].count(tick, kind);
            self.kinds.note((tick, index), kind, event);
        }
        self.next += 1;
    }

    /// Takes all of a script's failures so far, and keeps those that are new.
    pub fn note_failures(&mut self, failures: &[Failure]) {
        let new = &failures[std::mem::replace(&mut self.failures_seen, failures.len())..];
        for failure in new.iter().filter(|failure| failure.tick >= self.first) {
            self.failed += 1;
            if self.failures.len() < MAX_FAILURES {
                let lines = failure.place.iter().map(ToString::to_string).collect();
                self.failures
                    .push(Finding { lines, ..Finding::new(failure.tick, failure.summary()) });
            }
        }
    }
}
