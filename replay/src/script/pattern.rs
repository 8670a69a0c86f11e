//! Holds the fields of an expected event against the game's types, and rewrites them as such an
//! event would have them. Fields that pass can match some event, so `count=0` can always fail.

use std::collections::BTreeMap;

use serde_json::Value;

use super::de::{self, Context};
use super::matcher::{self, Matcher};
use super::names::{choose, find};
use super::sample;
use super::source::Fault;
use super::tree::{self, Entry, Kind, Node};
use super::vocabulary::{Names, Vocabulary};
use crate::Simulation;
use crate::codec::MAX_DEPTH;
use crate::flat::{self, COMMAND_TAG, EVENT_TAG, REJECTED};

/// The field of a rejection that holds the whole command.
pub const COMMAND_FIELD: &str = "command";

/// Checks the events that one game's scripts expect.
pub struct Patterns {
    pub vocabulary: Vocabulary,
    matcher: Matcher,
    read: fn(&Node, Context) -> Result<Value, Fault>,
    check: fn(&Value) -> Result<(), String>,
    /// The made-up fields that completed the last pattern of each shape. A long script has few.
    fillers: BTreeMap<String, Vec<Entry>>,
}

impl Patterns {
    pub fn of<S: Simulation>() -> Self {
        Self {
            vocabulary: Vocabulary::of::<S>(),
            matcher: Matcher(S::as_stored),
            read: |node, context| Ok(flat::event(&de::tagged::<S::Event>(node, EVENT_TAG, context)?)),
            check: |_| Ok(()),
            fillers: BTreeMap::new(),
        }
    }

    /// Checks an event's name and fields, and gives them as the event would have them.
    pub fn fit(&mut self, name: &Node, fields: &[Entry]) -> Result<(&'static str, Vec<Entry>), Fault> {
        let events = &self.vocabulary.events;
        let event = choose(name, EVENT_TAG, &Vec::from_iter(events.iter().map(|&(name, _)| name)))?;
        let shapes = Vec::from_iter(events.iter().filter(|(own, _)| *own == event).copied());
        let tag = Entry::new(EVENT_TAG, Node { span: name.span, kind: Kind::Word(event.into()) });
        let mut fitted = self.fit_to(&tag, fields, shapes[0].1, false);
        // A game and the one that it wraps may each have an event of this name.
        if let (Err(first), [_, .., (_, known)]) = (&fitted, &shapes[..]) {
            let is_unknown = first.problem.starts_with("unknown field");
            let second = self.fit_to(&tag, fields, known, true);
            fitted = if second.is_ok() || is_unknown { second } else { fitted };
        }
        Ok((event, fitted?))
    }

    fn fit_to(
        &mut self,
        tag: &Entry,
        fields: &[Entry],
        known: Names,
        prefers_wrapped: bool,
    ) -> Result<Vec<Entry>, Fault> {
        let fields = fields.iter().map(|field| fit_key(field, known));
        let mut fields = fields.collect::<Result<Vec<_>, _>>()?;
        let is_rejection = tag.value.text() == Some(REJECTED);
        let implied = if is_rejection { self.fit_command(&mut fields)? } else { None };
        let given = [std::slice::from_ref(tag), &fields, implied.as_slice()].concat();

        let context = Context { supplied: &[], wrappers: &self.vocabulary.wrappers, prefers_wrapped };
        let fillers = self.fillers.entry(shape(&given)).or_default();
        let mut pattern = serde_json::json!({EVENT_TAG: tag.value.text()});
        if let Some(sample) = sample::find(&|node| (self.read)(node, context), &given, fillers)? {
            fields.iter_mut().for_each(|field| fit_value(field, &sample, "", self.matcher));
            for field in fields.iter().filter(|field| !field.dotted) {
                pattern[&field.key] = sample[&field.key].clone();
            }
        }
        (self.check)(&pattern).map_err(|problem| Fault::new(tag.value.span, problem))?;
        Ok(fields)
    }

