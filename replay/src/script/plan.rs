//! Lays a script's lines out by tick, which can be done only once the length of a tick is known.

use super::expectation::{Check, Checks, Timed, fingerprint};
use super::matcher::Matcher;
use super::{Line, Moment, Script, When};
use crate::{Schedule, Simulation, Tick, Timeline};

/// What a script asks of a world from where that stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan<C> {
    /// The commands.
    pub schedule: Schedule<C>,
    /// The expectations, for a [`Checker`](super::Checker).
    pub checks: Checks,
    /// The latest tick that a line names, or the world's own if that is later.
    pub last_tick: Tick,
    /// How many commands and expectations were left out because the world is already past them.
    pub skipped: usize,
}

impl<S: Simulation> Script<S> {
    /// Gives each line its tick, for a world at `now`.
    pub fn plan(self, now: Timeline) -> Plan<S::Command> {
        let ticks = ticks(&self.moments, now);
        drop(self.moments);
        let (snapshot, sources) = (self.snapshot, self.sources);
        let mut checks = Checks { now: now.tick, snapshot, sources, ..Checks::default() };
        let mut last_tick = ticks[1..].iter().fold(now.tick, |last, &tick| last.max(tick));

        let (mut schedule, mut skipped, mut buffer) = (Schedule::default(), 0, Vec::new());
        for (moment, span, command) in drain(self.commands) {
            let tick = ticks[moment].max(1);
            if tick > now.tick {
                checks.commands.push((tick, fingerprint(&command, &mut buffer), span));
                schedule.push(tick, command);
                last_tick = last_tick.max(tick);
            } else {
                skipped += 1;
            }
        }
        checks.commands.sort_by_key(|&(tick, ..)| tick);

        for (moments, site, check) in self.checks {
            let is_show = matches!(check, Check::Show { .. });
            let [tick, until] = moments.map(|moment| ticks[moment].max(is_show.into()));
            // A script that names its own save may say what it expects to find in it.
            let is_of_save = self.load.is_some() && matches!(check, Check::Value { .. });
            if tick > now.tick || now.tick == 0 || (tick == now.tick && is_of_save) {
                checks.timed.push(Timed {
                    tick,
                    until,
                    site,
                    check,
                    matcher: Matcher(S::as_stored),
                });
                last_tick = last_tick.max(tick);
            } else {
                checks.skipped += usize::from(!is_show);
                skipped += 1;
            }
        }
        Plan { schedule, checks, last_tick, skipped }
    }

    /// A script of one line, whose time is `moment`, as a console wants it.
    pub(super) fn into_line(mut self, moment: usize, now: Timeline) -> Line<S::Command> {
        let ticks = ticks(&self.moments, now);
        let tick = (moment > 0).then_some(ticks[moment]);
        match self.checks.pop() {
            None if self.commands.is_empty() => Line::Nothing,
            None => Line::Commands {
                tick,
                commands: self.commands.into_iter().map(|(.., c)| c).collect(),
            },
            Some((_, _, Check::Show { path })) => Line::Show { tick, path },
            Some((moments, site, check)) => {
                let ahead = matches!(check, Check::Events { .. }).into();
                let untimed = now.tick.saturating_add(ahead);
                let [tick, until] = moments.map(|at| if at > 0 { ticks[at] } else { untimed });
                let timed =
                    vec![Timed { tick, until, site, check, matcher: Matcher(S::as_stored) }];
                Line::Checks(Checks { now: now.tick, timed, ..Checks::default() })
            }
        }
    }
}

/// Gives the items in order, and their memory back as it goes, so that a long script is never held
/// twice.
fn drain<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    items.reverse();
    std::iter::from_fn(move || {
        if items.len() < items.capacity() / 4 * 3 {
            items.shrink_to_fit();
        }
        items.pop()
    })
}

fn ticks(moments: &[Moment], now: Timeline) -> Vec<Tick> {
    let mut ticks: Vec<Tick> = Vec::with_capacity(moments.len());
    for &Moment { when, after } in moments {
        ticks.push(match after {
            Some(before) => ticks[before].saturating_add(When::ticks(when, now)),
            None => when.resolve(now),
        });
    }
    ticks
}
