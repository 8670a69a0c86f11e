//! Standard output, whose reader may go and whose disk may fill. The first ends a program quietly,
//! and the second is an error that says what could not be written.

use std::io::{self, BufWriter, ErrorKind, Write};

use super::{json_line, safe};

/// A writer whose errors say what it writes to, such as a file's name.
pub struct Named<W>(pub W, pub String);

impl<W> Named<W> {
    fn explain(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.1))
    }
}

impl<W: Write> Write for Named<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(|error| self.explain(&error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(|error| self.explain(&error))
    }
}

/// Buffered standard output, which drops styles unless it is a terminal. Flush it at the end, so
/// that a full disk is an error.
pub fn stdout() -> Box<dyn Write> {
    Box::new(BufWriter::new(Named(anstream::stdout(), "to standard output".into())))
}

/// Prints a result. A reader that has gone is no error, so it hides no check that failed.
pub fn print(write: impl FnOnce(&mut Box<dyn Write>) -> io::Result<()>) -> io::Result<()> {
    let mut out = stdout();
    unless_closed(write(&mut out).and_then(|()| out.flush()))
}

/// Prints `report` for a program, or else `words` for a person.
pub fn announce(json: bool, report: &impl serde::Serialize, words: &str) -> io::Result<()> {
    print(|out| match json {
        true => json_line(out, report),
        false => words.lines().try_for_each(|line| writeln!(out, "{}", safe(line))),
    })
}

/// The result of printing, in which a reader that has gone is no error.
pub fn unless_closed(printed: io::Result<()>) -> io::Result<()> {
    printed.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Whether the reader of standard output has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == ErrorKind::BrokenPipe)
}
