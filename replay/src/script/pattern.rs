//! Holds the fields of an expected event against the game's description, and rewrites them as such an
//! event would have them. Fields that pass can match some event, so `count=0` can always fail.

use serde::Serialize;
use serde_json::Value;

use super::matcher::{self, Matcher};
use super::names::{choose, find};
use super::restate::{self, Restated};
use super::source::{Fault, ScriptError};
use super::tree::{self, Entry, Fields, Kind, Node};
use super::{cursor, fit};
use crate::codec::MAX_DEPTH;
use crate::description::{Description, Variant};
use crate::flat::{self, COMMAND_TAG, EVENT_TAG, Misfit, REJECTED};
use crate::text::dotted;
use crate::{Simulation, Tick};

/// The field of a rejection that holds the whole command.
pub const COMMAND_FIELD: &str = "command";

/// The field that gives the others a tolerance, unless the event has one of this name.
const WITHIN: &str = "within";

/// An event's name and some of its fields, as `expect_event` takes them: `dusk cause=clock`.
#[derive(Clone, Debug)]
pub struct EventPattern {
    pub(super) name: &'static str,
    pub(super) fields: Vec<Entry>,
    pub(super) matcher: Matcher,
}

impl EventPattern {
    /// Reads a pattern, and refuses one that no event of the game `S` could match.
    pub fn parse<S: Simulation>(text: &str) -> Result<Self, ScriptError> {
        Self::parse_with::<S>(text, &cursor::LetNames::default())
    }

    /// As [`parse`](Self::parse), with a script's `let` names.
    pub fn parse_with<S: Simulation>(
        text: &str,
        names: &cursor::LetNames,
    ) -> Result<Self, ScriptError> {
        cursor::read_alone("event", text, names, |cursor| {
            let (name, mut fields) = (cursor.name("the name of an event")?, Vec::new());
            cursor.fields(0, &mut fields)?;
            Patterns::of::<S>().fit(&name, &fields)
        })
    }

    /// The name of the events that it can match.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether `event` has the name and all the fields.
    pub fn matches(&self, event: &impl Serialize) -> bool {
        flat::name(event) == self.name
            && (self.fields.is_empty() || self.has_fields(&flat::event(event)))
    }

    pub(super) fn has_fields(&self, flat_event: &Value) -> bool {
        self.matcher.has_all(&self.fields, flat_event, "")
    }

    /// As a flat event, with the dots of a dotted field in its key.
    pub(super) fn to_json(&self) -> Value {
        let name = (EVENT_TAG.into(), self.name.into());
        let within = self.matcher.tolerance.map(|it| (WITHIN.into(), it.into()));
        [name].into_iter().chain(restate::json_fields(&self.fields)).chain(within).collect()
    }

    /// The `expect_event` line that asks for `count` of them.
    pub(super) fn restate(&self, tick: Tick, until: Tick, count: u64) -> Restated {
        let mut names = restate::Names::default();
        let mut words = vec![format!("expect_event {}", self.name)];
        words.extend(names.pairs(&self.fields));
        words.extend(self.matcher.tolerance.map(|it| format!("{WITHIN}={it}")));
        let json = serde_json::json!({"expect_event": self.to_json()});
        let fields = [("count", count, count != 1), ("until", until, until != tick)].into_iter();
        let line = Restated::new(tick, names, &words.join(" "), json);
        fields.filter(|field| field.2).fold(line, |line, (key, number, _)| line.with(key, number))
    }
}

/// Checks the events that one game's scripts expect.
pub struct Patterns {
    pub commands: Vec<&'static str>,
    description: &'static Description,
    matcher: Matcher,
    /// A flat event as the game would write it.
    rewrite: fn(&Value) -> Result<Value, Misfit>,
    check: fn(&Value) -> Result<(), String>,
}

impl Patterns {
    pub fn of<S: Simulation>() -> Self {
        Self {
            commands: S::description().command_names(),
            description: S::description(),
            matcher: Matcher::of::<S>(),
            rewrite: |flat| Ok(flat::event(&S::event_from_flat(flat)?)),
            check: S::check_event,
        }
    }

