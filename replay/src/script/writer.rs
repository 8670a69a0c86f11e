//! The one writer of scripts, in either spelling.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::expectation::Checks;
use super::format;
use super::parsed::Script;
use super::report::Failure;
use crate::flat::{self, COMMAND_TAG, EVENT_TAG};
use crate::{Simulation, Tick, text};

/// The two spellings of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `@5 join player=1`
    Day,
    /// `{"tick":5,"cmd":"join","player":1}`
    JsonLines,
}

impl Syntax {
    /// JSON Lines for a name that ends in `.jsonl`, and `.day` text for any other.
    pub fn of_path(path: &Path) -> Self {
        let is_json = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("jsonl"));
        if is_json { Self::JsonLines } else { Self::Day }
    }
}

/// Writes a script line by line.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    syntax: Syntax,
    /// That of the line before, which a `.day` line need not repeat.
    tick: Option<Tick>,
}

impl<W: Write> Writer<W> {
    /// Starts an empty script.
    pub fn new(out: W, syntax: Syntax) -> Self {
        Self { out, syntax, tick: None }
    }

    /// Gives the output back. It is not flushed.
    pub fn into_inner(self) -> W {
        self.out
    }

    /// A remark for the reader. JSON has no comments, so there it is a `note` line with no time.
    pub fn comment(&mut self, text: &str) -> io::Result<()> {
        self.line(None, || format!("# {}", text::safe(text)), || json!({"note": text}))
    }

    /// A `note` line, which a recording of the script keeps.
    pub fn note(&mut self, tick: Tick, text: &str) -> io::Result<()> {
        self.line(Some(tick), || format!("note {}", flat::quoted(text)), || json!({"note": text}))
    }

