//! Reads the clock's two tooltips from `GlobalStrings.fdf`, a list of `KEY "text",` entries.

use serde_json::{Map, Value};

use crate::notes::{Notes, Remark, line_at};

const KEYS: [(&str, &str); 2] =
    [("TIME_OF_DAY_TOOLTIP", "tooltip"), ("TIME_OF_DAY_UBERTIP", "ubertip")];

const MAX_TEXT_BYTES: usize = 1024;

/// The keys of config `hud` that the file sets.
pub fn read(text: &str, notes: &mut Notes) -> Result<Map<String, Value>, Remark> {
    let mut hud = Map::new();
    let (mut rest, mut counted_to, mut line) = (skip_blanks(text), 0, 1);
    while !rest.is_empty() {
        let offset = text.len() - rest.len();
        let (token, after) = rest.split_at(token_length(rest));
        rest = skip_blanks(after);
        let Some((key, config)) = KEYS.iter().find(|(key, _)| key.eq_ignore_ascii_case(token))
        else {
            continue;
        };
        line += line_at(&text[counted_to..], offset - counted_to) - 1;
        counted_to = offset;
        let remark = |problem| Remark::at(line, format!("{key} {problem}"));
        rest = skip_blanks(rest.strip_prefix('=').unwrap_or(rest));
        let value = rest[..token_length(rest)].strip_prefix('"').and_then(|v| v.strip_suffix('"'));
        match value.ok_or_else(|| remark("is not followed by a text in quotes"))? {
            "" => notes.warnings.push(remark("has no value, so it keeps the one it had")),
            value if value.len() > MAX_TEXT_BYTES => {
                return Err(remark("is over the limit of 1,024 bytes"));
            }
            value => drop(hud.insert((*config).into(), value.replace("\\\"", "\"").into())),
        }
    }
    Ok(hud)
}

/// Skips white space and comments.
fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.as_bytes() {
            [b'/', b'/', ..] | [b'-', b'-', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// A word, one other character, or a string. A string ends with its line at the latest, so a stray
/// quote in one translation does not spoil the entries after it.
fn token_length(text: &str) -> usize {
    if text.starts_with('"') {
        let ends = |pair: &[u8]| pair[1] == b'\n' || (pair[1] == b'"' && pair[0] != b'\\');
        return text.as_bytes().windows(2).position(ends).map_or(text.len(), |at| at + 2);
    }
    let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    word.max(text.chars().next().map_or(0, char::len_utf8))
}
