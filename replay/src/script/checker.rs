//! Holds a run against a script's expectations, tick by tick. It never touches the world: events
//! are handed in, and the view is read through a closure.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use serde::Serialize;
use serde_json::Value;

use super::expectation::{Check, Checks, REJECTED, Subjects, Timed, fingerprint};
use super::report::{Failure, Mismatch, Report};
use super::source::{ScriptError, Site, Sources, Span};
use super::tally::{Tallies, Tally};
use super::{restate, spell};
use crate::{PathError, Tick, flat};

/// How many unexpected rejections a report keeps.
const REJECTIONS: usize = 100;

/// Checks expectations and takes the snapshot. Call [`observe`](Self::observe) after every tick.
#[derive(Debug, Default)]
pub struct Checker {
    now: Tick,
    waiting: BTreeMap<Tick, Vec<Timed>>,
    counting: Tallies,
    snapshot: Option<Snapshot>,
    commands: Vec<(Tick, u64, Span)>,
    sources: Sources,
    report: Report,
}

#[derive(Debug)]
struct Snapshot {
    subjects: Subjects,
    /// The last value written for each path.
    values: Vec<Option<Value>>,
    text: String,
}

/// Reads a view path.
trait View: Fn(&str) -> Result<Value, PathError> {}
impl<F: Fn(&str) -> Result<Value, PathError>> View for F {}

impl Checker {
    /// Starts on a world that has not ticked since `checks` were planned. A path that can never
    /// exist is refused now, before any work.
    pub fn new(
        mut checks: Checks,
        view: impl Fn(&str) -> Result<Value, PathError>,
    ) -> Result<Self, ScriptError> {
        let mut checker = Self {
            now: checks.now,
            commands: std::mem::take(&mut checks.commands),
            sources: std::mem::take(&mut checks.sources),
            ..Self::default()
        };
        if let Some(subjects) = checks.snapshot.take() {
            let values = vec![None; subjects.paths.len()];
            let snapshot = Snapshot { subjects, values, text: String::new() };
            checker.snapshot.insert(snapshot).note_changes(checks.now, &view)?;
        }
        checker.add(checks, view)?;
        Ok(checker)
    }

    /// Takes on more expectations, and checks those of the current tick at once.
    pub fn add(
        &mut self,
        checks: Checks,
        view: impl Fn(&str) -> Result<Value, PathError>,
    ) -> Result<(), ScriptError> {
        self.report.skipped += checks.skipped;
        let mut tried = HashSet::new();
        for timed in checks.timed {
            let Timed { tick, until, ref site, .. } = timed;
            let has_events = matches!(timed.check, Check::Events { .. }) && self.now > 0;
            if tick < self.now || (tick == self.now && has_events) {
                return Err(site.error(format_args!("tick {tick} has been played already")));
            }
            if until < tick {
                return Err(site.error(format_args!(
                    "`until` is tick {until}, before the line's tick {tick}"
                )));
            }
            if let Check::Value { path, .. } | Check::Show { path } = &timed.check
                && tried.insert(path.clone())
            {
                view(path).map_err(|cause| site.error(cause))?;
            }
            self.waiting.entry(tick).or_insert_with(|| Vec::with_capacity(1)).push(timed);
        }
        self.begin_checks(&view)?;
        self.end_counts();
        Ok(())
    }

    /// Takes one tick's events and the view after it. Gives the paths that lines asked to have
    /// printed, with their values.
    pub fn observe(
        &mut self,
        events: &[impl Serialize],
        view: impl Fn(&str) -> Result<Value, PathError>,
    ) -> Result<Vec<(String, Value)>, ScriptError> {
        self.now += 1;
        let shown = self.begin_checks(&view)?;
        events.iter().for_each(|event| self.count(event));
        self.end_counts();
        if let Some(snapshot) = &mut self.snapshot {
            snapshot.note_changes(self.now, &view)?;
        }
        Ok(shown)
    }

