//! Makes a whole event out of the few fields that a line gives, by trying values for the rest until
//! the game's type takes them. The sample shows how such an event is written, if it can exist.

use serde_json::Value;

use super::source::{Fault, Missing, Span};
use super::tree::{self, Entry, Kind, Node};
use super::word;

/// How often one search may read an event. A type may hold itself, and have no smallest value.
const MAX_READS: usize = 1000;
/// How many values one search may make up.
const MAX_FILLERS: usize = 48;

/// The event's own object, which lies in no line.
const TOP: Span = Span { line: Span::HOST.line, start: 0, end: 1 };

/// Reads an event, and writes it flat.
pub type Read<'a> = &'a dyn Fn(&Node) -> Result<Value, Fault>;

/// A flat event that has the `given` fields, or `None` if no made-up values suit the others.
///
/// `fillers` are tried first for the others, and are left as the ones that worked.
pub fn find(read: Read, given: &[Entry], fillers: &mut Vec<Entry>) -> Result<Option<Value>, Fault> {
    if let Ok(sample) = read_leniently(read, [given, fillers].concat()) {
        return Ok(Some(sample));
    }
    let mut search = Search { read, fields: given.to_vec(), given: given.len(), reads: 0 };
    match search.complete() {
        Ok(sample) => {
            *fillers = search.fields.split_off(given.len());
            Ok(Some(sample))
        }
        Err(fault) if is_made_up(&fault) => Ok(None),
        Err(fault) => Err(fault),
    }
}

fn is_made_up(fault: &Fault) -> bool {
    fault.span.is_none_or(|span| span.line == TOP.line)
}

/// A word that its field refuses may still match as the milliseconds of a time of day, or in lower
/// case.
fn read_leniently(read: Read, fields: Vec<Entry>) -> Result<Value, Fault> {
    fn reword(node: &mut Node, at: Span) -> bool {
        match &mut node.kind {
            Kind::List(items) => items.iter_mut().any(|item| reword(item, at)),
            Kind::Map(entries) => entries.iter_mut().any(|entry| reword(&mut entry.value, at)),
            Kind::Word(text) | Kind::Quoted(text) if node.span == at => {
                let other = word::clock_ms(text).map_or(text.to_lowercase(), |ms| ms.to_string());
                let is_new = other != *text;
                node.kind = Kind::Word(other);
                is_new
            }
            _ => false,
        }
    }
    let (mut event, mut first) = (Node { span: TOP, kind: Kind::Map(fields) }, None::<Fault>);
    loop {
        match read(&event) {
            Err(fault) if first.as_ref().is_some_and(|first| first.span == fault.span) => {
                return Err(first.unwrap_or(fault));
            }
            Err(fault) if fault.span.is_some_and(|at| reword(&mut event, at)) => {
                first = Some(fault)
            }
            other => return other,
        }
    }
}

struct Search<'a> {
    read: Read<'a>,
    /// Those that were given, and then the made-up ones.
    fields: Vec<Entry>,
    given: usize,
    reads: usize,
}

impl Search<'_> {
    fn complete(&mut self) -> Result<Value, Fault> {
        self.reads += 1;
        if self.reads > MAX_READS || self.fields.len() > self.given + MAX_FILLERS {
            return Err(Fault::new(TOP, "no sample was found"));
        }
        let mut fault = match read_leniently(self.read, self.fields.clone()) {
            Ok(sample) => return Ok(sample),
            Err(fault) => fault,
        };
        let (Some(missing), Some(at)) = (fault.missing.take(), fault.span) else {
            return Err(fault);
        };
        let Some(mut keys) = (at == TOP).then(Vec::new).or_else(|| keys_to(&self.fields, at))
        else {
            fault.problem += "; an object must match whole, so name one part with a dot instead";
            return Err(fault);
        };
        keys.push(missing.key.into());
        let keys = Vec::from_iter(keys.iter().map(String::as_str));
        let is_it = |own: &[&str]| own.join(".").eq_ignore_ascii_case(&keys.join("."));
        let mut given = tree::leaves(&self.fields[..self.given]).into_iter();
        if let Some((_, null)) = given.find(|(own, _)| is_it(own)) {
            return Err(Fault::new(null.span, format_args!("`{}` is never null", missing.key)));
        }
        self.fill(&keys, &missing)
    }

    /// Tries values under `keys` until the whole event reads.
    fn fill(&mut self, keys: &[&str], missing: &Missing) -> Result<Value, Fault> {
        let span = Span { start: self.fields.len(), end: 0, ..TOP };
        let mut faults = Vec::new();
        for kind in candidates(missing, span) {
            self.fields.push(filler(keys, Node { span, kind }));
            let fault = match self.complete() {
                Ok(sample) => return Ok(sample),
                Err(fault) => fault,
            };
            self.fields.pop();
            // Only another variant can cure a fault that lies elsewhere.
            if missing.variants.is_empty() && fault.span != Some(span) {
                return Err(fault);
            }
            faults.push(fault);
        }
        // The variant that got furthest has the most to say.
        let rank = |fault: &Fault| {
            let is_of_value = !fault.problem.starts_with("unknown field");
            let advice = fault.problem.contains("did you mean");
            (is_made_up(fault), is_of_value, fault.span.map(|span| span.start), advice)
        };
        Err(faults.into_iter().rev().max_by_key(rank).expect("there is a candidate"))
    }
}

fn candidates(missing: &Missing, span: Span) -> Vec<Kind> {
    let word = |text: &str| Kind::Word(text.into());
    let ones = |count| Kind::List(vec![Node { span, kind: word("1") }; count]);
    match &missing.variants[..] {
        [] => vec![Kind::Map(Vec::new()), word("1"), ones(0), word("0"), ones(2), ones(3), ones(4)],
        variants => variants.iter().copied().map(word).collect(),
    }
}

/// A made-up field. Each object in it has a span of its own, and is open to further fields.
fn filler(keys: &[&str], value: Node) -> Entry {
    let mut entry = Entry::dotted(keys, value);
    let mut inner = &mut entry;
    for above in (0..keys.len()).rev() {
        (inner.value.span.end, inner.dotted) = (above, inner.value.entries().is_some());
        let Kind::Map(entries) = &mut inner.value.kind else { break };
        let Some(next) = entries.first_mut() else { break };
        inner = next;
    }
    entry
}

/// The keys that lead to the object at `span`, if only a part of that object was given.
fn keys_to(fields: &[Entry], span: Span) -> Option<Vec<String>> {
    fields.iter().find_map(|field| {
        let parts = field.parts()?;
        let mut keys = keys_to(parts, span).or((field.value.span == span).then(Vec::new))?;
        keys.insert(0, field.key.clone());
        Some(keys)
    })
}
