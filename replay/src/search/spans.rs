//! Finds the ticks in which a condition holds. A recording is cut at its keyframes, and the parts
//! are searched side by side.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::blame::Error;
use crate::playback::Playback;
use crate::script::Condition;
use crate::{Simulation, Tick};

/// Gathers ticks, which come in rising order, into spans.
#[derive(Debug, Default)]
struct Spans(Vec<RangeInclusive<Tick>>);

impl Spans {
    /// Adds ticks that lie after all that it has.
    fn add(&mut self, ticks: RangeInclusive<Tick>) {
        match self.0.last_mut() {
            Some(last) if last.end() + 1 == *ticks.start() => *last = *last.start()..=*ticks.end(),
            _ => self.0.push(ticks),
        }
    }

    /// The spans, in order. No two touch.
    fn into_vec(self) -> Vec<RangeInclusive<Tick>> {
        self.0
    }
}

/// The spans among `ticks` after each of which `condition` [is met](crate::script::Evaluation::is_met).
///
/// It uses up to `threads` threads, and calls `progress` for each tick. If a tick diverges from its
/// recording, `run` knows of it afterwards.
pub fn find<S: Simulation>(
    run: &mut Playback<S>,
    ticks: RangeInclusive<Tick>,
    condition: &Condition,
    threads: usize,
    progress: &(dyn Fn() + Sync),
) -> Result<Vec<RangeInclusive<Tick>>, Error> {
    run.reach(*ticks.end())?;
    condition.check_paths(&|path| run.view(path))?;
    let (parts, next) = (parts(run, &ticks, threads), AtomicUsize::new(0));
    let work = |run: &mut Playback<S>| {
        let mut found = Vec::new();
        while let Some(part) = parts.get(next.fetch_add(1, Ordering::Relaxed)) {
            found.extend(find_in(run, part.clone(), condition, progress)?);
        }
        Ok::<_, Error>(found)
    };
    let copies = (1..threads.min(parts.len())).map(|_| run.reopen());
    let mut copies = copies.collect::<Result<Vec<_>, _>>()?;
    let mut found = std::thread::scope(|scope| {
        let others = Vec::from_iter(copies.iter_mut().map(|copy| scope.spawn(|| work(copy))));
        others.into_iter().fold(work(run), |found, other| {
            let other = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok([found?, other?].concat())
        })
    })?;
    if let Some(tick) = copies.iter().filter_map(|copy| Some(copy.divergence()?.tick)).min() {
        run.seek(tick.saturating_sub(1).max(run.first_tick()))
            .and_then(|()| run.step().map(drop))?;
    }
    found.sort_by_key(|span| *span.start());
    let mut spans = Spans::default();
    found.into_iter().for_each(|span| spans.add(span));
    Ok(spans.into_vec())
}

/// The ticks that the run has among `ticks`, in a few parts for each thread.
fn parts<S: Simulation>(
    run: &Playback<S>,
    ticks: &RangeInclusive<Tick>,
    threads: usize,
) -> Vec<RangeInclusive<Tick>> {
    let keyframes = Vec::from_iter(run.recording().into_iter().flat_map(|it| it.keyframes()));
    let stride = keyframes.len().div_ceil(threads.max(1) * 16).max(1);
    let mut parts = Vec::new();
    for span in run.spans() {
        let (mut from, until) = (*span.start().max(ticks.start()), *span.end().min(ticks.end()));
        for &cut in keyframes.iter().step_by(stride) {
            // A part starts after a keyframe, so that the tick before that is played and checked.
            if from < cut && cut < until {
                parts.push(from..=cut);
                from = cut + 1;
            }
        }
        parts.extend((from <= until).then_some(from..=until));
    }
    parts
}

fn find_in<S: Simulation>(
    run: &mut Playback<S>,
    ticks: RangeInclusive<Tick>,
    condition: &Condition,
    progress: &dyn Fn(),
) -> Result<Vec<RangeInclusive<Tick>>, Error> {
    let mut spans = Spans::default();
    run.seek(*ticks.start())?;
    for tick in ticks {
        if tick > run.tick() {
            run.step()?;
        }
        if condition.is_met(&|path| run.view(path))? {
            spans.add(tick..=tick);
        }
        progress();
    }
    Ok(spans.into_vec())
}