    /// Checks an event's name and fields, and gives them as the event would have them.
    pub fn fit(&self, name: &Node, fields: &[Entry]) -> Result<EventPattern, Fault> {
        let event = choose(name, EVENT_TAG, &self.description.event_names())?;
        // A game and the one that it contains may each have an event of this name.
        let forms = self.description.events.iter().filter(|form| form.name == event);
        let mut fields = Fields(fields.to_vec());
        let is_own = forms.clone().any(|form| form.field_names().contains(&WITHIN));
        let within = if is_own { None } else { fields.take(WITHIN)? };
        let tolerance = within.as_ref().map(matcher::tolerance).transpose()?;
        let fields = &fields.0[..];
        let has_all = |form: &&Variant| {
            fields.iter().all(|field| fit_key(field, &form.field_names()).is_ok())
        };
        let mut fitting = forms.clone().filter(has_all).map(|it| self.fit_to(name, fields, it));
        let fitted = match fitting.next() {
            Some(first) => first.or_else(|fault| fitting.find(Result::is_ok).unwrap_or(Err(fault))),
            None => {
                self.fit_to(name, fields, forms.clone().next_back().expect("the name was found"))
            }
        };
        Ok(EventPattern {
            name: event,
            fields: fitted?,
            matcher: Matcher { tolerance, ..self.matcher },
        })
    }

    fn fit_to(&self, name: &Node, fields: &[Entry], form: &Variant) -> Result<Vec<Entry>, Fault> {
        let known = form.field_names();
        let fields = fields.iter().map(|field| fit_key(field, &known));
        let mut fields = fields.collect::<Result<Vec<_>, _>>()?;
        let implied = if form.name == REJECTED { self.fit_command(&mut fields)? } else { None };
        let part =
            Node { span: name.span, kind: Kind::Map([&fields, implied.as_slice()].concat()) };
        let sample = fit::event(self.description, &part, EVENT_TAG, form)?;
        let sample = match (self.rewrite)(&sample) {
            Ok(rewritten) => rewritten,
            Err(misfit) => match fit::locate(&misfit, &[&part]) {
                (fault, true) if misfit.detail.is_none() && !misfit.path.is_empty() => {
                    return Err(fault);
                }
                // The game's type has refused a made-up value.
                _ => sample,
            },
        };
        fields.iter_mut().try_for_each(|field| fit_value(field, &sample, "", self.matcher))?;
        let mut pattern = serde_json::json!({EVENT_TAG: form.name});
        for field in fields.iter().filter(|field| !field.dotted) {
            pattern[&field.key] = sample[&field.key].clone();
        }
        (self.check)(&pattern).map_err(|problem| Fault::new(name.span, problem))?;
        Ok(fields)
    }

    /// Checks a rejection's `cmd`. It also names the `command`, so gives that field if the line has
    /// other parts of the command.
    fn fit_command(&self, fields: &mut [Entry]) -> Result<Option<Entry>, Fault> {
        let commands = &self.commands;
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
fn fit_key(field: &Entry, known: &[&'static str]) -> Result<Entry, Fault> {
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
    Ok(Entry::dotted(&keys, value))
}

/// Takes the sample's form of a value that would not match as it was typed: a list in another
/// order, a lone item for a list, or quoted text for a keyword or a number.
fn fit_value(field: &mut Entry, sample: &Value, path: &str, matcher: Matcher) -> Result<(), Fault> {
    let path = dotted(path, &field.key);
    let Some(own) = crate::view::part(sample, &field.key) else {
        let problem = "an event never shows this; a field that it leaves out is null";
        return if field.value.is_null() {
            Ok(())
        } else {
            Err(Fault::new(field.key_span, problem))
        };
    };
    if let (true, Kind::Map(parts)) = (field.dotted, &mut field.value.kind) {
        return parts.iter_mut().try_for_each(|part| fit_value(part, own, &path, matcher));
    }
    // A `let` name could be text or a number, and the sample says which.
    if has_name(&field.value) || !matcher.is(&field.value, own, &path) {
        field.value = Node::from_json(own, field.value.span);
    }
    Ok(())
}

fn has_name(node: &Node) -> bool {
    match &node.kind {
        Kind::List(items) => items.iter().any(has_name),
        Kind::Map(entries) => entries.iter().any(|entry| has_name(&entry.value)),
        kind => matches!(kind, Kind::Named { .. }),
    }
}
