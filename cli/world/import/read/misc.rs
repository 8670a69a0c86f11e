//! Reads the clock's four settings from the `[Misc]` section of a gameplay constants file.

use serde_json::{Map, Value};

use super::{Notes, Remark, YEAR_SECONDS, as_thousands, decimal, number};
use crate::words::excerpt;

struct Key {
    name: &'static str,
    config: &'static str,
    least: f64,
    most: f64,
    /// No map means more than this, so `480,000` is a decimal where `1,500` may be thousands.
    most_plausible: f64,
}

const KEYS: [Key; 4] = [
    Key { name: "Dawn", config: "dawn", least: 0.0, most: 1e6, most_plausible: 999.0 },
    Key { name: "Dusk", config: "dusk", least: 0.0, most: 1e6, most_plausible: 999.0 },
    // The least is a millisecond, rounded up.
    Key { name: "DayHours", config: "hours", least: 3e-7, most: 1e6, most_plausible: 999.0 },
    Key {
        name: "DayLength",
        config: "length",
        least: 0.0,
        most: YEAR_SECONDS,
        most_plausible: 86_400.0,
    },
];

/// The keys of config `day` that the file sets. Of a repeated key, the last value holds.
pub fn read(text: &str, notes: &mut Notes) -> Result<Map<String, Value>, Remark> {
    if !is_misc(text) {
        return Err(Remark::new("this is not a Misc file: it has no [Misc] section"));
    }
    let mut day = Map::new();
    let (mut in_misc, mut has_misc) = (false, false);
    for (line_number, line) in (1..).zip(text.lines().map(without_comment)) {
        if let Some(name) = section(line) {
            in_misc = name.eq_ignore_ascii_case("Misc");
            has_misc |= in_misc;
        }
        let Some((key, value)) = setting(line) else { continue };
        let remark = |text: String| Remark::at(line_number, format!("{} {text}", key.name));
        let mut warn = |text: String| notes.warnings.push(remark(text));
        match value {
            _ if !in_misc => warn("stands outside [Misc], where it has no effect".into()),
            None => return Err(remark("has no `=` before its value".into())),
            Some("") => warn("has no value, so it keeps the one it had".into()),
            Some(value) => {
                let value = key.parse(value, warn).map_err(remark)?;
                day.insert(key.config.into(), number(value));
            }
        }
    }
    if !has_misc {
        notes.warnings.push(Remark::new("there is no [Misc] section, so it sets nothing"));
    }
    Ok(day)
}

/// Whether `text` has sections, or is as empty as the editor leaves a file with no changes.
pub fn is_misc(text: &str) -> bool {
    let mut lines = text.lines().map(without_comment).filter(|line| !line.is_empty()).peekable();
    !text.trim_end_matches('\0').contains('\0')
        && (lines.peek().is_none() || lines.any(|line| section(line).is_some()))
}

fn without_comment(line: &str) -> &str {
    let end = ["//", "--", ";", "#"].iter().filter_map(|mark| line.find(mark)).min();
    line[..end.unwrap_or(line.len())].trim_matches(|c: char| c.is_whitespace() || c == '\0')
}

fn section(line: &str) -> Option<&str> {
    Some(unquote(line.strip_prefix('[')?.strip_suffix(']')?))
}

fn setting(line: &str) -> Option<(&'static Key, Option<&str>)> {
    let (name, value) = match line.split_once('=') {
        Some((name, value)) => (name, Some(unquote(value))),
        None => (line.split([' ', '\t', ':']).next()?, None),
    };
    Some((KEYS.iter().find(|key| key.name.eq_ignore_ascii_case(unquote(name)))?, value))
}

fn unquote(text: &str) -> &str {
    let text = text.trim();
    [('"', '"'), ('\'', '\''), ('“', '”')]
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .map_or(text, str::trim)
}

impl Key {
    fn parse(&self, text: &str, warn: impl FnOnce(String)) -> Result<f64, String> {
        let shown = excerpt(text);
        let value = decimal(text).ok_or(format!("is `{shown}`, which is not a number"))?;
        if let Some(thousands) = as_thousands(text) {
            if thousands <= self.most_plausible {
                return Err(format!(
                    "is `{shown}`, which is ambiguous: write {thousands} or {value}"
                ));
            }
            warn(format!("is `{shown}`, taken as {value}; write {thousands} if that was meant"));
        }
        if !(self.least..=self.most).contains(&value) {
            let least = if self.least > 0.0 { "above 0 and at most" } else { "from 0 to" };
            return Err(format!("is {shown}, but must be {least} {}", self.most));
        }
        Ok(value)
    }
}
