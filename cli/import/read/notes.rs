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
}

/// As much of a file's own text as a message should quote.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 100;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
