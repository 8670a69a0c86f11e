//! All writing to the terminal. Users' text passes through [`safe`], so it never becomes an escape
//! sequence, and colour appears only on a terminal.

mod events;
mod markup;
mod progress;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

pub use events::{EventPrinter, elapsed};
pub use progress::Progress;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DIM: Style = Style::new().dimmed();

pub const STDOUT: &str = "to standard output";

/// Buffered standard output, which drops styles unless it is a terminal. Flush it at the end, so
/// that a full disk is an error.
pub fn stdout() -> impl Write {
    io::BufWriter::new(anstream::stdout())
}

/// Writes one line of JSON, in which no text can act on a terminal.
pub fn json_line(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    let mut line = Vec::new();
    daystep_replay::flat::write_line(&mut line, value);
    out.write_all(&line)
}

/// `text` on one line, with control characters and direction overrides spelt as JSON escapes.
pub fn safe(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    text.chars()
        .map(|c| if acts(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() })
        .collect()
}

/// "1 tick" or "2 ticks".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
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

fn report(style: Style, label: &str, message: &dyn Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(safe).collect();
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n"));
}

/// The result of printing, in which a reader that has gone is no error.
pub fn unless_closed(printed: io::Result<()>) -> anyhow::Result<()> {
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(if_unwritten(error.into(), STDOUT))
        }
        _ => Ok(()),
    }
}

/// An error of any other file comes with that file's name, so a bare one is of what was being written.
pub fn if_unwritten(error: anyhow::Error, what: impl Display) -> anyhow::Error {
    match error.chain().next() {
        Some(first) if first.is::<io::Error>() => error.context(format!("cannot write {what}")),
        _ => error,
    }
}

/// Whether the reader of standard output has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
