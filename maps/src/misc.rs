//! Reads the `[Misc]` section of a gameplay constants file: the clock's four settings, what a
//! hero's strength gives, and how far a creep calls for help.

use daystep_replay::text;
use serde_json::{Map, Value};

use crate::notes::{Error, Message, Notes, Remark, excerpt};
use crate::number::{MAX_RANGE, YEAR_SECONDS, as_thousands, decimal, number};

pub struct Key {
    name: &'static str,
    config: &'static str,
    least: f64,
    most: f64,
    /// No map means more than this, so `480,000` is a decimal where `1,500` may be thousands.
    most_plausible: f64,
}

/// The keys of config `day`.
pub const DAY: &[Key] = &[
    key("Dawn", "dawn", 1e6, 999.0),
    key("Dusk", "dusk", 1e6, 999.0),
    // The least is a millisecond, rounded up.
    Key { least: 3e-7, ..key("DayHours", "hours", 1e6, 999.0) },
    key("DayLength", "length", YEAR_SECONDS, 86_400.0),
];

/// The keys of config `units`.
pub const UNITS: &[Key] = &[
    Key { least: -1e6, ..key("StrHitPointBonus", "hp_per_strength", 1e6, 9999.0) },
    Key { least: -1e6, ..key("StrRegenBonus", "regen_per_strength", 1e6, 999.0) },
    key("CreepCallForHelp", "camp_radius", MAX_RANGE, 99_999.0),
];

const fn key(name: &'static str, config: &'static str, most: f64, most_plausible: f64) -> Key {
    Key { name, config, least: 0.0, most, most_plausible }
}

/// The keys of config `day` that a Misc file sets, and the warnings about it. `name` is for those.
pub fn read_day(name: &str, bytes: &[u8]) -> Result<(Map<String, Value>, Vec<Message>), Error> {
    let mut notes = Notes::default();
    let [day] = read(&text::decode(bytes), [DAY], &mut notes).map_err(|fault| fault.error(name))?;
    Ok((day, notes.in_file(name).collect()))
}

/// Those of each list of keys that the file sets. Of a repeated key, the last value holds.
pub fn read<const N: usize>(
    text: &str,
    lists: [&'static [Key]; N],
    notes: &mut Notes,
) -> Result<[Map<String, Value>; N], Remark> {
    if !is_misc(text) {
        return Err(Remark::new("this is not a Misc file: it has no [Misc] section"));
    }
    let mut sections = lists.map(|_| Map::new());
    let (mut in_misc, mut has_misc) = (false, false);
    for (line_number, line) in (1..).zip(text.lines().map(without_comment)) {
        if let Some(name) = section(line) {
            in_misc = name.eq_ignore_ascii_case("Misc");
            has_misc |= in_misc;
        }
        let find = |(at, keys)| Some((at, setting(line, keys)?));
        let Some((at, (key, value))) = lists.into_iter().enumerate().find_map(find) else {
            continue;
        };
        let remark = |text: String| Remark::at(line_number, format!("{} {text}", key.name));
        let mut warn = |text: String| notes.warnings.push(remark(text));
        match value {
            _ if !in_misc => warn("stands outside [Misc], where it has no effect".into()),
            None => return Err(remark("has no `=` before its value".into())),
            Some("") => warn("has no value, so it keeps the one it had".into()),
            Some(value) => {
                let value = key.parse(value, warn).map_err(remark)?;
                sections[at].insert(key.config.into(), number(value));
            }
        }
    }
    if !has_misc {
        notes.warnings.push(Remark::new("there is no [Misc] section, so it sets nothing"));
    }
    Ok(sections)
}

/// Whether `text` has sections, or is as empty as the editor leaves a file with no changes.
pub fn is_misc(text: &str) -> bool {
    !text.trim_end_matches('\0').contains('\0')
        && (has_section(text) || text.lines().all(|line| without_comment(line).is_empty()))
}

pub fn has_section(text: &str) -> bool {
    text.lines().any(|line| line.contains('[') && section(without_comment(line)).is_some())
}

fn without_comment(line: &str) -> &str {
    let end = ["//", "--", ";", "#"].iter().filter_map(|mark| line.find(mark)).min();
    line[..end.unwrap_or(line.len())].trim_matches(|c: char| c.is_whitespace() || c == '\0')
}

fn section(line: &str) -> Option<&str> {
    Some(unquote(line.strip_prefix('[')?.strip_suffix(']')?))
}

fn setting<'a>(line: &'a str, keys: &'static [Key]) -> Option<(&'static Key, Option<&'a str>)> {
    let (name, value) = match line.split_once('=') {
        Some((name, value)) => (name, Some(unquote(value))),
        None => (line.split([' ', '\t', ':']).next()?, None),
    };
    Some((keys.iter().find(|key| key.name.eq_ignore_ascii_case(unquote(name)))?, value))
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
            let least = match self.least > 0.0 {
                true => "above 0 and at most".into(),
                false => format!("from {} to", self.least),
            };
            return Err(format!("is {shown}, but must be {least} {}", self.most));
        }
        Ok(value)
    }
}
