//! `inspect`: the view at a tick, or one path of it.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use daystep_replay::script::When;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::game::Game;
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
    at: Option<When>,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let json = call.json;
        let path = self.path.as_deref().unwrap_or_default();
        let mut run = Run::<G>::open(&self.file, call)?;
        if !path.is_empty() {
            // A misspelt path is refused before a long wait, and not after it.
            run.view(path)?;
        }
        let tick = run.tick_or_end(self.at)?;
        run.seek_with_progress(tick)?;
        let value = run.view(path)?;
        terminal::print(|out| {
            if json { terminal::json_line(out, &value) } else { print(out, path, &value) }
        })?;
        Ok(run.outcome())
    }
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
    let dot = if path.is_empty() { "" } else { "." };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().for_each(|(key, field)| leaves(format!("{path}{dot}{key}"), field, rows));
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items
                .iter()
                .enumerate()
                .for_each(|(i, item)| leaves(format!("{path}{dot}{i}"), item, rows));
        }
        _ => rows.push((path, value)),
    }
}
