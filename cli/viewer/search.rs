//! Finds events, a page at a time: in the survey's log where that is whole, else by playing again.
//! One request does a bounded amount of work, and says where the next should go on.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::Result;
use daystep_replay::Tick;
use serde::{Deserialize, Serialize};

use super::lock;
use super::log::{Entry, Position, is_streaming};
use super::run::Run;
use super::survey::Survey;

const PAGE: usize = 40;

/// Playing forward stops after this long, with whatever it has found.
const PATIENCE: Duration = Duration::from_millis(200);

/// Nothing plays backward, so such a search plays a window of ticks that ends where it starts. The
/// window opens at a keyframe if it can, since a seek would play from there anyway.
const WINDOW: RangeInclusive<Tick> = 128..=4096;

#[derive(Deserialize)]
pub struct Search {
    /// A kind's name; `notable` for all but streaming; or `all`.
    kind: String,
    who: Option<u64>,
    /// In lower case.
    text: String,
    /// A forward search includes this position, and a backward one does not.
    from: Position,
    backward: bool,
}

#[derive(Serialize)]
pub struct Page {
    /// In the order in which they happened.
    entries: Vec<Entry>,
    /// Where to go on from, unless the run's end has been reached.
    next: Option<Position>,
}

impl Search {
    pub fn run(&self, run: &Run) -> Result<Page> {
        let (start, end) = ((run.first, 0), (run.last + 1, 0));
        let from = self.from.clamp(start, end);
        let survey = lock(&run.survey);
        let logged = self.logged_until(&survey);
        let (entries, next) = match self.backward {
            true if from <= logged => self.in_log(&survey, start, from),
            false if from < logged => self.in_log(&survey, from, logged),
            _ => {
                drop(survey);
                match self.backward {
                    true => {
                        self.by_playing(run, (window_start(run, from.0), 0).max(logged), from)?
                    }
                    false => self.by_playing(run, from, end)?,
                }
            }
        };
        let limit = if self.backward { start } else { end };
        Ok(Page { entries, next: (next != limit).then_some(next) })
    }

    /// Before this position, the log holds every event of the wanted kinds.
    fn logged_until(&self, survey: &Survey) -> Position {
        let wanted = survey.kinds.0.iter().filter(|(name, _)| self.wants(name));
        wanted.filter_map(|(_, kind)| kind.full_at).fold((survey.next, 0), Position::min)
    }

    fn in_log(&self, survey: &Survey, from: Position, until: Position) -> (Vec<Entry>, Position) {
        let mut found = Vec::new();
        for (_, kind) in survey.kinds.0.iter().filter(|(name, _)| self.wants(name)) {
            let index = |at| kind.entries.partition_point(|entry| entry.at < at);
            let matches =
                kind.entries[index(from)..index(until)].iter().filter(|e| self.matches(e));
            match self.backward {
                true => found.extend(matches.rev().take(PAGE + 1)),
                false => found.extend(matches.take(PAGE + 1)),
            }
        }
        found.sort_by_key(|entry| entry.at);
        self.page(found.into_iter().cloned().collect(), from, until)
    }

    fn by_playing(
        &self,
        run: &Run,
        from: Position,
        mut until: Position,
    ) -> Result<(Vec<Entry>, Position)> {
        let mut found = VecDeque::new();
        let mut playback = lock(&run.searcher);
        if from < until {
            let before = from.0.saturating_sub(1).max(playback.first_tick());
            playback.seek(before)?;
        }
        let started = Instant::now();
        while from < until && (playback.tick() + 1, 0) < until {
            let tick = playback.tick() + 1;
            let Some(step) = playback.step()? else { break };
            let events =
                step.events.iter().enumerate().map(|(index, event)| ((tick, index), event));
            let wanted =
                events.filter(|(at, e)| (from..until).contains(at) && self.wants(e.name()));
            let matches =
                wanted.map(|(at, event)| Entry::new(at, event)).filter(|e| self.matches(e));
            if self.backward {
                let newest: Vec<_> = matches.rev().take(PAGE + 1).collect();
                found.extend(newest.into_iter().rev());
                found.drain(..found.len().saturating_sub(PAGE + 1));
            } else {
                found.extend(matches.take(PAGE + 1));
                if found.len() > PAGE || started.elapsed() > PATIENCE {
                    until = (tick + 1, 0);
                }
            }
        }
        Ok(self.page(found.into(), from, until))
    }

    /// The page nearest to where the search began, and the position at which it ends.
    fn page(
        &self,
        mut found: Vec<Entry>,
        from: Position,
        until: Position,
    ) -> (Vec<Entry>, Position) {
        let next = match (found.len() > PAGE, self.backward) {
            (false, false) => until,
            (false, true) => from,
            (true, false) => found.split_off(PAGE)[0].at,
            (true, true) => {
                found.drain(..found.len() - PAGE);
                found[0].at
            }
        };
        (found, next)
    }

    fn wants(&self, kind: &str) -> bool {
        match self.kind.as_str() {
            "all" => true,
            "notable" => !is_streaming(kind),
            one => one == kind,
        }
    }

    fn matches(&self, entry: &Entry) -> bool {
        let has_text =
            || format!("{} {}", entry.kind, entry.text).to_lowercase().contains(&self.text);
        self.who.is_none_or(|id| entry.who.contains(&id)) && (self.text.is_empty() || has_text())
    }
}

fn window_start(run: &Run, end: Tick) -> Tick {
    let [latest, earliest] = [WINDOW.start(), WINDOW.end()].map(|&span| end.saturating_sub(span));
    let keyframe = lock(&run.searcher).keyframes().into_iter().rfind(|&tick| tick < latest);
    keyframe.map_or(latest, |keyframe| earliest.max(keyframe + 1))
}
