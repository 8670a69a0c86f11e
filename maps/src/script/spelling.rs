//! Spells a native's call as one line of JASS that means the same with no script around it.

use std::collections::HashMap;

use super::lexer::{Dialect, Kind, Lexer, Token};
use super::natives;

/// Far beyond any constant call.
const MAX_BYTES: usize = 4096;

/// Room for a model's path. Constants made of constants would otherwise double at each step.
const MAX_CONSTANT_BYTES: usize = 160;

/// No constant call holds another native, and calls within calls must not cost their square.
const MAX_INNER_NATIVES: usize = 2;

pub struct Speller<'a> {
    dialect: Dialect,
    /// The script's own `constant` globals, already spelt out.
    constants: HashMap<&'a str, String>,
}

impl<'a> Speller<'a> {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, constants: HashMap::new() }
    }

    /// Learns `real NAME = 6.5`, which follows the word `constant`.
    pub fn define(&mut self, mut lexer: Lexer<'a>) {
        let (Some(kind), Some(name)) = (lexer.next(), lexer.next()) else { return };
        if lexer.eat("=") {
            // Without the factor, `constant real X = 7` would divide as an integer.
            let factor = if kind.text == "real" { "1. * " } else { "" };
            let value = self.spell(lexer.within(MAX_BYTES).rest_of_line());
            if value.len() <= MAX_CONSTANT_BYTES {
                self.constants.insert(name.text, format!("({factor}({value}))"));
            }
        }
    }

    /// The call of `name`, whose brackets lie ahead.
    pub fn call(&self, name: &str, ahead: Lexer<'a>) -> String {
        let is_native = |word| natives::find(word).is_some();
        let (mut depth, mut inner, mut closed) = (0_isize, 0, false);
        let brackets = ahead.within(MAX_BYTES).take_while(|token| {
            depth += isize::from(token.text == "(") - isize::from(token.text == ")");
            inner += usize::from(token.kind == Kind::Word && is_native(token.text));
            !std::mem::replace(&mut closed, depth <= 0 || inner > MAX_INNER_NATIVES)
        });
        format!("{name}{}", self.spell(brackets))
    }

    fn spell(&self, tokens: impl Iterator<Item = Token<'a>>) -> String {
        let (mut line, mut after_name) = (String::new(), false);
        for token in tokens {
            let hugs =
                matches!(token.text, "," | ")" | "[" | "]") || (token.text == "(" && after_name);
            if !(hugs || line.is_empty() || line.ends_with(['(', '['])) {
                line.push(' ');
            }
            self.push(token, &mut line);
            after_name = token.kind == Kind::Word;
            if line.len() > MAX_BYTES {
                return line[..line.floor_char_boundary(MAX_BYTES)].to_owned() + "…";
            }
        }
        line
    }

    fn push(&self, Token { kind, text, .. }: Token, line: &mut String) {
        match (self.dialect, kind) {
            (Dialect::Jass, Kind::Word) => {
                *line += self.constants.get(text).map_or(text, String::as_str)
            }
            // Lua has no octal, and its `/` keeps the remainder.
            (Dialect::Lua, Kind::Number)
                if !line.ends_with('[') && text.bytes().all(|b| b.is_ascii_digit()) =>
            {
                line.extend([text, "."]);
            }
            (Dialect::Lua, Kind::Mark) if text == ".." => line.push('+'),
            (Dialect::Lua, Kind::String) if text.starts_with('[') => {
                let marks = 2 + text[1..].bytes().take_while(|&byte| byte == b'=').count();
                let raw = &text[marks..text.len() - marks];
                line.extend(["\"", &raw.replace('\\', r"\\").replace('"', "\\\""), "\""]);
            }
            _ => *line += text,
        }
    }
}
