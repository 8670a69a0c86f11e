//! Reports of two things that differ: where they go, and their parts, laid out as a divergence is.

use std::io::{self, Write};

use daystep_replay::script::spell;
use serde_json::Value;

use crate::terminal;

const MAX_ITEMS: usize = 10;
const MAX_LINE_CHARS: usize = 200;

/// Standard output for a command whose work or verdict must outlast its reader: once the pipe has
/// closed, what is written is dropped.
pub fn stdout() -> impl Write {
    UnlessClosed(Some(terminal::stdout()))
}

struct UnlessClosed<W>(Option<W>);

impl<W: Write> UnlessClosed<W> {
    fn attempt(&mut self, act: impl FnOnce(&mut W) -> io::Result<()>) -> io::Result<()> {
        match self.0.as_mut().map_or(Ok(()), act) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.0 = None,
            done => done?,
        }
        Ok(())
    }
}

impl<W: Write> Write for UnlessClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush)
    }
}

/// Writes `lines` under one label. With no lines, it writes nothing.
pub fn part(out: &mut impl Write, label: &str, lines: &[String]) -> io::Result<()> {
    lines.iter().enumerate().try_for_each(|(index, line)| {
        writeln!(out, "  {:8}  {}", if index == 0 { label } else { "" }, terminal::safe(line))
    })
}

/// Lines for the flat commands or events that only one side has, each led by that side's name.
pub fn one_sided(sides: [&str; 2], items: &[Vec<Value>; 2]) -> Vec<String> {
    let width = sides.iter().map(|side| side.chars().count()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (side, items) in sides.iter().zip(items) {
        let spelt = items.iter().take(MAX_ITEMS).map(|item| shorten(spell::event(item)));
        let rest = items.len().saturating_sub(MAX_ITEMS);
        let all = spelt.chain((rest > 0).then(|| format!("and {rest} more")));
        lines.extend(all.map(|line| format!("only {side:width$}  {line}")));
    }
    lines
}

fn shorten(line: String) -> String {
    line.char_indices()
        .nth(MAX_LINE_CHARS)
        .map(|(end, _)| format!("{}...", &line[..end]))
        .unwrap_or(line)
}
