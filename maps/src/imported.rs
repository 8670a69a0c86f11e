//! What an import comes to, and the script that says it.

use daystep_replay::flat;
use daystep_replay::script::format;
use daystep_sim::{Command, Config, UnitId};
use serde_json::{Map, Value, json};

use crate::notes::Error;

/// The longest line that a script may have.
const MAX_LINE_BYTES: usize = 1 << 20;

/// The parts of config that a map decides, even by saying nothing of them. Kinds are not among
/// them: a save may have units of a kind that the map has lost, and each kind is written out whole.
const SETTINGS: [&str; 9] = [
    "day.dawn",
    "day.dusk",
    "day.hours",
    "day.length",
    "hud",
    "units",
    "sides",
    "abilities",
    "models",
];

/// The config and commands that some files come to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The sections of config that the files set.
    pub config: Map<String, Value>,
    /// The map script's names for its units.
    pub names: Vec<(String, UnitId)>,
    /// In order, each with its time in milliseconds. Those at 0 belong in the first tick.
    pub commands: Vec<(u64, Command)>,
    /// Whether a whole map was among the files.
    pub is_map: bool,
}

impl Imported {
    /// A `.day` script. A line that is appended to it runs in tick 1, after the map's own.
    pub fn script(&self) -> Result<String, Error> {
        let mut lines = Vec::new();
        lines.extend(self.is_map.then(|| format!("reset {}", SETTINGS.join(" "))));
        lines.extend(format::config(&self.config));
        lines.extend(self.names.iter().map(|(name, unit)| format!("let {name}={unit}")));
        let mut now = 0;
        for (ms, command) in &self.commands {
            lines.push(match std::mem::replace(&mut now, *ms) == *ms {
                true => format::command(command),
                false => format!("@{} {}", seconds(*ms), format::command(command)),
            });
        }
        lines.extend((now > 0).then(|| "@1".into()));
        check_lengths(lines.into_iter().map(|line| line + "\n").collect())
    }

    /// The same as JSON Lines, which has no names for units.
    pub fn json_lines(&self) -> Result<String, Error> {
        let mut out = Vec::new();
        if self.is_map {
            flat::write_line(&mut out, &json!({ "reset": SETTINGS }));
        }
        for (name, section) in &self.config {
            let mut write = |part| flat::write_line(&mut out, &json!({"config": {name: part}}));
            match section.as_object().filter(|entries| entries.values().all(Value::is_object)) {
                Some(entries) => entries.iter().for_each(|(id, entry)| write(json!({id: entry}))),
                None => write(section.clone()),
            }
        }
        for (ms, command) in &self.commands {
            let tick = if *ms == 0 { json!(1) } else { json!(seconds(*ms)) };
            let mut line = Map::from_iter([("tick".into(), tick)]);
            line.extend(flat::command(command).as_object().cloned().unwrap_or_default());
            flat::write_line(&mut out, &line);
        }
        if self.commands.last().is_some_and(|&(ms, _)| ms > 0) {
            flat::write_line(&mut out, &json!({"tick": 1}));
        }
        check_lengths(String::from_utf8_lossy(&out).into())
    }

    /// How many units the commands create.
    pub fn unit_count(&self) -> usize {
        self.commands.iter().filter(|(_, it)| matches!(it, Command::CreateUnit { .. })).count()
    }

    /// How long a run must last, in milliseconds, to show one whole day at the pace that the map
    /// sets. It is at most two hours, and the usual 8 minutes if the clock stands still.
    pub fn day_ms(&self) -> u64 {
        const LONGEST_MS: u64 = 7_200_000;
        let usual = f64::from(Config::default().day.length);
        let length = self.config.get("day").and_then(|day| day.get("length")?.as_f64());
        let (mut scale, mut from_ms) = (1.0, 0);
        for (ms, command) in &self.commands {
            match command {
                Command::SetTimeScale { scale: new } => (scale, from_ms) = (f64::from(*new), *ms),
                Command::SetTimeOfDay { .. } => from_ms = *ms,
                _ => {}
            }
        }
        let seconds =
            Some(length.unwrap_or(usual) / scale).filter(|it| it.is_finite() && *it > 0.0);
        from_ms.saturating_add((seconds.unwrap_or(usual) * 1e3).ceil() as u64).min(LONGEST_MS)
    }
}

fn seconds(ms: u64) -> String {
    format!("{}s", ms as f64 / 1e3)
}

/// Only a model can be so long.
fn check_lengths(script: String) -> Result<String, Error> {
    match script.lines().find(|line| line.len() > MAX_LINE_BYTES) {
        Some(line) => {
            let start = daystep_replay::text::clip(line, 50);
            Err(Error(format!("`{start}` is over a line's limit of 1 MiB")))
        }
        None => Ok(script),
    }
}
