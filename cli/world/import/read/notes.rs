//! What a reader has to say about a file, besides its data.

use std::fmt::Display;

/// A fault or an observation, with its line where the file has lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub line: Option<usize>,
    pub text: String,
}

impl Remark {
    pub fn new(text: impl Into<String>) -> Self {
        Self { line: None, text: text.into() }
    }

    pub fn at(line: usize, text: impl Into<String>) -> Self {
        Self { line: Some(line), text: text.into() }
    }

    /// The remark as `file:line: text`.
    pub fn in_file(&self, file: impl Display) -> String {
        match self.line {
            Some(line) => format!("{file}:{line}: {}", self.text),
            None => format!("{file}: {}", self.text),
        }
    }
}

/// The remarks that did not stop a reader.
#[derive(Debug, Default)]
pub struct Notes {
    /// What is probably a mistake in the file.
    pub warnings: Vec<Remark>,
    /// What the file rightly holds, but daystep does not take.
    pub passed_over: Vec<Remark>,
}

/// A line for standard error.
#[derive(Debug, PartialEq, Eq)]
pub enum Message {
    Note(String),
    Warning(String),
}

impl Notes {
    pub fn in_file(self, file: &str) -> impl Iterator<Item = Message> {
        let notes =
            self.passed_over.into_iter().map(move |remark| Message::Note(remark.in_file(file)));
        notes.chain(
            self.warnings.into_iter().map(move |remark| Message::Warning(remark.in_file(file))),
        )
    }
}

/// The line on which byte `offset` of `text` stands.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