    /// A `load` line. `save` is relative to the script.
    pub fn load(&mut self, save: &Path) -> io::Result<()> {
        let name = save.to_string_lossy();
        // A file's name takes no escapes in `.day` text, but any script may hold a JSON line.
        let day = || match flat::quoted(&name.replace('\\', "/")) {
            quoted if quoted.contains('\\') => format!(r#"{{"load":{quoted}}}"#),
            quoted => format!("load {quoted}"),
        };
        self.line(None, day, || json!({"load": name}))
    }

    /// `config` lines that set all of `settings`, which is a part of a config as flat JSON.
    pub fn config(&mut self, settings: &Value) -> io::Result<()> {
        match self.syntax {
            Syntax::Day => {
                format::config(settings).iter().try_for_each(|it| writeln!(self.out, "{it}"))
            }
            Syntax::JsonLines => {
                let parts = settings.as_object().into_iter().flat_map(|fields| pieces(fields, 1));
                parts.into_iter().try_for_each(|part| self.json(&json!({"config": part})))
            }
        }
    }

    /// What makes the script start in `world`: a line that loads `save`, which lies beside the
    /// script, or else the config that differs from the default. See [`is_fresh`].
    pub fn start<S: Simulation>(&mut self, world: &S, save: Option<&Path>) -> io::Result<()> {
        match save.and_then(Path::file_name) {
            Some(name) => self.load(Path::new(name)),
            None => self.config(&changes(
                &flat::config(&S::Config::default()),
                &flat::config(world.config()),
            )),
        }
    }

    /// A command.
    pub fn command(&mut self, tick: Tick, command: &impl Serialize) -> io::Result<()> {
        self.line(Some(tick), || format::command(command), || flat::command(command))
    }

    /// Expects the rejections among one tick's events, so that they do not fail the script.
    pub fn rejections(&mut self, tick: Tick, events: &[impl Serialize]) -> io::Result<()> {
        let mut counts = BTreeMap::new();
        for mut event in events.iter().filter(flat::is_rejection).map(flat::event) {
            if let Some(fields) = event.as_object_mut().filter(|it| it.contains_key(COMMAND_TAG)) {
                fields.retain(|key, _| [EVENT_TAG, COMMAND_TAG, "reason"].contains(&key.as_str()));
            }
            counts.entry(event.to_string()).or_insert((event, 0)).1 += 1;
        }
        counts.values().try_for_each(|(event, count)| self.expect_event(tick, event, *count))
    }

    /// `expect PATH is VALUE`.
    pub fn expect(&mut self, tick: Tick, path: &str, value: &Value) -> io::Result<()> {
        let day = || format!("expect {} is {}", format::path(path), format::value(value));
        self.line(Some(tick), day, || json!({"expect": path, "is": value}))
    }

    /// Expects `count` events that have the name and the fields of a flat `event`.
    pub fn expect_event(&mut self, tick: Tick, event: &Value, count: u64) -> io::Result<()> {
        let ending = if count == 1 { String::new() } else { format!(" count={count}") };
        let day = || format!("expect_event {}{ending}", format::event(event));
        self.line(Some(tick), day, || json!({"expect_event": event, "count": count}))
    }

    /// The expectation that failed, with its ticks. For a rejection, it is one that forbids it.
    pub fn restate(&mut self, failure: &Failure) -> io::Result<()> {
        self.restated(&failure.restated, &failure.restated_json)
    }

    /// The expectations of `checks`, each with its ticks.
    pub fn checks(&mut self, checks: &Checks) -> io::Result<()> {
        let lines = checks.timed.iter().filter_map(|it| it.check.restate(it.tick, it.until));
        let paranoid = checks.paranoid.as_ref().map(|line| line.restate(checks.now));
        lines.chain(paranoid).try_for_each(|line| self.restated(&line.day, &line.json))
    }

    /// A `snapshot` line that keeps every event, and these paths.
    pub fn snapshot(&mut self, paths: &[&str]) -> io::Result<()> {
        let day = || format!("snapshot paths={}", format::value(&paths.into()));
        self.line(None, day, || json!({"snapshot": {"paths": paths}}))
    }

    /// A line that is only a time, which makes the run last at least so long.
    pub fn end(&mut self, tick: Tick) -> io::Result<()> {
        self.tick = Some(tick);
        self.line(None, || format!("@{tick}"), || json!({"tick": tick}))
    }

    fn restated(&mut self, day: &str, json: &[Value]) -> io::Result<()> {
        self.tick = None;
        match self.syntax {
            Syntax::Day => writeln!(self.out, "{day}"),
            Syntax::JsonLines => json.iter().try_for_each(|line| self.json(line)),
        }
    }

    fn line(
        &mut self,
        tick: Option<Tick>,
        day: impl FnOnce() -> String,
        json: impl FnOnce() -> Value,
    ) -> io::Result<()> {
        if self.syntax == Syntax::JsonLines {
            let mut line = json();
            if let (Some(tick), Some(fields)) = (tick, line.as_object_mut()) {
                fields.shift_insert(0, "tick".into(), tick.into());
            }
            return self.json(&line);
        }
        match tick.filter(|&tick| self.tick.replace(tick) != Some(tick)) {
            Some(tick) => writeln!(self.out, "@{tick} {}", day()),
            None => writeln!(self.out, "{}", day()),
        }
    }

    fn json(&mut self, line: &Value) -> io::Result<()> {
        let mut bytes = Vec::new();
        flat::write_line(&mut bytes, line);
        self.out.write_all(&bytes)
    }
}

/// Whether config lines alone give this very state, so that a script needs no save to start in it.
pub fn is_fresh<S: Simulation>(world: &S) -> bool {
    let restart = || {
        let mut writer = Writer::new(Vec::new(), Syntax::Day);
        writer.start(world, None).ok()?;
        Script::<S>::from_bytes(Path::new(""), writer.out).ok()?.start(None, &Value::Null).ok()
    };
    world.timeline().tick == 0 && restart().is_some_and(|fresh| fresh.hash() == world.hash())
}

/// What must be merged over `base` to give `config`.
fn changes(base: &Value, config: &Value) -> Value {
    let (Some(old), Some(new)) = (base.as_object(), config.as_object()) else {
        return config.clone();
    };
    let changed = new.iter().filter(|&(key, value)| base[key] != *value);
    let removed = old.keys().filter(|&key| !new.contains_key(key)).map(|key| (key, Value::Null));
    changed.map(|(key, value)| (key, changes(&base[key], value))).chain(removed).collect()
}

/// One object for each field, and so on `depth` levels down, so that no line grows with the whole
/// config.
fn pieces(fields: &serde_json::Map<String, Value>, depth: usize) -> Vec<Value> {
    let split = fields.iter().flat_map(|(key, value)| {
        let inner = value.as_object().filter(|inner| depth > 0 && !inner.is_empty());
        let parts = inner.map_or_else(|| vec![value.clone()], |inner| pieces(inner, depth - 1));
        parts.into_iter().map(move |part| json!({key: part}))
    });
    split.collect()
}
