//! Prints what happens in each tick, as JSON Lines or as aligned rows for people.

use std::io::{self, Write};

use anstyle::Style;
use daystep_replay::script::spell;
use daystep_replay::{Simulation, Tick, Timeline, flat};
use serde_json::{Value, json};

use super::markup::markup;
use super::{BAD, DIM};

/// Wide enough for the longest name of an event.
const NAME_WIDTH: usize = 19;

/// Each method takes the world as it is after the tick. Nothing is flushed until [`Self::flush`].
pub struct EventPrinter<W> {
    out: W,
    json: bool,
    buffer: Vec<u8>,
    has_heading: bool,
}

impl<W: Write> EventPrinter<W> {
    pub fn new(out: W, json: bool) -> Self {
        Self { out, json, buffer: Vec::new(), has_heading: false }
    }

    pub fn events<S: Simulation>(&mut self, world: &S, events: &[S::Event]) -> io::Result<()> {
        self.each(world, events, flat::write_event, |event| row(&flat::event(event)))
    }

    pub fn commands<S: Simulation>(
        &mut self,
        world: &S,
        commands: &[S::Command],
    ) -> io::Result<()> {
        let row = |command: &_| format!("{DIM}> {}{DIM:#}", spell::command(command));
        self.each(world, commands, flat::write_command, row)
    }

    /// Prints the value of a view path that a line asked for.
    pub fn show(&mut self, world: &impl Simulation, path: &str, value: &Value) -> io::Result<()> {
        let as_json = |out: &mut _, tick, value: &&Value| {
            flat::write_line(
                out,
                &json!({"tick": tick, "event": "show", "path": path, "value": value}),
            );
        };
        self.each(world, &[value], as_json, |value| {
            let text = value.as_str().map_or_else(|| spell::value(value), markup);
            format!("{:NAME_WIDTH$}  {text}", super::safe(path))
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn each<T>(
        &mut self,
        world: &impl Simulation,
        items: &[T],
        as_json: impl Fn(&mut Vec<u8>, Tick, &T),
        as_row: impl Fn(&T) -> String,
    ) -> io::Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let now = world.timeline();
        if self.json {
            return items.iter().try_for_each(|item| {
                self.buffer.clear();
                as_json(&mut self.buffer, now.tick, item);
                self.out.write_all(&self.buffer)
            });
        }
        if !std::mem::replace(&mut self.has_heading, true) {
            writeln!(self.out, "{DIM}{:>7} {:>11}  {:5}  event{DIM:#}", "tick", "elapsed", "day")?;
        }
        let day = world.view("day.time").unwrap_or_default();
        let day = day.as_str().unwrap_or_default();
        let stamp = format!("{DIM}{:>7} {:>11}{DIM:#}  {day:5}", now.tick, elapsed(now));
        items.iter().try_for_each(|item| writeln!(self.out, "{stamp}  {}", as_row(item)))
    }
}

/// The time since the start, as `--at` takes it, with as many decimals as a tick needs.
pub fn elapsed(now: Timeline) -> String {
    let ms = now.time_ms;
    let whole = match (ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60) {
        (0, 0, seconds) => format!("{seconds}"),
        (0, minutes, seconds) => format!("{minutes}m{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}h{minutes:02}m{seconds:02}"),
    };
    if now.frame_ms.is_multiple_of(100) && ms.is_multiple_of(100) {
        format!("{whole}.{}s", ms % 1000 / 100)
    } else {
        format!("{whole}.{:03}s", ms % 1000)
    }
}

/// Game milliseconds as `HH:MM`, with seconds and their fraction only where there are any.
pub fn time_of_day(ms: u64) -> String {
    let minute = format!("{:02}:{:02}", ms / 3_600_000, ms / 60_000 % 60);
    match (ms / 1000 % 60, ms % 1000) {
        (0, 0) => minute,
        (seconds, 0) => format!("{minute}:{seconds:02}"),
        (seconds, rest) => format!("{minute}:{seconds:02}.{rest:03}"),
    }
}

fn row(event: &Value) -> String {
    let name = event["event"].as_str().unwrap_or_default();
    let style = if name == "rejected" { BAD } else { Style::new().bold() };
    let mut row = format!("{style}{name}{style:#}");
    let mut gap = NAME_WIDTH.saturating_sub(name.len()) + 2;
    for (key, value) in event.as_object().into_iter().flatten().skip(1) {
        let text = match value.as_u64() {
            Some(ms) if key == "ms" => time_of_day(ms),
            _ => spell::value(value),
        };
        row.extend(std::iter::repeat_n(' ', std::mem::replace(&mut gap, 1)));
        row.extend([key, "=", &text]);
    }
    row
}
