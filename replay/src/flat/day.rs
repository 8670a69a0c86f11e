//! Flat JSON as `.day` text, which `script::format` makes public. It lies here so that recordings
//! can quote a command without depending on scripts.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::flat::{self, COMMAND_TAG};

/// A command as a line without its time: `chat player=1 text="It's dark"`.
pub fn command(command: &impl Serialize) -> String {
    match flat::command(command) {
        Value::Object(fields) => call(&fields, true),
        other => value(&other),
    }
}

/// `config` lines that set all of `config`, which may be a whole config or JSON for a part of one.
pub fn config(config: &impl Serialize) -> Vec<String> {
    let mut lines = Vec::new();
    if let Value::Object(fields) = flat::config(config) {
        config_lines("", &fields, &mut lines);
    }
    lines
}

/// A value as it stands after `=`: bare where that is safe, else quoted.
pub fn value(json: &Value) -> String {
    match json {
        Value::String(text) if is_word(text) || clock_ms(text).is_some() => text.clone(),
        Value::String(text) => flat::quoted(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(","))
        }
        Value::Object(fields) => format!("{{{}}}", pairs("", fields).join(" ")),
        _ => json.to_string(),
    }
}

/// A flat event or command without its tick: its name, then its fields.
pub fn event(event: &Value) -> String {
    event.as_object().map_or_else(|| value(event), |fields| call(fields, false))
}

/// The first of `fields` is the name. Only a line's own `then` may take the rest of the line.
fn call(fields: &Map<String, Value>, may_chain: bool) -> String {
    let chain = fields.get("then").filter(|_| may_chain).and_then(chain);
    let name = fields.values().take(1).map(value);
    let rest = fields.iter().skip(1).filter(|(key, _)| chain.is_none() || *key != "then");
    let words: Vec<_> = name.chain(pairs("", rest)).chain(chain).collect();
    words.join(" ")
}

fn chain(then: &Value) -> Option<String> {
    let is_command = |fields: &&Map<_, _>| fields.keys().next().is_some_and(|k| k == COMMAND_TAG);
    let calls = then.as_array().filter(|commands| !commands.is_empty())?.iter();
    let calls = calls.map(|command| Some(call(command.as_object().filter(is_command)?, false)));
    Some(format!("then {}", calls.collect::<Option<Vec<_>>>()?.join("; ")))
}

/// One line for the plain values of each object, so that no line grows with the whole config.
fn config_lines(prefix: &str, fields: &Map<String, Value>, lines: &mut Vec<String>) {
    fn group(json: &Value) -> Option<&Map<String, Value>> {
        json.as_object().filter(|fields| !fields.is_empty())
    }
    let plain = pairs(prefix, fields.iter().filter(|(_, json)| group(json).is_none()));
    if !plain.is_empty() {
        lines.push(format!("config {}", plain.join(" ")));
    }
    for (name, json) in fields {
        match group(json) {
            Some(inner) if prefix.is_empty() => config_lines(&(key(name) + "."), inner, lines),
            Some(_) => lines.push(format!("config {prefix}{}={}", key(name), value(json))),
            None => {}
        }
    }
}

fn pairs<'a>(
    prefix: &str,
    fields: impl IntoIterator<Item = (&'a String, &'a Value)>,
) -> Vec<String> {
    fields
        .into_iter()
        .map(|(name, json)| format!("{prefix}{}={}", key(name), value(json)))
        .collect()
}

pub fn key(name: &str) -> String {
    let bare = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if bare { name.into() } else { flat::quoted(name) }
}

/// A view path as it stands in a condition.
pub fn path(path: &str) -> String {
    if is_word(&path.replace('*', "x")) { path.into() } else { flat::quoted(path) }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '#' | '/'))
        && !["true", "false", "null", "then"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The milliseconds of `18:30`, `18:30:15` or `18:30:15.250`.
pub fn clock_ms(word: &str) -> Option<u64> {
    let number = |digits: &str| digits.parse::<u32>().ok().map(u64::from);
    let sixtieths = |digits: &str| number(digits).filter(|&n| n < 60 && digits.len() == 2);
    let (hours, rest) = word.split_once(':')?;
    let (minutes, rest) = rest.split_once(':').unwrap_or((rest, "00"));
    let (seconds, ms) = rest.split_once('.').unwrap_or((rest, "000"));
    let seconds = (number(hours)? * 60 + sixtieths(minutes)?) * 60 + sixtieths(seconds)?;
    Some(seconds * 1000 + number(ms).filter(|_| ms.len() == 3)?)
}
