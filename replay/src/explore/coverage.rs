//! What a run reached, as a set of features. A variant that has a new one is kept, to be varied
//! further. Features leave out ids and exact amounts, so there are only so many.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::Tick;
use crate::flat::COMMAND_TAG;

/// How many of one run's events of each name are read field by field. A run may have millions.
const MAX_READ: usize = 24;
/// How many of one tick's rejections are read.
pub const MAX_REJECTIONS: usize = 32;
/// How many ticks are kept for each name of event: the first half of these, and the latest.
const MAX_TICKS: usize = 8;
/// The lists at the top of a view count whole if their JSON is no longer than this.
const MAX_BOARD_BYTES: usize = 128;

type Name = &'static str;

#[derive(Default)]
pub struct Coverage {
    pub features: BTreeSet<u64>,
    /// The commands of which one was not rejected.
    pub accepted: BTreeSet<Name>,
    /// The flat events that were read.
    pub examples: Vec<Value>,
    /// The events that came, with some of their ticks.
    pub events: BTreeMap<Name, Vec<Tick>>,
    read: BTreeMap<Name, usize>,
}

/// One tick, by the names of its commands and events.
pub struct Names<'a> {
    pub tick: Tick,
    pub commands: &'a [Name],
    pub events: &'a [Name],
    /// The flat event at a place.
    pub event: &'a dyn Fn(usize) -> Value,
    /// Its flat rejections.
    pub rejections: &'a [Value],
}

impl Coverage {
    pub fn add_tick(&mut self, names: &Names) {
        let mut kinds = Vec::new();
        for (place, &name) in names.events.iter().enumerate() {
            if !kinds.contains(&name) {
                kinds.push(name);
                self.add_event(name, names.tick, || (names.event)(place));
            }
        }
        self.features.extend(names.rejections.iter().map(|event| outline(0, event)));

        let mut counts = BTreeMap::<Name, usize>::new();
        // Any command may be among the rejections that were not read.
        if names.rejections.len() < MAX_REJECTIONS {
            names.commands.iter().for_each(|name| *counts.entry(name).or_default() += 1);
        }
        let mut accepted = Vec::new();
        for (name, count) in counts {
            let may_be_own = |event: &&Value| event.get(COMMAND_TAG).is_none_or(|own| own == name);
            let is_accepted = count > names.rejections.iter().filter(may_be_own).count();
            accepted.extend(is_accepted.then_some(name));
        }
        self.accepted.extend(&accepted);
        // What comes together in one tick is where orders of events go wrong.
        for name in accepted.iter().chain(&kinds) {
            let own = mix(1, name);
            self.features.insert(own);
            self.features.extend(kinds.iter().map(|event| mix(own, event)));
        }
    }

    fn add_event(&mut self, name: Name, tick: Tick, flat: impl Fn() -> Value) {
        let ticks = self.events.entry(name).or_default();
        if ticks.len() == MAX_TICKS {
            ticks.remove(MAX_TICKS / 2);
        }
        ticks.push(tick);
        let read = self.read.entry(name).or_default();
        if *read < MAX_READ {
            *read += 1;
            let event = flat();
            self.features.insert(outline(0, &event));
            self.examples.push(event);
        }
    }

    /// Takes in a whole view.
    pub fn add_state(&mut self, view: &Value) {
        self.add_value(2, view);
        // In a small game, such as one on a board, each arrangement is a state of its own.
        let lists = view.as_object().into_iter().flatten().filter(|(_, value)| value.is_array());
        let board = String::from_iter(lists.map(|(_, list)| list.to_string()));
        if board.len() <= MAX_BOARD_BYTES {
            self.features.insert(mix(3, board));
        }
    }

    fn add_value(&mut self, path: u64, value: &Value) {
        match value {
            Value::Object(fields) => {
                // The entries of a table share one path, whatever their ids or names.
                let is_table = fields.values().all(Value::is_object);
                for (key, field) in fields {
                    let is_id = is_table || key.starts_with(|c: char| c.is_ascii_digit());
                    self.add_value(mix(path, if is_id { "*" } else { key }), field);
                }
                let count = if is_table { magnitude(fields.len() as u64) } else { 0 };
                self.features.insert(if is_table {
                    mix(path, [count])
                } else {
                    outline(path, value)
                });
            }
            Value::Array(items) => {
                _ = self.features.insert(mix(path, [magnitude(items.len() as u64)]))
            }
            Value::Number(number) => {
                let number = number.as_f64().unwrap_or_default();
                let kind = [magnitude(number.abs().ceil() as u64), u8::from(number < 0.0)];
                self.features.insert(mix(path, kind));
            }
            _ => {}
        }
    }
}

/// An object's switches and keywords, and which of its other fields are absent or empty.
fn outline(path: u64, object: &Value) -> u64 {
    let is_keyword =
        |text: &str| text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    object.as_object().into_iter().flatten().fold(path, |hash, (key, value)| match value {
        Value::Bool(true) => mix(mix(hash, key), "true"),
        Value::String(text) if text.len() > 1 && is_keyword(text) => mix(mix(hash, key), text),
        Value::Null => mix(mix(hash, key), "null"),
        Value::Array(items) if items.is_empty() => mix(mix(hash, key), "empty"),
        _ => hash,
    })
}

/// 0, 1, 2 and 3 stand apart, and then each power of 16.
fn magnitude(number: u64) -> u8 {
    if number < 4 { number as u8 } else { 4 + (number.ilog2() / 4) as u8 }
}

/// FNV-1a. The standard library's hasher may change between releases, and a seed's result with it.
fn mix(hash: u64, bytes: impl AsRef<[u8]>) -> u64 {
    let bytes = bytes.as_ref().iter().chain(&[0xff]);
    bytes.fold(hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
