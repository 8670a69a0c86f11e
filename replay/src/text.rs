//! Text as people save and type it: any common encoding, any line ending, misspelt names, and
//! whatever would swamp or steer a terminal when it is quoted back.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Decodes a text file, and ends every line with `\n`.
///
/// It reads UTF-8 and UTF-16 with or without a byte-order mark. A line that is not valid UTF-8
/// is taken as Windows-1252, which keeps the ASCII of any code page. CRLF, CR CR LF and a lone CR
/// each end one line.
pub fn decode(bytes: &[u8]) -> String {
    decode_owned(bytes.to_vec())
}

/// As [`decode`], in the same memory if the bytes are UTF-8.
pub fn decode_owned(mut bytes: Vec<u8>) -> String {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or_else(|| (guess_unmarked(&bytes), 0));
    bytes.drain(..mark);
    let text = if encoding == UTF_8 {
        String::from_utf8(bytes).unwrap_or_else(|error| {
            let lines = error.as_bytes().split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
            lines.map(decode_line).collect()
        })
    } else {
        encoding.decode_without_bom_handling(&bytes).0.into()
    };
    unify_line_ends(text)
}

/// The known name that `typed` was most likely meant to be, if any is close.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing is quadratic, and nothing this long is a slip of the hand.
    const LONGEST: usize = 128;
    if typed.is_empty() || typed.len() > LONGEST {
        return None;
    }
    let typed = typed.to_lowercase();
    let close = |name: &'a str| {
        let lower = name.to_lowercase();
        let edits = strsim::damerau_levenshtein(&typed, &lower);
        let overlaps = typed.len().min(lower.len()) >= 4
            && (lower.starts_with(&typed) || typed.starts_with(&lower));
        (overlaps || edits <= (typed.len().max(lower.len()) + 1) / 3).then_some((edits, name))
    };
    known.into_iter().filter_map(close).min_by_key(|&(edits, _)| edits).map(|(_, name)| name)
}

/// "; did you mean `NAME`?" for the [`nearest`] name, to end a message with, or else nothing.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// Two parts of a view path as one. Either may be empty.
pub fn dotted(path: &str, more: &str) -> String {
    [path, if path.is_empty() || more.is_empty() { "" } else { "." }, more].concat()
}

/// Text as it is, `5.0` as `5`, and any other value as JSON.
pub fn of_json(value: &serde_json::Value) -> String {
    let json = || value.to_string().trim_end_matches(".0").into();
    value.as_str().map_or_else(json, String::from)
}

/// At most `max_chars` of `text`, with `…` in place of the rest.
pub fn clip(text: &str, max_chars: usize) -> Cow<'_, str> {
    let end = text.char_indices().nth(max_chars);
    end.map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// As much of a user's text as a message should quote.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    clip(text, 100)
}

/// "1 tick", "2 days" or "2 abilities".
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let stem = noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    match (count.to_string().as_str(), stem) {
        ("1", _) => format!("1 {noun}"),
        (count, Some(stem)) => format!("{count} {stem}ies"),
        (count, None) => format!("{count} {noun}s"),
    }
}

/// `text` on one line, with control characters and direction overrides written as JSON escapes.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { escape(c) } else { c.into() }).collect()
}

/// Whether a character acts on a terminal or on the text around it, instead of being shown.
pub(crate) fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub(crate) fn escape(c: char) -> String {
    format!("\\u{:04x}", u32::from(c))
}

/// Mostly-ASCII text in UTF-16 has a zero in every second byte.
fn guess_unmarked(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(512)];
    let zeros = |offset| sample.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (even, odd) if odd > sample.len() / 8 && odd > 4 * even => UTF_16LE,
        (even, odd) if even > sample.len() / 8 && even > 4 * odd => UTF_16BE,
        _ => UTF_8,
    }
}

fn decode_line(line: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(line)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(line).0, Into::into)
}

/// Also drops the marks that begin a line, as in a file that was joined from two, and the mark that
/// DOS put at the end of a file.
fn unify_line_ends(text: String) -> String {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    let end = text.trim_end_matches('\u{1a}').len();
    let (mut bytes, mut read, mut kept) = (text.into_bytes(), 0, 0);
    while read < end {
        let rest = &bytes[read..end];
        let returns = rest.iter().take_while(|&&byte| byte == b'\r').count();
        if returns > 0 {
            let lines = if rest.get(returns) == Some(&b'\n') { 0 } else { returns };
            bytes[kept..kept + lines].fill(b'\n');
            (read, kept) = (read + returns, kept + lines);
        } else if rest.starts_with(MARK) && (kept == 0 || bytes[kept - 1] == b'\n') {
            read += MARK.len();
        } else {
            let plain = rest[1..].iter().position(|&byte| byte == b'\r' || byte == MARK[0]);
            let length = plain.map_or(rest.len(), |plain| plain + 1);
            bytes.copy_within(read..read + length, kept);
            (read, kept) = (read + length, kept + length);
        }
    }
    bytes.truncate(kept);
    bytes.shrink_to_fit();
    String::from_utf8(bytes).expect("only whole characters were dropped")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_ending_reads_the_same() {
        let clean = "a=1\n\nZoë=2\n";
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(order).collect::<Vec<_>>()
        };
        for ending in ["\n", "\r\n", "\r\r\n", "\r"] {
            for mark in ["", "\u{feff}"] {
                let text = format!("{mark}{}", clean.replace('\n', ending));
                assert_eq!(decode(text.as_bytes()), clean);
                assert_eq!(decode(&utf16(&text, u16::to_le_bytes)), clean);
                assert_eq!(decode(&utf16(&text, u16::to_be_bytes)), clean);
            }
        }
        assert_eq!(decode(b"a=1\n\nZo\xeb=2\n"), clean);
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        let known = ["set_weather", "set_time_of_day", "hours", "x"];
        assert_eq!(nearest("SET_WETHER", known), Some("set_weather"));
        assert_eq!(nearest("set_time", known), Some("set_time_of_day"));
        assert_eq!(nearest("horus", known), Some("hours"));
        assert_eq!(nearest("q", known), None);
    }
}
