//! All writing to the terminal. Users' text passes through [`safe`], so it never becomes an escape
//! sequence, and colour appears only on a terminal.

pub mod difference;
mod progress;
mod stdout;

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use daystep_replay::Timeline;
use serde_json::Value;

pub use daystep_replay::text::safe;
pub use progress::Progress;
pub use stdout::{Named, announce, is_closed_pipe, print, stdout, unless_closed};

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DIM: Style = Style::new().dimmed();

/// Writes one line of JSON, in which no text can act on a terminal.
pub fn json_line(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    let mut line = Vec::new();
    daystep_replay::flat::write_line(&mut line, value);
    out.write_all(&line)
}

/// A value as people read it: text without quotes, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() => safe(text).into(),
        _ => safe(&value.to_string()).into(),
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

/// Prints an error on standard error.
pub fn error(message: impl Display) {
    report(BAD, "error", &message);
}

/// Prints a check that failed on standard error.
pub fn failure(message: impl Display) {
    report(BAD, "failed", &message);
}

/// Prints a warning on standard error.
pub fn warn(message: impl Display) {
    report(CAUTION, "warning", &message);
}

/// Prints a remark on standard error.
pub fn note(message: impl Display) {
    report(DIM, "note", &message);
}

/// A message of any number of lines, led by its label.
pub fn labelled(style: Style, label: &str, message: &dyn Display) -> String {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(safe).collect();
    format!("{style}{label}:{style:#} {}\n", lines.join("\n"))
}

fn report(style: Style, label: &str, message: &dyn Display) {
    // With standard error gone there is nobody left to tell.
    let _ = anstream::stderr().write_all(labelled(style, label, message).as_bytes());
}
