//! Splits JASS or Lua into tokens. Comments and line ends vanish, so a call may span lines.

/// A byte offset, and what is wrong there.
pub type Fault = (usize, &'static str);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Jass,
    Lua,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, or a name with its plain fields and indices: `self.triggers[2]`.
    Word,
    Number,
    String,
    Mark,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

/// Copy it to look ahead. It ends early at a string or comment that does not, and keeps the fault.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
    pub fault: Option<Fault>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, at: 0, dialect, fault: None }
    }

    /// The text of the next token, or nothing at the end.
    pub fn peek(mut self) -> &'a str {
        self.next().map_or("", |token| token.text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.next().is_some_and(|token| token.text == text);
        if found {
            *self = ahead;
        }
        found
    }

    /// A lexer that stops after `bytes` more.
    pub fn within(self, bytes: usize) -> Self {
        Self { text: &self.text[..self.text.floor_char_boundary(self.at + bytes)], ..self }
    }

    /// A lexer that stops at the end of this line.
    pub fn rest_of_line(self) -> Self {
        self.within(self.text[self.at..].find('\n').unwrap_or(self.text.len()))
    }

    /// The kind and length of what starts `rest`; a comment has no kind.
    fn measure(&self, rest: &str) -> Result<(Option<Kind>, usize), &'static str> {
        let lua = self.dialect == Dialect::Lua;
        let line = || rest.find('\n').unwrap_or(rest.len());
        let (comment, string) = ("this comment never ends", "this string never ends");
        Ok(match rest.as_bytes() {
            [b'/', b'/', ..] if !lua => (None, line()),
            [b'/', b'*', ..] if !lua => (None, rest[2..].find("*/").ok_or(comment)? + 4),
            [b'-', b'-', ..] if lua => match long_bracket(&rest[2..]) {
                Some(length) => (None, 2 + length.ok_or(comment)?),
                None => (None, line()),
            },
            [b'[', ..] if lua => match long_bracket(rest) {
                Some(length) => (Some(Kind::String), length.ok_or(string)?),
                None => (Some(Kind::Mark), 1),
            },
            [b'"' | b'\'', ..] => (Some(Kind::String), quoted(rest.as_bytes()).ok_or(string)?),
            [b'=' | b'~' | b'!' | b'<' | b'>', b'=', ..] | [b'.', b'.', ..] => {
                (Some(Kind::Mark), 2)
            }
            [b'0'..=b'9' | b'$', ..] | [b'.', b'0'..=b'9', ..] => {
                (Some(Kind::Number), run(rest.as_bytes(), 1, |b| is_word(b) || b == b'.'))
            }
            [first, ..] if is_word(*first) => (Some(Kind::Word), path(rest.as_bytes())),
            _ => (Some(Kind::Mark), rest.ceil_char_boundary(1)),
        })
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let rest = self.text[self.at..].trim_start();
            let offset = self.text.len() - rest.len();
            if rest.is_empty() {
                return None;
            }
            let (kind, length) = self.measure(rest).unwrap_or_else(|problem| {
                self.fault = Some((offset, problem));
                (None, rest.len())
            });
            self.at = offset + length;
            if let Some(kind) = kind {
                return Some(Token { kind, text: &rest[..length], offset });
            }
        }
    }
}

/// Any character outside ASCII counts, but for those that start with the byte of a no-break space,
/// which comes with code pasted from a forum. So no word ends inside a character.
fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || (!byte.is_ascii() && byte != 0xc2)
}

fn run(bytes: &[u8], from: usize, wanted: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| wanted(byte)).count()
}

fn path(bytes: &[u8]) -> usize {
    let mut end = run(bytes, 0, is_word);
    while let [mark @ (b'.' | b':' | b'['), next, ..] = bytes[end..] {
        let part_end = run(bytes, end + 1, is_word);
        end = match mark {
            b'[' if bytes.get(part_end) == Some(&b']') => part_end + 1,
            b'.' | b':' if is_word(next) && !next.is_ascii_digit() => part_end,
            _ => break,
        };
    }
    end
}

fn quoted(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// If `text` opens Lua's `[==[`, the length up to its `]==]`, if it has one.
fn long_bracket(text: &str) -> Option<Option<usize>> {
    let level = run(text.strip_prefix('[')?.as_bytes(), 0, |byte| byte == b'=');
    let body = text[1 + level..].strip_prefix('[')?;
    let close = format!("]{}]", "=".repeat(level));
    Some(body.find(&close).map(|length| length + 2 * close.len()))
}
