//! Reads quoted text: JSON's strings, and the quotes that word processors put in their place.

use std::ops::Range;
use std::str::Chars;

use super::word::is_space;

/// The bytes at fault, and what is wrong with them.
type Refusal = (Range<usize>, &'static str);

/// The quoted text that `line` starts with, if any, and how many bytes it takes up.
pub fn read(line: &str, escapes: bool) -> Result<Option<(String, usize)>, Refusal> {
    let mut chars = line.chars();
    let Some(open) = chars.next() else { return Ok(None) };
    let closers = match open {
        '"' => "\"",
        '“' | '”' | '„' => "”“\"",
        '\'' | '‘' | '’' | '‚' => "'’‘",
        '«' | '»' => "»«",
        _ => return Ok(None),
    };
    let offset = |chars: &Chars| line.len() - chars.as_str().len();
    let ends_token = |rest: &str| !rest.starts_with(|c| !is_space(c) && !",;:=.]}".contains(c));
    let mut text = String::new();
    while let Some(next) = chars.next() {
        if next == '\\' && escapes {
            let start = offset(&chars) - 1;
            let problem = r"unknown escape; write a backslash itself as \\";
            text.push(escape(&mut chars).ok_or((start..offset(&chars), problem))?);
        } else if closers.contains(next) && (open == '"' || ends_token(chars.as_str())) {
            return Ok(Some((text, offset(&chars))));
        } else {
            // Any other closing quote is an apostrophe, as in ‘it’s dark’.
            text.push(next);
        }
    }
    Err((0..open.len_utf8(), "this quote is never closed"))
}

fn escape(chars: &mut Chars) -> Option<char> {
    match chars.next()? {
        letter @ ('"' | '\'' | '\\' | '/') => Some(letter),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'b' => Some('\u{8}'),
        'f' => Some('\u{c}'),
        'u' => code_point(chars),
        _ => None,
    }
}

fn code_point(chars: &mut Chars) -> Option<char> {
    let first = code_unit(chars)?;
    char::from_u32(first.into()).or_else(|| {
        *chars = chars.as_str().strip_prefix(r"\u")?.chars();
        char::decode_utf16([first, code_unit(chars)?]).next()?.ok()
    })
}

fn code_unit(chars: &mut Chars) -> Option<u16> {
    let (digits, rest) = chars.as_str().split_at_checked(4)?;
    *chars = digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(rest)?.chars();
    u16::from_str_radix(digits, 16).ok()
}
