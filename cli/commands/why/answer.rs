//! What `why` has found, as JSON and as a sentence with a few lines under it.

use std::io::{self, Write};

use daystep_replay::script::{When, spell};
use daystep_replay::{Tick, Timeline, flat};
use daystep_sim::Command;
use serde::Serialize;
use serde_json::Value;

use crate::terminal;
use crate::terminal::difference::part;

/// How many triggers and timers are named as having queued a command.
const MAX_SOURCES: usize = 3;

/// What is absent is left out of the JSON.
#[derive(Default, Serialize)]
pub struct Answer {
    pub tick: Tick,
    pub holds: bool,
    pub claim: String,
    pub reason: String,
    /// The tick of the latest change, firing or rejection.
    pub since: Option<Tick>,
    /// The reason in that tick, if it was another.
    pub reason_then: Option<String>,
    /// The events of the day that came with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Value>,
    pub cause: Option<Deed>,
    /// Other commands that were moving the players.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moving: Vec<Deed>,
    pub added: Option<Deed>,
    pub removed: Option<Deed>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rejections: Vec<Rejection>,
    /// The words between `claim` and `reason`.
    #[serde(skip)]
    pub tense: Tense,
}

#[derive(Default)]
pub enum Tense {
    #[default]
    Timeless,
    /// Since `since`, or else since the run began at this tick.
    Since(Tick),
    /// At `since`.
    At,
}

/// A command that ran.
#[derive(PartialEq, Serialize)]
pub struct Deed {
    pub tick: Tick,
    command: Value,
    /// For a `then` command, the triggers and timers that fired in the tick before.
    queued_by: Option<Vec<String>>,
    #[serde(skip)]
    spelt: String,
}

#[derive(Serialize)]
pub struct Rejection {
    #[serde(flatten)]
    pub deed: Deed,
    pub reason: Value,
    pub meaning: String,
    /// The command's description, which has its ranges.
    pub usage: String,
    pub state: Vec<Fact>,
    /// The latest accepted command about the same cause, seat or id.
    pub earlier: Option<Deed>,
}

/// A view path as a rejected command found it.
#[derive(Serialize)]
pub struct Fact {
    pub path: String,
    pub value: Value,
    pub since: Option<Tick>,
    pub cause: Option<Deed>,
}

type Row = (&'static str, String);

impl Answer {
    pub fn print(&self, out: &mut impl Write, timeline: Timeline) -> io::Result<()> {
        let moment = |tick| format!("tick {tick} ({})", When::Time(timeline.time_at(tick)));
        let when = match (&self.tense, self.since) {
            (Tense::Since(_), Some(tick)) => format!(" since {}", moment(tick)),
            (Tense::Since(0), None) => " since the start".into(),
            (Tense::Since(first), None) => format!(" since the run began at {}", moment(*first)),
            (Tense::At, Some(tick)) => format!(" at {}", moment(tick)),
            _ => String::new(),
        };
        writeln!(out, "{}", terminal::safe(&format!("{}{when}: {}", self.claim, self.reason)))?;
        let print = |out: &mut _, rows: Vec<Row>| {
            rows.into_iter().try_for_each(|(label, text)| part(out, label, &[text]))
        };
        print(out, self.rows())?;
        self.rejections.iter().enumerate().try_for_each(|(index, rejection)| {
            if index > 0 {
                writeln!(out)?;
            }
            print(out, rejection.rows(&self.reason))
        })
    }

    fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::from_iter(self.reason_then.clone().map(|reason| ("at first", reason)));
        rows.extend(self.events.iter().map(|event| {
            let mut event = event.clone();
            event.as_object_mut().map(|fields| fields.shift_remove("ms"));
            ("event", spell::event(&event))
        }));
        rows.extend(self.cause.as_ref().map(|cause| cause.as_cause(self.since)));
        rows.extend(self.moving.iter().map(|deed| ("moving", deed.words())));
        rows.extend(self.added.as_ref().map(|deed| ("added", deed.words())));
        rows.extend(self.removed.as_ref().map(|deed| ("removed", deed.words())));
        rows
    }
}

impl Rejection {
    fn rows(&self, headline: &str) -> Vec<Row> {
        let meaning = if self.meaning == headline { "" } else { &format!(": {}", self.meaning) };
        let mut rows = vec![
            ("command", self.deed.words()),
            ("reason", spell::value(&self.reason) + meaning),
            ("usage", self.usage.clone()),
        ];
        for Fact { path, value, since, cause } in &self.state {
            let when = since.map_or("the start".into(), |tick| format!("tick {tick}"));
            rows.push(("state", format!("{path} is {} since {when}", spell::value(value))));
            rows.extend(cause.as_ref().map(|cause| cause.as_cause(*since)));
        }
        rows.extend(self.earlier.as_ref().map(|deed| ("earlier", deed.words())));
        rows
    }
}

impl Deed {
    pub fn new(tick: Tick, command: &Command, queued_by: Option<Vec<String>>) -> Self {
        Self { tick, command: flat::command(command), queued_by, spelt: spell::command(command) }
    }

    fn as_cause(&self, since: Option<Tick>) -> Row {
        (if since == Some(self.tick) { "by" } else { "after" }, self.words())
    }

    fn words(&self) -> String {
        let source = match self.queued_by.as_deref() {
            None => String::new(),
            Some(fired) if (1..=MAX_SOURCES).contains(&fired.len()) => {
                format!("  (queued by {})", fired.join(" or "))
            }
            Some(_) => "  (queued by a trigger or a timer)".into(),
        };
        format!("@{} {}{source}", self.tick, self.spelt)
    }
}
