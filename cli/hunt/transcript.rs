//! Writes a run down as a script, in either spelling. The script starts in the very state that the
//! run did, and expects the run's rejections, so that `daystep test` has no quarrel with them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use daystep_replay::script::{Script, read_file, spell};
use daystep_replay::{Tick, flat, save};
use daystep_sim::{Command, Config, Event, World};
use serde_json::{Value, json};

use crate::terminal;

pub struct Transcript<W> {
    out: W,
    json: bool,
    /// That of the line before, which a `.day` line need not repeat.
    tick: Option<Tick>,
}

impl<W: Write> Transcript<W> {
    pub fn new(out: W, json: bool) -> Self {
        Self { out, json, tick: None }
    }

    pub fn into_inner(self) -> W {
        self.out
    }

    pub fn note(&mut self, text: &str) -> io::Result<()> {
        self.line(None, || format!("# {}", terminal::safe(text)), || json!({"note": text}))
    }

    /// Writes the config of `start`, or a line that loads it from `save`.
    pub fn start(&mut self, start: &World, save: Option<&Path>) -> io::Result<()> {
        if let Some(name) = save.and_then(Path::file_name).map(|name| name.to_string_lossy()) {
            return self.line(None, || format!("load \"{name}\""), || json!({"load": name}));
        }
        let changes = changes(&flat::config(&Config::default()), flat::config(start.config()));
        if self.json {
            let mut lines = pieces(changes, 2).into_iter().map(|part| json!({"config": part}));
            lines.try_for_each(|line| terminal::json_line(&mut self.out, &line))
        } else {
            spell::config(&changes).iter().try_for_each(|line| writeln!(self.out, "{line}"))
        }
    }

    pub fn command(&mut self, tick: Tick, command: &Command) -> io::Result<()> {
        self.line(Some(tick), || spell::command(command), || flat::command(command))
    }

    /// Expects the rejections among one tick's flat events.
    pub fn rejections(&mut self, tick: Tick, events: &[Value]) -> io::Result<()> {
        let mut counts = BTreeMap::<_, usize>::new();
        for event in events.iter().filter(|event| event["event"] == "rejected") {
            *counts.entry((event["cmd"].as_str(), event["reason"].as_str())).or_default() += 1;
        }
        counts.into_iter().try_for_each(|((cmd, reason), count)| {
            let event = json!({"event": "rejected", "cmd": cmd, "reason": reason});
            self.expect_event(tick, &event, count)
        })
    }

    pub fn expect(&mut self, tick: Tick, path: &str, value: &Value) -> io::Result<()> {
        let day = || format!("expect {} is {}", spell::value(&path.into()), spell::value(value));
        self.line(Some(tick), day, || json!({"expect": path, "is": value}))
    }

    pub fn expect_event(&mut self, tick: Tick, event: &Value, count: usize) -> io::Result<()> {
        let ending = if count == 1 { String::new() } else { format!(" count={count}") };
        let day = || format!("expect_event {}{ending}", spell::event(event));
        self.line(Some(tick), day, || json!({"expect_event": event, "count": count}))
    }

    /// Lines that are already in the `.day` spelling.
    pub fn verbatim(&mut self, lines: &str) -> io::Result<()> {
        self.tick = None;
        writeln!(self.out, "{lines}")
    }

    fn line(
        &mut self,
        tick: Option<Tick>,
        day: impl FnOnce() -> String,
        json: impl FnOnce() -> Value,
    ) -> io::Result<()> {
        if self.json {
            let mut line = json();
            if let (Some(tick), Some(fields)) = (tick, line.as_object_mut()) {
                fields.shift_insert(0, "tick".into(), tick.into());
            }
            return terminal::json_line(&mut self.out, &line);
        }
        match tick.filter(|&tick| self.tick.replace(tick) != Some(tick)) {
            Some(tick) => writeln!(self.out, "@{tick} {}", day()),
            None => writeln!(self.out, "{}", day()),
        }
    }
}

/// Saves `start` beside `script`, unless config lines alone give that very state. No file is ever
/// replaced, since another script may load it.
pub fn keep_start(start: &World, script: &Path) -> Result<Option<PathBuf>> {
    if is_fresh(start) {
        return Ok(None);
    }
    // What a `load` line could not spell is left out of the name.
    let stem = script.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|c: char| !c.is_alphanumeric() && !" .-".contains(c), "_");
    let numbers = (1..u32::MAX).map(|n| if n == 1 { String::new() } else { n.to_string() });
    let mut paths = numbers.map(|n| script.with_file_name(format!("{stem}.start{n}.daysave")));
    let is_free = |path: &Path| path.symlink_metadata().is_err();
    let holds_it = |path: &Path| {
        path.is_file() && save::read::<World>(path).is_ok_and(|s| s.world.hash() == start.hash())
    };
    let path = paths.find(|path| is_free(path) || holds_it(path)).context("no name is free")?;
    if is_free(&path) {
        save::write(&path, start, &[]).with_context(|| path.display().to_string())?;
    }
    Ok(Some(path))
}

/// The flat `rejected` events of a tick. Its other events may be millions, and are not spelt.
pub fn rejected(events: &[Event]) -> Vec<Value> {
    events.iter().filter(|event| matches!(event, Event::Rejected { .. })).map(flat::event).collect()
}

pub fn tell_of_start(save: Option<&Path>) {
    if let Some(save) = save.map(Path::display) {
        terminal::note(format_args!("the starting state is in {save}; keep it beside the script"));
    }
}

/// Whether config lines alone give this very state.
pub fn is_fresh(start: &World) -> bool {
    let restart = || {
        let mut text = Transcript::new(Vec::new(), false);
        text.start(start, None).ok()?;
        let script =
            Script::<World>::parse(Path::new(""), String::from_utf8(text.out).ok()?, read_file);
        script.ok()?.start(None, &Value::Null).ok()
    };
    restart().is_some_and(|fresh| fresh.hash() == start.hash())
}

/// What must be merged over `base` to give `config`.
fn changes(base: &Value, config: Value) -> Value {
    match config {
        Value::Object(fields) if base.is_object() => {
            let changed = fields.into_iter().filter(|(key, value)| base[key] != *value);
            changed.map(|(key, value)| (key.clone(), changes(&base[&key], value))).collect()
        }
        other => other,
    }
}

/// Splits an object `depth` levels down, so that no line grows with the whole config.
fn pieces(tree: Value, depth: usize) -> Vec<Value> {
    match tree {
        Value::Object(fields) if depth > 0 => {
            let split = |(key, inner): (String, _)| {
                pieces(inner, depth - 1).into_iter().map(move |piece| json!({&key: piece}))
            };
            fields.into_iter().flat_map(split).collect()
        }
        leaf => vec![leaf],
    }
}