    /// Checks a rejection's `cmd`. It also names the `command`, so gives that field if the line has
    /// other parts of the command.
    fn fit_command(&self, fields: &mut [Entry]) -> Result<Option<Entry>, Fault> {
        let commands = &self.vocabulary.commands;
        let Some(cmd) = fields.iter_mut().find(|field| field.key == COMMAND_TAG) else {
            return Ok(None);
        };
        let name = choose(&cmd.value, "command", commands)?;
        cmd.value.kind = Kind::Word(name.into());
        let implied = Entry::dotted(&[COMMAND_FIELD, COMMAND_TAG], cmd.value.clone());
        let mut parts = fields.iter().filter(|field| field.key == COMMAND_FIELD);
        match parts.clone().find_map(|part| part.value.get(COMMAND_TAG)) {
            Some(other) if choose(other, "command", commands)? != name => {
                Err(Fault::new(other.span, format_args!("`cmd` says that the command is `{name}`")))
            }
            Some(_) => Ok(None),
            None => Ok(parts.any(|part| part.dotted).then_some(implied)),
        }
    }
}

/// `field` under the event's own key. JSON writes `command.player=1` with the dot in the key.
fn fit_key(field: &Entry, known: Names) -> Result<Entry, Fault> {
    let mut keys = Vec::from_iter(field.key.splitn(MAX_DEPTH, '.'));
    if find(&field.key, known).is_some() {
        keys = vec![&field.key];
    }
    let unknown = || Fault::unknown(field.key_span, "field", keys[0], known);
    keys[0] = find(keys[0], known).ok_or_else(unknown)?;
    if let [key] = keys[..] {
        return Ok(Entry { key: key.into(), ..field.clone() });
    }
    let mut value = field.value.clone();
    let parts = field.parts().map(tree::leaves).unwrap_or_default();
    if let Some((more, leaf)) = parts.first() {
        keys.extend(more);
        value = (*leaf).clone();
    }
    // Each object needs a span of its own, by which a fault can name it.
    let mut entry = Entry::dotted(&keys, value);
    let (mut inner, mut span) = (&mut entry, field.key_span);
    while let (true, Kind::Map(parts)) = (inner.dotted, &mut inner.value.kind) {
        (inner.key_span, inner.value.span) = (span, span);
        span.end = span.end.saturating_sub(1);
        inner = &mut parts[0];
    }
    Ok(entry)
}

/// Takes the sample's form of a value that would not match as it was typed: a list in another
/// order, a lone item for a list, or quoted text for a keyword or a number.
fn fit_value(field: &mut Entry, sample: &Value, path: &str, matcher: Matcher) {
    let path = matcher::join(path, &field.key);
    let Some(own) = matcher::part(sample, field.key.trim()).or(field.value.text().map(|_| &Value::Null))
    else {
        return;
    };
    let mut has_name = false;
    match &mut field.value.kind {
        Kind::Map(parts) if field.dotted => {
            return parts.iter_mut().for_each(|part| fit_value(part, own, &path, matcher));
        }
        Kind::List(items) => has_name = items.iter().any(|it| matches!(it.kind, Kind::Named { .. })),
        kind => has_name |= matches!(kind, Kind::Named { .. }),
    }
    // A `let` name could be text or a number, and the sample says which.
    if has_name || !matcher.is(&field.value, own, &path) {
        field.value = Node::from_json(own, field.value.span);
    }
}

/// What decides which other fields an event needs.
fn shape(given: &[Entry]) -> String {
    let mut shape = String::new();
    for (keys, value) in tree::leaves(given) {
        let is_tag = matches!(keys.last(), Some(&(COMMAND_TAG | EVENT_TAG)));
        let text = value.text().filter(|_| is_tag || value.is_null());
        shape.extend([&keys.join("."), "=", text.unwrap_or_default(), " "]);
    }
    shape
}
