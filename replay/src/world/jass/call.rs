//! Splits a call into its arguments, and reads each as the type that its native wants.

use std::ops::Range;

use super::Expanded;
use super::constant::{self, Constant};
use crate::LineError;

/// A place in a line. It always rests on something other than white space.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    line: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(line: &'a str) -> Self {
        Self::within(line, 0..line.len())
    }

    fn within(line: &'a str, span: Range<usize>) -> Self {
        let mut scanner = Self { line: &line[..span.end], at: span.start };
        scanner.take(0);
        scanner
    }

    pub fn position(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'a str {
        &self.line[self.at..]
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest().split_at(bytes);
        self.at = self.line.len() - rest.trim_start().len();
        taken
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len()))
    }

    pub fn word(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || c == '_')
    }

    pub fn eat(&mut self, mark: char) -> bool {
        self.rest().starts_with(mark) && !self.take(mark.len_utf8()).is_empty()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.word().eq_ignore_ascii_case(word);
        if found {
            *self = ahead;
        }
        found
    }

    /// Reads a string in either kind of quotes, if one stands here.
    pub fn string(&mut self) -> Result<Option<String>, LineError> {
        let mut chars = self.rest().char_indices();
        let Some((_, quote @ ('"' | '\''))) = chars.next() else { return Ok(None) };
        let mut text = String::new();
        while let Some((at, c)) = chars.next() {
            match c {
                _ if c == quote => {
                    self.take(at + 1);
                    return Ok(Some(text));
                }
                '\\' => match chars.next().map_or(c, |(_, escaped)| escaped) {
                    escaped @ ('\\' | '"' | '\'') => text.push(escaped),
                    // Every string here is a path, where `\t` starts a name and is never a tab.
                    other => text.extend(['\\', other]),
                },
                _ => text.push(c),
            }
        }
        Err(self.fault("this string has no closing quote"))
    }

    /// Allows Lua's `;` and a comment, and nothing else.
    pub fn end_of_line(&mut self) -> Result<(), LineError> {
        self.eat(';');
        let rest = self.rest();
        if rest.is_empty() || ["//", "--", "#"].iter().any(|mark| rest.starts_with(mark)) {
            return Ok(());
        }
        Err(self.fault("expected the end of the line"))
    }

    /// Blames all that is left.
    pub fn fault(&self, problem: impl Into<String>) -> LineError {
        LineError::new(self.at..self.line.len(), problem)
    }

    /// Moves to the comma or bracket that ends an argument.
    fn skip_argument(&mut self) -> Result<(), LineError> {
        let mut depth = 0_usize;
        loop {
            self.take_while(|c| !"()[],\"'".contains(c));
            match self.rest().chars().next() {
                None => return Err(self.fault("expected `)`")),
                Some(',' | ')') if depth == 0 => return Ok(()),
                Some('(' | '[') => depth += 1,
                Some(')' | ']') => depth = depth.saturating_sub(1),
                Some(_) => {}
            }
            if self.string()?.is_none() {
                self.take(1);
            }
        }
    }
}

/// A call with as many arguments as its native has parameters.
pub struct Call<'a> {
    line: &'a str,
    brackets: Range<usize>,
    arguments: Vec<Range<usize>>,
}

impl<'a> Call<'a> {
    /// Reads from the opening bracket to the end of the line.
    pub fn read(mut scanner: Scanner<'a>, name: &str, wanted: &[&str]) -> Result<Self, LineError> {
        let usage = format!("write `{name}({})`", wanted.join(", "));
        let start = scanner.at;
        if !scanner.eat('(') {
            return Err(scanner.fault(format!("expected `(`: {usage}")));
        }
        let mut arguments = Vec::new();
        while !scanner.rest().starts_with(')') {
            if !arguments.is_empty() {
                scanner.eat(',');
            }
            let from = scanner.at;
            scanner.skip_argument()?;
            arguments.push(from..from + scanner.line[from..scanner.at].trim_end().len());
        }
        let brackets = start..scanner.at + 1;
        scanner.eat(')');
        scanner.end_of_line()?;
        if arguments.len() != wanted.len() {
            let by_comma = |pair: &[Range<usize>]| {
                let around = &scanner.line.as_bytes()[pair[0].end - 1..=pair[1].start];
                matches!(around, [b'0'..=b'9', b',', b'0'..=b'9'])
            };
            let comma = arguments.len() == wanted.len() + 1 && arguments.windows(2).any(by_comma);
            let hint = if comma { ", with a point in decimals" } else { "" };
            let (wanted, given) = (wanted.len(), arguments.len());
            let plural = if wanted == 1 { "" } else { "s" };
            let problem = format!("expected {wanted} argument{plural}, not {given}: {usage}{hint}");
            return Err(LineError::new(brackets, problem));
        }
        Ok(Self { line: scanner.line, brackets, arguments })
    }

    pub fn gives(&self, command: serde_json::Value) -> Expanded {
        super::command(command, self.brackets.clone())
    }

    pub fn real(&self, index: usize) -> Result<f64, LineError> {
        self.argument(index, "a number", |value| value.real())
    }

    pub fn integer(&self, index: usize) -> Result<i64, LineError> {
        self.argument(index, "a whole number", |value| value.whole())
    }

    pub fn unit(&self, index: usize) -> Result<u32, LineError> {
        self.argument(index, "a unit's number", |value| value.whole()?.try_into().ok())
    }

    pub fn boolean(&self, index: usize) -> Result<bool, LineError> {
        self.argument(index, "`true` or `false`", |value| match value {
            Constant::Boolean(on) => Some(on),
            _ => None,
        })
    }

    pub fn string(&self, index: usize) -> Result<String, LineError> {
        self.argument(index, "a string", |value| match value {
            Constant::String(text) => Some(text),
            _ => None,
        })
    }

    /// A `limitop`, as the `op` of a trigger.
    pub fn comparison(&self, index: usize) -> Result<&'static str, LineError> {
        self.argument(index, "a comparison, such as `EQUAL`", |value| match value {
            Constant::Comparison(op) => Some(op),
            _ => None,
        })
    }

    /// Checks that the game state meant is the time of day.
    pub fn clock_state(&self, index: usize) -> Result<(), LineError> {
        self.argument(index, "`GAME_STATE_TIME_OF_DAY`", |value| {
            matches!(value, Constant::TimeOfDay).then_some(())
        })
    }

    /// An argument as it is written, less quotes and white space.
    pub fn variable(&self, index: usize) -> Result<String, LineError> {
        let span = self.arguments[index].clone();
        let written = &self.line[span.clone()];
        let name = written.replace(|c: char| c.is_whitespace() || matches!(c, '"' | '\''), "");
        if name.is_empty() { Err(LineError::new(span, "expected a name")) } else { Ok(name) }
    }

    fn argument<T>(
        &self,
        index: usize,
        wanted: &str,
        narrow: impl FnOnce(Constant) -> Option<T>,
    ) -> Result<T, LineError> {
        let span = self.arguments[index].clone();
        let value = constant::evaluate(Scanner::within(self.line, span.clone()))?;
        narrow(value).ok_or_else(|| LineError::new(span, format!("expected {wanted}")))
    }
}
