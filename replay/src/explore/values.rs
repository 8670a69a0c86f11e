//! Makes new commands, and changes the values in others. Values come mostly from the script itself,
//! field by field, so that a new command names things that exist.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::random::Random;
use super::template::Templates;
use crate::flat::COMMAND_TAG;

/// How many different values are remembered for one field.
const MAX_KNOWN: usize = 512;
/// A field's type may refuse a value, so a command gets this many attempts.
const ATTEMPTS: usize = 8;

/// For a field of which the script says nothing: amounts, hours, distances and percentages.
const ROUND: [i64; 16] = [0, 1, 2, 3, 4, 5, 6, 10, 12, 18, 20, 24, 50, 100, 250, 1000];
/// Where integer types end. One less and one more are tried too.
const LIMITS: [i64; 10] =
    [0, 127, 255, 1 << 15, 1 << 16, 1 << 31, 1 << 32, -(1 << 31), i64::MAX, i64::MIN];

pub struct Values<'a> {
    templates: Templates,
    /// The commands that may be made.
    names: Vec<&'static str>,
    /// Those of them that the script has.
    used: Vec<&'static str>,
    by_field: BTreeMap<String, Vec<Value>>,
    /// The config's numbers, among which are the thresholds of the rules.
    settings: Vec<Value>,
    is_valid: &'a (dyn Fn(&Value) -> bool + Sync),
}

impl<'a> Values<'a> {
    /// Knows only the types. It never makes the commands named in `without`.
    pub fn new(
        mut templates: Templates,
        without: &[&str],
        is_valid: &'a (dyn Fn(&Value) -> bool + Sync),
    ) -> Self {
        templates.commands.retain(|name, _| !without.contains(name));
        for examples in templates.commands.values_mut() {
            examples.retain(|example| !names_any(example, without));
        }
        let names = templates.commands.keys().copied().collect();
        let (used, by_field, settings) = Default::default();
        Self { templates, names, used, by_field, settings, is_valid }
    }

    /// Takes in the fields of a flat command or event.
    pub fn learn(&mut self, mut flat: Value) {
        let name = self.names.iter().find(|&&name| flat[COMMAND_TAG] == name);
        self.used.extend(name.filter(|name| !self.used.contains(name)));
        for (field, value) in leaves(&mut flat) {
            remember(self.by_field.entry(field.into()).or_default(), value);
        }
    }

    /// Takes in a config's numbers, and the names in its tables: those in `kinds` go to `kind`.
    pub fn learn_config(&mut self, config: &Value) {
        for (key, inner) in config.as_object().into_iter().flatten() {
            if inner.is_number() {
                remember(&mut self.settings, inner);
            }
            let singular = key.strip_suffix("ies").map(|stem| format!("{stem}y"));
            if let Some(field) = singular.or_else(|| key.strip_suffix('s').map(String::from)) {
                for name in inner.as_object().into_iter().flat_map(|table| table.keys()) {
                    let name = name.parse::<u64>().map_or(json!(name), Value::from);
                    remember(self.by_field.entry(field.clone()).or_default(), &name);
                }
            }
            self.learn_config(inner);
        }
    }

    /// A new flat command. It tends to be about the same things as the commands in `context`, and
    /// often follows up the last of them: it has a field of that one, with the same value.
    pub fn invent(&self, context: &[Value], random: &mut Random) -> Option<Value> {
        let last = context.last().and_then(Value::as_object).filter(|_| random.percent(40));
        let shared = last.and_then(|last| last.iter().nth(1 + random.index(last.len() - 1)));
        let has_shared =
            |example: &&Value| shared.is_none_or(|(field, _)| !example[field].is_null());
        let is_usual = shared.is_none() && !self.used.is_empty() && random.percent(25);
        let examples =
            |name: &&'static str| self.templates.commands[*name].iter().filter(has_shared);
        let names = if is_usual { &self.used } else { &self.names };
        let names = Vec::from_iter(names.iter().filter(|name| examples(name).next().is_some()));
        let examples = Vec::from_iter(examples(random.pick(&names)?));
        self.first_valid(|| {
            let mut command = Value::clone(random.pick(&examples)?);
            for (place, (field, value)) in leaves(&mut command).into_iter().enumerate() {
                *value = self.draw(field, place == 0, value, context, random);
            }
            if let Some((field, value)) = shared {
                command[field] = value.clone();
            }
            Some(command)
        })
    }

