//! `inspect`: the view at a tick, or one path of it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use daystep_replay::Simulation;
use daystep_replay::file::Origin;
use daystep_replay::recording::{Annotations, Inputs, Recording};
use daystep_replay::script::When;
use daystep_replay::search::Moment;
use daystep_replay::text::dotted;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::boundary::AnyGame;
use crate::input;
use crate::invocation::{Invocation, Outcome};
use crate::run::Run;
use crate::terminal::{self, plain};

/// One long name does not push every value off the screen.
const MAX_PATH_WIDTH: usize = 48;

#[derive(clap::Args)]
pub struct Args {
    /// A recording, a script or a save
    file: PathBuf,

    /// A dotted path of the view [default: all of it]
    path: Option<String>,

    /// The tick to look at [default: the end]
    #[arg(long, value_name = "T")]
    at: Option<Moment>,

    /// Print a recording's labels instead, without playing it: for a match, its members, date and length
    #[arg(long, conflicts_with_all = ["path", "at"])]
    labels: bool,
}

impl Args {
    pub fn run(self, call: &Invocation) -> Result<Outcome> {
        let json = call.json;
        let path = self.path.as_deref().unwrap_or_default();
        let show = |value: &Value| {
            terminal::print(|out| match json {
                true => terminal::json_line(out, value),
                false => print(out, path, value),
            })
        };
        if self.labels {
            let labels = labels(&input::recording(&self.file, call)?);
            show(&json!(labels.with_context(|| input::name(&self.file))?))?;
            return Ok(Outcome::Passed);
        }
        let mut run = Run::open(&self.file, call)?;
        if !path.is_empty() {
            // A misspelt path is refused before a long wait, and not after it.
            run.view(path)?;
        }
        let tick = run.tick_or_end(self.at)?;
        run.seek_with_progress(tick)?;
        show(&run.view(path)?)?;
        Ok(run.outcome())
    }
}

/// A session's recording has its length among them, even if it was cut short.
fn labels(recording: &Recording) -> Result<BTreeMap<String, String>> {
    let Annotations { mut labels, roster, .. } = recording.annotations()?;
    if recording.header().origin == Some(Origin::Session) || !roster.is_empty() {
        let (first, last) = (recording.first_tick(), recording.last_tick());
        labels.entry("ticks".into()).or_insert(format!("{first} to {last}"));
        // Only the game knows how long a tick is, and the recording may be another game's.
        if let Ok(start) = Inputs::<AnyGame>::of(recording).map(|(world, _)| world.timeline()) {
            let length = When::Time(start.time_at(last) - start.time_ms);
            labels.entry("length".into()).or_insert(length.to_string());
        }
    }
    Ok(labels)
}

fn print(out: &mut impl Write, path: &str, value: &Value) -> io::Result<()> {
    let mut rows = Vec::new();
    leaves(path.into(), value, &mut rows);
    if matches!(&rows[..], [(only, _)] if only == path) {
        return writeln!(out, "{}", plain(value));
    }
    let width = rows.iter().map(|(path, _)| path.width()).max().unwrap_or(0).min(MAX_PATH_WIDTH);
    rows.iter().try_for_each(|(path, value)| {
        let gap = width.saturating_sub(path.width());
        writeln!(out, "{}{:gap$}  {}", terminal::safe(path), "", plain(value))
    })
}

/// A list of plain values, such as a position or a set of ids, counts as one leaf.
fn leaves<'a>(path: String, value: &'a Value, rows: &mut Vec<(String, &'a Value)>) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().for_each(|(key, field)| leaves(dotted(&path, key), field, rows));
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items
                .iter()
                .enumerate()
                .for_each(|(i, item)| leaves(dotted(&path, &i.to_string()), item, rows));
        }
        _ => rows.push((path, value)),
    }
}
