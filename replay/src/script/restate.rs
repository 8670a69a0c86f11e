//! Writes an expectation as a line that needs nothing else from its script, in both spellings. It
//! matches just what the first line did.

use std::collections::BTreeMap;

use serde_json::Value;

use super::tree::{self, Entry, Kind, Node};
use super::word::{self, Number};
use super::{format, matcher};
use crate::{Tick, flat};

/// One line, in both spellings.
#[derive(Clone, Debug)]
pub struct Restated {
    pub day: String,
    pub json: Value,
}

impl Restated {
    pub fn new(tick: Tick, names: Names, day: &str, mut json: Value) -> Self {
        let lets = names.0.iter().map(|(name, number)| format!("let {name}={number}\n"));
        if let Some(fields) = json.as_object_mut() {
            fields.shift_insert(0, "tick".into(), tick.into());
        }
        Self { day: lets.chain([format!("@{tick} {day}")]).collect(), json }
    }

    /// Adds a field to the end of the line.
    pub fn with(mut self, key: &str, number: u64) -> Self {
        self.day += &format!(" {key}={number}");
        self.json[key] = number.into();
        self
    }
}

/// An `expect_event` line without its count and its last tick.
pub fn events(tick: Tick, name: &str, fields: &[Entry]) -> Restated {
    let mut names = Names::default();
    let day = [vec![format!("expect_event {name}")], names.pairs(fields)].concat().join(" ");
    let mut event = serde_json::json!({flat::EVENT_TAG: name});
    for (keys, value) in tree::leaves(fields) {
        // Reading an event gives any text the type of its field.
        event[keys.join(".")] = json(value, &"Text".into(), "");
    }
    Restated::new(tick, names, &day, serde_json::json!({"expect_event": event}))
}

/// `node` as JSON that matches the same values, of which `like`, at `path`, is an example.
pub fn json(node: &Node, like: &Value, path: &str) -> Value {
    let word = match (&node.kind, like) {
        (Kind::List(items), _) => return items.iter().map(|it| json(it, &like[0], path)).collect(),
        (Kind::Map(entries), _) => {
            let fields = tree::leaves(entries).into_iter().map(|(keys, value)| {
                let key = keys.join(".");
                let like = matcher::part(like, &key).unwrap_or(&Value::Null);
                let value = json(value, like, &matcher::join(path, &key));
                (key, value)
            });
            return fields.collect();
        }
        (Kind::Named { name, .. }, Value::String(_)) => return name.as_str().into(),
        (Kind::Word(word), _) if node.to_json().is_string() => word,
        _ => return node.to_json(),
    };
    let (lower, has_capitals) = (word.to_ascii_lowercase(), |text: &str| text.contains(char::is_uppercase));
    match (like, word::switch(word), matcher::number(node, path)) {
        (Value::Bool(_), Some(on), _) => on.into(),
        (Value::Number(_), _, Some(Number::Decimal(hours))) => hours.into(),
        (Value::Number(_), _, Some(Number::Whole(ms))) => (ms as u64).into(),
        (Value::String(text), ..) if *text == lower => lower.into(),
        (Value::String(text), ..) if !has_capitals(text) && !word.contains(char::is_lowercase) => {
            lower.into()
        }
        _ => word.as_str().into(),
    }
}

/// The `let` names that have been written, with their numbers.
#[derive(Default)]
pub struct Names(BTreeMap<String, String>);

impl Names {
    /// `node` as it was typed.
    pub fn node(&mut self, node: &Node) -> String {
        match &node.kind {
            Kind::Word(word) => word.clone(),
            Kind::Quoted(text) => flat::quoted(text),
            Kind::Named { name, number } => {
                self.0.insert(name.clone(), number.clone());
                name.clone()
            }
            Kind::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|item| self.node(item))).join(","))
            }
            Kind::Map(entries) => format!("{{{}}}", self.pairs(entries).join(" ")),
        }
    }

    fn pairs(&mut self, entries: &[Entry]) -> Vec<String> {
        let pairs = tree::leaves(entries).into_iter().map(|(keys, value)| {
            let keys = Vec::from_iter(keys.into_iter().map(format::key));
            format!("{}={}", keys.join("."), self.node(value))
        });
        pairs.collect()
    }
}