    /// `command` with one value changed, often to an edge.
    pub fn change(&self, command: &Value, context: &[Value], random: &mut Random) -> Option<Value> {
        self.first_valid(|| {
            let mut changed = command.clone();
            let mut leaves = leaves(&mut changed);
            let place = random.index(leaves.len());
            let (field, value) = leaves.get_mut(place)?;
            **value = match random.below(4) {
                0 => self.edge(value, random),
                1 if value.is_number() => nudge(value, random),
                _ => self.draw(field, place == 0, value, context, random),
            };
            Some(changed).filter(|changed| changed != command)
        })
    }

    fn first_valid(&self, mut attempt: impl FnMut() -> Option<Value>) -> Option<Value> {
        (0..ATTEMPTS).find_map(|_| attempt().filter(self.is_valid))
    }

    /// A value of the same type as `old`. A command's first field is usually the id of its subject.
    fn draw(
        &self,
        field: &str,
        is_first: bool,
        old: &Value,
        context: &[Value],
        random: &mut Random,
    ) -> Value {
        let fits = |value: &&Value| std::mem::discriminant(*value) == std::mem::discriminant(old);
        let keywords = self.templates.keywords.get(field);
        if let Some(words) = keywords.filter(|words| words.iter().any(|&word| old == word)) {
            return json!(random.pick(words));
        }
        if old.is_boolean() {
            return random.percent(50).into();
        }
        if random.percent(4) {
            return self.edge(old, random);
        }
        let nearby = Vec::from_iter(context.iter().map(|command| &command[field]).filter(fits));
        let nearby = random.pick(&nearby).copied().filter(|_| random.percent(60));
        let known = self.by_field.get(field).and_then(|known| random.pick(known)).filter(fits);
        match nearby.or(known.filter(|_| random.percent(80))) {
            Some(value) if value.is_number() && random.percent(8) => nudge(value, random),
            Some(value) => value.clone(),
            None if old.is_string() => json!(random.pick(&["a", "b"])),
            None if is_first && random.percent(60) => (1 + random.below(3)).into(),
            None => {
                let subject = random.pick(context).and_then(|it| it.as_object()?.values().nth(1));
                let borrowed = match random.below(10) {
                    0..4 => subject,
                    4 => random.pick(&self.settings),
                    _ => None,
                };
                borrowed.filter(fits).cloned().unwrap_or_else(|| json!(random.pick(&ROUND)))
            }
        }
    }

    fn edge(&self, old: &Value, random: &mut Random) -> Value {
        match old {
            Value::Bool(old) => (!old).into(),
            Value::String(_) => json!(random.pick(&["", " ", "é\"\n", "*", &"x".repeat(64)])),
            _ => {
                let setting = random.pick(&self.settings).filter(|_| random.percent(50)).cloned();
                let edge = setting.unwrap_or_else(|| json!(random.pick(&LIMITS)));
                if random.percent(50) { nudge(&edge, random) } else { edge }
            }
        }
    }
}

/// A number just beside `number`, or its negative.
fn nudge(number: &Value, random: &mut Random) -> Value {
    let sign: i64 = if random.percent(50) { 1 } else { -1 };
    match (number.as_i64(), random.below(6)) {
        (Some(whole), 0..4) => whole.saturating_add(sign).into(),
        (Some(whole), 4) => whole.saturating_neg().into(),
        _ => json!(number.as_f64().unwrap_or_default() + sign as f64 / 1000.0),
    }
}

fn remember(known: &mut Vec<Value>, value: &Value) {
    if known.len() < MAX_KNOWN && !known.contains(value) {
        known.push(value.clone());
    }
}

/// Whether a flat command holds another with one of these names.
fn names_any(flat: &Value, names: &[&str]) -> bool {
    match flat {
        Value::Array(items) => items.iter().any(|item| names_any(item, names)),
        Value::Object(fields) => {
            names.iter().any(|&name| flat[COMMAND_TAG] == name)
                || fields.values().any(|field| names_any(field, names))
        }
        _ => false,
    }
}

/// The plain values in a flat command, each with the name of its field.
fn leaves(flat: &mut Value) -> Vec<(&str, &mut Value)> {
    fn walk<'a>(field: &'a str, value: &'a mut Value, found: &mut Vec<(&'a str, &'a mut Value)>) {
        match value {
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(field, value)| walk(field, value, found));
            }
            Value::Array(items) => items.iter_mut().for_each(|item| walk(field, item, found)),
            _ if field == COMMAND_TAG || value.is_null() => {}
            _ => found.push((field, value)),
        }
    }
    let mut found = Vec::new();
    walk("", flat, &mut found);
    found
}
