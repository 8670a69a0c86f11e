//! Holds the fields of an expected event against the game's types. A field that passes can match
//! some event, so `count=0` can always fail.

use super::expectation::REJECTED;
use super::source::Fault;
use super::statement::twice;
use super::tree::{Entry, Kind, Node};
use super::{de, vocabulary, word};
use crate::Simulation;
use crate::flat::{COMMAND_TAG, EVENT_TAG};

/// The field of a rejection that holds the whole command.
const COMMAND_FIELD: &str = "command";

/// Checks `fields`, and respells them as an `event` would have them.
pub fn fit_event<S: Simulation>(event: &'static str, fields: &mut [Entry]) -> Result<(), Fault> {
    let (known, mut whole_fields) = (vocabulary::fields::<S::Event>(event), Vec::new());
    for field in fields {
        let key = fit_key(field, known)?;
        if whole_fields.contains(&key) {
            return Err(twice(field));
        }
        whole_fields.extend((!field.dotted).then_some(key));
        if (event, key) == (REJECTED, COMMAND_TAG) {
            fit_command_name::<S>(&mut field.value)?;
            continue;
        }
        fit_value(field, |field| may_be(de::event::<S::Event>(&lone(EVENT_TAG, event, field))))?;
        if let (REJECTED, COMMAND_FIELD, Kind::Map(inner)) = (event, key, &mut field.value.kind) {
            inner.iter_mut().try_for_each(fit_command_field::<S>)?;
        }
    }
    Ok(())
}

fn fit_command_name<S: Simulation>(name: &mut Node) -> Result<(), Fault> {
    let known = de::choose(name, "command", vocabulary::variants::<S::Command>())?;
    name.kind = Kind::Word(known.into());
    Ok(())
}

/// The command need not be named, so it is enough that one of them takes the field.
fn fit_command_field<S: Simulation>(field: &mut Entry) -> Result<(), Fault> {
    if field.is(COMMAND_TAG) {
        return fit_command_name::<S>(&mut field.value);
    }
    let commands = vocabulary::vocabulary::<S::Command>();
    let known = Vec::from_iter(commands.iter().flat_map(|&(_, fields)| fields).copied());
    let key = fit_key(field, &known)?;
    fit_value(field, |field| {
        let read = |name| de::command::<S::Command>(&lone(COMMAND_TAG, name, field.clone()), &[]);
        let owners = commands.iter().filter(|(_, fields)| fields.contains(&key));
        owners.map(|&(name, _)| may_be(read(name))).reduce(Result::or).unwrap_or(Ok(()))
    })
}

fn fit_key(field: &mut Entry, known: &[&'static str]) -> Result<&'static str, Fault> {
    let unknown = || Fault::unknown(field.key_span, "field", &field.key, known);
    let key = de::find(&field.key, known).ok_or_else(unknown)?;
    field.key = key.into();
    Ok(key)
}

fn fit_value(field: &mut Entry, takes: impl Fn(Entry) -> Result<(), Fault>) -> Result<(), Fault> {
    let span = field.value.span;
    let takes_instead = |kind| takes(Entry::new(&field.key, Node { span, kind }));
    takes(field.clone()).or_else(|fault| {
        // The other ways in which a word may match.
        let Kind::Word(word) = &field.value.kind else { return Err(fault) };
        let word = word::clock_ms(word).map_or_else(|| word.to_lowercase(), |ms| ms.to_string());
        takes_instead(Kind::Word(word)).map_err(|_| fault)
    })?;

    // Quoted text matches exactly, so `"CLOCK"` or `"1"` would match nothing. Where the field takes
    // no free text, it is the keyword or the number that it was read as.
    let any_text = || Kind::Quoted("anytext".into());
    let (values, is_list) = match &mut field.value {
        Node { kind: Kind::List(items), .. } => (items.as_mut_slice(), true),
        value => (std::slice::from_mut(value), false),
    };
    let probe =
        || if is_list { Kind::List(vec![Node { span, kind: any_text() }]) } else { any_text() };
    let has_quotes = values.iter().any(|value| matches!(value.kind, Kind::Quoted(_)));
    if !has_quotes || takes_instead(probe()).is_ok() {
        return Ok(());
    }
    for value in values {
        if let Kind::Quoted(text) = &value.kind {
            value.kind = Kind::Word(text.trim().into());
        }
    }
    Ok(())
}

/// A command or an event with only this field.
fn lone(tag: &str, name: &str, field: Entry) -> Node {
    let span = field.value.span;
    let name = Entry::new(tag, Node { span, kind: Kind::Word(name.into()) });
    Node { span, kind: Kind::Map(vec![name, field]) }
}

/// Passes what lacks only its other fields.
fn may_be<T>(read: Result<T, Fault>) -> Result<(), Fault> {
    read.map(drop).or_else(|fault| if fault.incomplete { Ok(()) } else { Err(fault) })
}
