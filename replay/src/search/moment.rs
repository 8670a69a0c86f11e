//! A moment of a run as people name it: by a tick, a time, an event, a note or a condition.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::blame::Error;
use crate::playback::{self, Playback};
use crate::recording::Note;
use crate::script::{Condition, EventPattern, LetNames, When, is_condition};
use crate::{Simulation, Tick, text};

/// A moment of a run.
///
/// | written | is the tick of |
/// | --- | --- |
/// | `900`, `90s` | a [`When`] |
/// | `dusk`, `dusk#3`, `dusk#last` | the first, third or last event of that name |
/// | `death#2 subject=7` | the second with those fields, as `expect_event` matches them |
/// | `note#2`, `note:boss fight` | the second note, or the first that has that text in any letter case |
/// | `end` | the run's end |
/// | `clock.time is 06:30` | the first state in which that [`Condition`] is met |
///
/// A length after the first word moves an event or a note: `dusk#3-5s`, `death+1 subject=7`, `note+10:boss`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    When(When),
    Named(Box<Named>),
    /// As it was typed, since only a run knows its game and its names.
    Condition(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Named {
    typed: String,
    name: String,
    /// `None` for the last.
    number: Option<NonZeroUsize>,
    /// Whether it is earlier than what it names, and by how much.
    offset: (bool, When),
    /// An event's fields, or a note's text with the `:` before it.
    filter: String,
}

impl Moment {
    /// The tick or the time, if it is one, which needs no run to resolve it.
    pub fn as_when(&self) -> Option<When> {
        match self.0 {
            Kind::When(when) => Some(when),
            _ => None,
        }
    }

    /// The condition, if it is one, for a caller that watches for it as the ticks come.
    pub fn as_condition<S: Simulation>(
        &self,
        names: &LetNames,
    ) -> Option<Result<Condition, Error>> {
        let Kind::Condition(text) = &self.0 else { return None };
        let condition = Condition::parse_with::<S>(text, names);
        Some(condition.map_err(|error| absent(text, error.problem)))
    }

    /// Its tick in a run. An event or a condition is looked for by playing a copy of the run from its start.
    ///
    /// A moment moved back past the start is the start. A tick or a time may lie outside the run.
    pub fn resolve<S: Simulation>(&self, run: &Playback<S>) -> Result<Tick, Error> {
        self.resolve_with(run, &[])
    }

    /// As [`resolve`](Self::resolve), for a run that has `notes` beside its own.
    pub fn resolve_with<S: Simulation>(
        &self,
        run: &Playback<S>,
        notes: &[Note],
    ) -> Result<Tick, Error> {
        let timeline = run.world().timeline();
        let named = match &self.0 {
            Kind::When(when) => return Ok(when.resolve(timeline)),
            Kind::Named(named) => named,
            Kind::Condition(text) => return first_met(text, run),
        };
        let tick = named.find(run, notes)?;
        Ok(match named.offset {
            (true, length) => tick.saturating_sub(length.ticks(timeline)).max(run.first_tick()),
            (false, length) => tick.saturating_add(length.ticks(timeline)),
        })
    }
}

fn first_met<S: Simulation>(text: &str, run: &Playback<S>) -> Result<Tick, Error> {
    let condition = Condition::parse_with::<S>(text, run.names());
    let (condition, mut run) = (condition.map_err(|it| absent(text, it.problem))?, run.reopen()?);
    condition.check_paths(&|path| run.view(path))?;
    while !condition.is_met(&|path| run.view(path))? {
        if run.step()?.is_none() {
            return Err(absent(text, format!("it holds in no tick up to {}", run.last_tick())));
        }
    }
    Ok(run.tick())
}

fn absent(typed: &str, why: impl fmt::Display) -> Error {
    Error::Question(format!("cannot find `{}`: {why}", text::excerpt(typed)))
}

impl Named {
    fn find<S: Simulation>(&self, run: &Playback<S>, notes: &[Note]) -> Result<Tick, Error> {
        let events = S::description().event_names();
        let is_named = |name: &str| name.eq_ignore_ascii_case(&self.name);
        let text = self.filter.strip_prefix(':').map(str::trim);
        match events.iter().find(|name| is_named(name)) {
            Some(name) if text.is_none() => self.find_event(run, name),
            _ if is_named("note") => self.find_note(run, notes, text.unwrap_or(&self.filter)),
            None if is_named("end") && self.filter.is_empty() => Ok(run.last_tick()),
            Some(_) => {
                Err(self.absent("an event's fields follow a space, and only a note has a `:`"))
            }
            None => {
                let advice =
                    text::suggestion(&self.name, events.into_iter().chain(["note", "end"]));
                let name = text::excerpt(&self.name);
                Err(self.absent(format!("no event is called `{name}`{advice}")))
            }
        }
    }

    fn find_event<S: Simulation>(&self, run: &Playback<S>, name: &str) -> Result<Tick, Error> {
        let pattern =
            EventPattern::parse_with::<S>(&format!("{name} {}", self.filter), run.names());
        let pattern = pattern.map_err(|error| self.absent(error.problem))?;
        let (mut run, mut count, mut latest) = (run.reopen()?, 0, None);
        while self.number.is_none_or(|number| count < number.get())
            && let Some(step) = run.step()?
        {
            let found = step.events.iter().filter(|event| pattern.matches(event)).count();
            count += found;
            latest = (found > 0).then(|| step.world.timeline().tick).or(latest);
        }
        let latest = latest.filter(|_| self.number.is_none_or(|number| count >= number.get()));
        latest.ok_or_else(|| self.too_few(count, "event", run.last_tick()))
    }

    fn find_note<S: Simulation>(
        &self,
        run: &Playback<S>,
        more: &[Note],
        text: &str,
    ) -> Result<Tick, Error> {
        let plain = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase();
        let (text, mut notes) =
            (plain(text), run.annotations().map_err(playback::Error::from)?.notes);
        notes.extend_from_slice(more);
        notes.sort_by_key(|note| note.tick);
        notes.retain(|note| plain(&note.text).contains(&text));
        let note = self.number.map_or(notes.last(), |number| notes.get(number.get() - 1));
        note.map(|note| note.tick).ok_or_else(|| self.too_few(notes.len(), "note", run.last_tick()))
    }

    fn too_few(&self, count: usize, noun: &str, last: Tick) -> Error {
        self.absent(match count {
            0 => format!("there is no such {noun} up to tick {last}"),
            1 => format!("there is only 1 such {noun} up to tick {last}"),
            _ => format!("there are only {count} such {noun}s up to tick {last}"),
        })
    }

    fn absent(&self, why: impl fmt::Display) -> Error {
        absent(&self.typed, why)
    }
}

impl From<When> for Moment {
    fn from(when: When) -> Self {
        Self(Kind::When(when))
    }
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let typed = typed.trim();
        // The text of a note may read as a condition, as in `note:boss is dead`.
        if is_condition(typed)
            && !typed
                .split([' ', '=', '<', '>'])
                .next()
                .is_some_and(|it| it.contains(':') && !it.starts_with('{'))
        {
            return Ok(Self(Kind::Condition(typed.into())));
        }
        if !typed.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return typed.parse::<When>().map(Self::from).map_err(|cause| {
                Error::Question(format!(
                    "{cause}; an event or a note is named as dusk#3 or note:TEXT"
                ))
            });
        }
        let end = typed.find(|c: char| c.is_whitespace() || c == ':').unwrap_or(typed.len());
        let (word, filter) = typed.split_at(end);
        // A name may have a hyphen of its own, but no digit follows that.
        let starts_length = |at: usize| word[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let (word, offset) = match word.rfind(['+', '-']).filter(|&at| starts_length(at)) {
            Some(at) => {
                let length = word[at + 1..].parse::<When>();
                let length = length.map_err(|cause| Error::Question(cause.to_string()))?;
                (&word[..at], (word[at..].starts_with('-'), length))
            }
            None => (word, (false, When::Tick(0))),
        };
        let (name, number) = word.split_once('#').unwrap_or((word, "1"));
        let number = (!number.eq_ignore_ascii_case("last")).then(|| number.parse()).transpose();
        let number = number.map_err(|_| {
            Error::Question("after `#` comes a number from 1 up, or `last`, as in dusk#3".into())
        })?;
        let (typed, name, filter) = (typed.into(), name.into(), filter.trim().into());
        Ok(Self(Kind::Named(Box::new(Named { typed, name, number, offset, filter }))))
    }
}

/// Writes what [`FromStr`] reads.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::When(when) => when.fmt(f),
            Kind::Named(named) => f.pad(&named.typed),
            Kind::Condition(text) => f.pad(text),
        }
    }
}
