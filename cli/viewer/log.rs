//! Events as the page lists them, and a bounded log of the first ones of each kind.

use std::collections::BTreeMap;

use daystep_replay::script::spell;
use daystep_replay::{Tick, flat};
use daystep_sim::Event;
use serde::Serialize;
use serde_json::Value;

/// Each kind has a budget of its own, so that a flood of one never crowds out a rare one.
const MAX_BYTES_PER_KIND: usize = 2 << 20;

/// A longer list of recipients is spelt as its start and a count.
const MAX_SPELT_IDS: usize = 4;

/// The fields that name a player or a unit.
const WHO: [&str; 7] = ["subject", "to", "victim", "by", "player", "unit", "target"];

/// A tick, and a place among its events.
pub type Position = (Tick, usize);

#[derive(Clone, Serialize)]
pub struct Entry {
    pub at: Position,
    pub kind: &'static str,
    /// Its fields, as a script spells them.
    pub text: String,
    /// The players or units that it names.
    pub who: Vec<u64>,
}

impl Entry {
    pub fn new(at: Position, event: &Event) -> Self {
        let (kind, flat) = (event.name(), flat::event(event));
        let fields = flat.as_object().into_iter().flatten().skip(1);
        // A rejection's command repeats `cmd`, and nearly every packet's lane is the same.
        let mut fields: Vec<_> = fields
            .filter(|&(key, value)| key != "cmd" && !(key == "lane" && value == "reliable"))
            .collect();
        fields.sort_by_key(|&(key, _)| key == "to" || key == "lane");
        let text = Vec::from_iter(fields.into_iter().map(|(key, value)| spell_field(key, value)));
        Self { at, kind, text: text.join(" "), who: who(kind, &flat) }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(&self.who[..])
    }
}

fn spell_field(key: &str, value: &Value) -> String {
    match (key, value, value.as_u64()) {
        ("ms", _, Some(ms)) => format!(
            "ms={}",
            <daystep_sim::World as crate::Game>::print_field("ms", &ms.into()).unwrap_or_default()
        ),
        ("command", ..) => format!("({})", spell::event(value)),
        (_, Value::Array(ids), _) if ids.len() > MAX_SPELT_IDS => {
            let start = spell::value(&ids[..MAX_SPELT_IDS].into());
            format!("{key}={start} and {} more", ids.len() - MAX_SPELT_IDS)
        }
        _ => format!("{key}={}", spell::value(value)),
    }
}

fn who(kind: &str, flat: &Value) -> Vec<u64> {
    let is_of_a_thing = kind.starts_with("vehicle_") || kind.starts_with("pickup_");
    let keys = WHO.iter().filter(|&&key| !(is_of_a_thing && key == "subject"));
    let values = keys.flat_map(|key| [&flat[key], &flat["command"][key]]);
    let items =
        values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), |ids| ids));
    items.filter_map(Value::as_u64).collect()
}

/// Whether a kind only tells of a shown set changing, as most of a busy world's events do.
pub fn is_streaming(kind: &str) -> bool {
    kind.ends_with("_stream_in") || kind.ends_with("_stream_out")
}

/// What is known of one kind of event.
#[derive(Default, Serialize)]
pub struct Kind {
    count: u64,
    streaming: bool,
    /// The first of them that did not fit.
    pub full_at: Option<Position>,
    #[serde(skip)]
    pub entries: Vec<Entry>,
    #[serde(skip)]
    bytes: usize,
}

#[derive(Default, Serialize)]
pub struct Log(pub BTreeMap<&'static str, Kind>);

impl Log {
    pub fn note(&mut self, at: Position, name: &'static str, event: &Event) {
        let fresh = || Kind { streaming: is_streaming(name), ..Kind::default() };
        let kind = self.0.entry(name).or_insert_with(fresh);
        kind.count += 1;
        if kind.bytes >= MAX_BYTES_PER_KIND {
            kind.full_at.get_or_insert(at);
        } else {
            let entry = Entry::new(at, event);
            kind.bytes += entry.bytes();
            kind.entries.push(entry);
        }
    }
}