    /// What has been found so far.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Whether no line is left that a later tick could matter to, a `snapshot` apart.
    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.counting.is_empty()
    }

    /// Ends the run. Expectations whose ticks have not all been played are left unchecked, except
    /// that a count which is already too high has failed.
    pub fn finish(mut self) -> Report {
        let mut unchecked = Vec::new();
        while let Some((tally, failure)) = self.counting.close(Tick::MAX, self.now) {
            if tally.actual > tally.expected {
                self.report.judge(failure);
            } else {
                unchecked.push(tally.site);
            }
        }
        let waiting = self.waiting.into_values().flatten();
        unchecked
            .extend(waiting.filter(|t| !matches!(t.check, Check::Show { .. })).map(|t| t.site));
        unchecked.sort_by_key(|site| site.1.line);
        let unchecked = unchecked.iter().map(Site::place).collect();
        Report { unchecked, snapshot: self.snapshot.map(|snapshot| snapshot.text), ..self.report }
    }

    fn begin_checks(&mut self, view: &impl View) -> Result<Vec<(String, Value)>, ScriptError> {
        let mut shown = Vec::new();
        for Timed { tick, until, site, check, matcher } in
            self.waiting.remove(&self.now).unwrap_or_default()
        {
            let read = |path: &str| view(path).map_err(|cause| site.error(cause));
            match check {
                Check::Show { path } => shown.push((path.clone(), read(&path)?)),
                Check::Value { path, expected } => {
                    let actual = read(&path)?;
                    self.report.judge((!matcher.is(&expected, &actual, &path)).then(|| {
                        let restated = restate::value(tick, &path, &expected);
                        let mismatch =
                            Mismatch::Value { path, expected: expected.to_json(), actual };
                        Failure { tick, place: Some(site.place()), mismatch, restated }
                    }));
                }
                Check::Events { name, fields, count: expected } => {
                    let tally =
                        Tally { name, fields, matcher, site, from: tick, expected, actual: 0 };
                    self.counting.open(tally, until);
                }
            }
        }
        Ok(shown)
    }

    fn count(&mut self, event: &impl Serialize) {
        let name = flat::name(event);
        let snapshot = self.snapshot.as_mut().filter(|snapshot| snapshot.subjects.holds(name));
        let is_news = name == REJECTED && self.report.rejections.len() < REJECTIONS;
        if snapshot.is_none() && !self.counting.wants(name) && !is_news {
            return;
        }
        let event = flat::event(event);
        let accounted_for = self.counting.count(self.now, name, &event) || snapshot.is_some();
        if let Some(snapshot) = snapshot {
            snapshot.write(self.now, &spell::event(&event));
        }
        if is_news && !accounted_for {
            let place = self.line_of(&event["command"]).and_then(|span| self.sources.place(span));
            let restated = format!("@{} expect_event {} count=0", self.now, spell::event(&event));
            let mismatch = Mismatch::Rejection { event };
            self.report.rejections.push(Failure { tick: self.now, place, mismatch, restated });
        }
    }

    /// Of two commands that are alike, it is the later that is rejected, as in a second `join`.
    fn line_of(&self, command: &Value) -> Option<Span> {
        let played =
            &self.commands[..self.commands.partition_point(|&(tick, ..)| tick <= self.now)];
        let wanted = fingerprint(command, &mut Vec::new());
        let mut this_tick = played.iter().rev().take_while(|&&(tick, ..)| tick == self.now);
        this_tick.find(|&&(_, print, _)| print == wanted).map(|&(.., span)| span)
    }

    fn end_counts(&mut self) {
        while let Some((_, failure)) = self.counting.close(self.now, self.now) {
            self.report.judge(failure);
        }
    }
}

impl Snapshot {
    fn write(&mut self, tick: Tick, line: &str) {
        writeln!(self.text, "@{tick} {line}").expect("a String takes any text");
    }

    fn note_changes(&mut self, tick: Tick, view: &impl View) -> Result<(), ScriptError> {
        for index in 0..self.values.len() {
            let (path, site) = &self.subjects.paths[index];
            let value = view(path).map_err(|cause| site.error(cause))?;
            if self.values[index].as_ref() != Some(&value) {
                self.write(tick, &format!("{path} is {}", spell::value(&value)));
                self.values[index] = Some(value);
            }
        }
        Ok(())
    }
}
