//! Reads quoted text: JSON's strings, and the quotes that word processors put in their place.

use super::cursor::{Cursor, is_space};
use super::source::Fault;

impl Cursor<'_> {
    /// The quoted text that starts here, if any does. Paths are read without `escapes`.
    pub fn quoted(&mut self, escapes: bool) -> Result<Option<String>, Fault> {
        let Some(open) = self.rest().chars().next() else { return Ok(None) };
        let closers = match open {
            '"' => "\"",
            '“' | '”' | '„' => "”“\"",
            '\'' | '‘' | '’' | '‚' => "'’‘",
            '«' | '»' => "»«",
            _ => return Ok(None),
        };
        let start = self.offset();
        self.advance(open.len_utf8());
        let (opening, mut text) = (self.since(start), String::new());
        loop {
            text += self.take_while(|c| c != '\\' && !closers.contains(c));
            let Some(mark) = self.rest().chars().next() else {
                return Err(Fault::new(opening, "this quote is never closed"));
            };
            self.advance(mark.len_utf8());
            let ends_token = !self.rest().starts_with(|c| !is_space(c) && !",;:=.]}".contains(c));
            match mark {
                '\\' if escapes => text.push(self.escape()?),
                '\\' => text.push(mark),
                // Any other closing quote may be an apostrophe, as in ‘it’s dark’.
                _ if open == '"' || ends_token => return Ok(Some(text)),
                _ => text.push(mark),
            }
        }
    }

    fn escape(&mut self) -> Result<char, Fault> {
        let start = self.offset() - 1;
        let letter = self.rest().chars().next();
        self.advance(letter.map_or(0, char::len_utf8));
        let escaped = match letter {
            Some('"' | '\'' | '\\' | '/') => letter,
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('b') => Some('\u{8}'),
            Some('f') => Some('\u{c}'),
            Some('u') => self.code_point(),
            _ => None,
        };
        let problem = r"unknown escape; write a backslash itself as \\";
        escaped.ok_or_else(|| Fault::new(self.since(start), problem))
    }

    fn code_point(&mut self) -> Option<char> {
        let first = self.code_unit()?;
        char::from_u32(first.into()).or_else(|| {
            self.advance(self.rest().starts_with(r"\u").then_some(2)?);
            char::decode_utf16([first, self.code_unit()?]).next()?.ok()
        })
    }

    fn code_unit(&mut self) -> Option<u16> {
        self.rest().get(..4).filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))?;
        u16::from_str_radix(self.advance(4), 16).ok()
    }
}
