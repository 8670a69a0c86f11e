//! One line of JSON from a game or a log, within the limits, and what to say of one that is not.

use std::io::{self, BufRead, Read};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail, ensure};
use daystep_replay::{text, tree};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

/// Room for any state that a game could send at each tick.
pub const MAX_BYTES: usize = 64 << 20;
/// As deep as a save may be.
const MAX_DEPTH: usize = 64;
const QUOTED_CHARS: usize = 200;

/// The next line with its end, or `None` at the end of the input. Past the limit it is cut off.
pub fn read(from: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    from.take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    Ok((!line.is_empty()).then_some(line))
}

/// A line without the space around it, and without the byte order mark that .NET puts first.
pub fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

pub fn is_object(line: &[u8]) -> bool {
    trim(line).starts_with(b"{")
}

/// Reads a line that must be a JSON object. The error completes a sentence about the line.
pub fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T> {
    ensure!(line.len() <= MAX_BYTES, "is past the limit of {} MiB", MAX_BYTES >> 20);
    let line = trim(line);
    ensure!(is_object(line), "is not a JSON object: {}", quote(line));
    ensure!(
        !tree::reaches_depth(line, MAX_DEPTH + 1),
        "is nested past the limit of {MAX_DEPTH} levels"
    );
    serde_json::from_slice(line).or_else(|error| {
        let cause = error.to_string().replace("line 1 ", "");
        ensure!(!error.is_data(), "is not as the protocol has it: {cause}: {}", quote(line));
        if let Some((path, number)) = non_finite(line) {
            bail!("has {number} at `{path}`, and JSON has no such number");
        }
        Err(anyhow!("is not JSON ({cause}): {}", quote(line)))
    })
}

/// A whole number, which a language that has only floats writes as `5.0`.
#[derive(Clone, Copy, Default)]
pub struct Whole<T>(pub T);

impl<'de, T: FromStr> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let number = Value::Number(Deserialize::deserialize(from)?);
        let refusal = |_| de::Error::custom(format_args!("{number} is no whole number that fits"));
        text::of_json(&number).parse().map(Self).map_err(refusal)
    }
}

pub fn quote(line: &[u8]) -> String {
    let start = String::from_utf8_lossy(&line[..line.len().min(QUOTED_CHARS * 4)]);
    text::safe(&text::clip(start.trim_end(), QUOTED_CHARS)).into()
}

/// Where reading stops at a NaN or an infinity, as Python, Ruby and C write them.
fn non_finite(line: &[u8]) -> Option<(String, &'static str)> {
    let reader = &mut serde_json::Deserializer::from_slice(line);
    let error = serde_path_to_error::deserialize::<_, Value>(reader).err()?;
    let at = error.inner().column().min(line.len());
    let start = line[..at].iter().rposition(|byte| b":,[ -".contains(byte))? + 1;
    let number = match &line.get(start..start + 3)?.to_ascii_lowercase()[..] {
        b"nan" => "NaN",
        b"inf" => "infinity",
        _ => return None,
    };
    let path = error.path().to_string().replace('[', ".").replace(']', "");
    Some((path.strip_prefix("state.").unwrap_or(&path).into(), number))
}

#[cfg(test)]
mod tests {
    fn refusal(line: &str) -> String {
        super::parse::<serde_json::Value>(line.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn a_number_that_json_lacks_is_named_with_its_path() {
        let at = |number| refusal(&format!(r#"{{"state": {{"ships": [{{"x": {number}}}]}}}}"#));
        assert_eq!(at("NaN"), "has NaN at `ships.0.x`, and JSON has no such number");
        for number in ["Infinity", "-Infinity", "inf", "-inf"] {
            assert!(at(number).starts_with("has infinity at `ships.0.x`"), "{number}");
        }
        assert!(at("-nan").starts_with("has NaN"));
        assert!(at("None").starts_with("is not JSON"));
    }

    #[test]
    fn only_brackets_outside_text_count_as_nesting() {
        let nested = |depth| format!("{{\"a\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
        assert!(super::parse::<serde_json::Value>(nested(63).as_bytes()).is_ok());
        assert_eq!(refusal(&nested(64)), "is nested past the limit of 64 levels");
        assert!(
            super::parse::<serde_json::Value>(
                format!(r#"{{"a":"\"{}"}}"#, "[".repeat(99)).as_bytes()
            )
            .is_ok()
        );
    }
}
