//! Writes an expectation as a line that needs nothing else from its script, in both spellings. It
//! matches just what the first line did.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::tree::{self, Entry, Kind, Node};
use super::{format, word};
use crate::{Tick, flat};

/// One line in both spellings, after the `let` lines that it needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Restated {
    pub day: String,
    pub json: Vec<Value>,
}

impl Restated {
    pub fn new(tick: Tick, names: Names, day: &str, mut json: Value) -> Self {
        if let Some(fields) = json.as_object_mut() {
            fields.shift_insert(0, "tick".into(), tick.into());
        }
        let lets = names.0.iter().map(|(name, number)| format!("let {name}={}\n", number.0));
        let json_lets = names.0.iter().map(|(name, number)| json!({"let": {name: number.1}}));
        Self {
            day: lets.chain([format!("@{tick} {day}")]).collect(),
            json: json_lets.chain([json]).collect(),
        }
    }

    /// Adds a field to the end of the line.
    pub fn with(mut self, key: &str, number: u64) -> Self {
        self.day += &format!(" {key}={number}");
        self.json.last_mut().into_iter().for_each(|line| line[key] = number.into());
        self
    }
}

/// `node` as JSON, in which a bare word that is no number, switch or `null` becomes a string.
pub fn json(node: &Node) -> Value {
    match &node.kind {
        Kind::List(items) => items.iter().map(json).collect(),
        Kind::Map(entries) => json_fields(entries).collect(),
        Kind::Word(word) if node.to_json().to_string().as_str() != word => word.as_str().into(),
        _ => node.to_json(),
    }
}

/// JSON has a dotted field's dots in its key.
pub fn json_fields(entries: &[Entry]) -> impl Iterator<Item = (String, Value)> {
    tree::leaves(entries).into_iter().map(|(keys, value)| (keys.join("."), json(value)))
}

/// Whether [`json`] matches the same values of a view as `node`. A bare word may match more than
/// its text: `on` is also `true`, `18:30` a number, and `Hold` also `hold`.
pub fn has_json(node: &Node) -> bool {
    match &node.kind {
        Kind::List(items) => items.iter().all(has_json),
        Kind::Map(entries) => entries.iter().all(|entry| !entry.dotted && has_json(&entry.value)),
        Kind::Word(word) if json(node).is_string() => {
            let is_plain = word.starts_with(char::is_alphabetic) && word::switch(word).is_none();
            is_plain && !word.contains(char::is_uppercase)
        }
        Kind::Named { .. } => false,
        Kind::Word(_) | Kind::Quoted(_) => true,
    }
}

/// The `let` names that have been written, with their numbers as typed and as JSON.
#[derive(Default)]
pub struct Names(BTreeMap<String, (String, Value)>);

impl Names {
    /// `node` as it was typed.
    pub fn node(&mut self, node: &Node) -> String {
        match &node.kind {
            Kind::Word(word) => word.clone(),
            Kind::Quoted(text) => flat::quoted(text),
            Kind::Named { name, number } => {
                self.0.insert(name.clone(), (number.clone(), node.to_json()));
                name.clone()
            }
            Kind::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|item| self.node(item))).join(","))
            }
            Kind::Map(entries) => format!("{{{}}}", self.pairs(entries).join(" ")),
        }
    }

    pub fn pairs(&mut self, entries: &[Entry]) -> Vec<String> {
        let pairs = tree::leaves(entries).into_iter().map(|(keys, value)| {
            let keys = Vec::from_iter(keys.into_iter().map(format::key));
            format!("{}={}", keys.join("."), self.node(value))
        });
        pairs.collect()
    }
}
