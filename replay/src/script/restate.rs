//! Writes an expectation as `.day` text that needs nothing else from its script. Words stay as they
//! were typed, so it matches just what the first did.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::spell;
use super::tree::{Entry, Kind, Node};
use crate::{Tick, flat};

pub fn value(tick: Tick, path: &str, expected: &Node) -> String {
    let mut names = Names::default();
    let (path, expected) = (spell::value(&path.into()), names.node(expected));
    names.before(format!("@{tick} expect {path} is {expected}"))
}

pub fn count(ticks: RangeInclusive<Tick>, name: &str, fields: &[Entry], count: u64) -> String {
    let ((from, until), mut names) = (ticks.into_inner(), Names::default());
    let mut words = vec![format!("@{from} expect_event {name}")];
    words.extend(names.pairs("", fields));
    words.extend((count != 1).then(|| format!("count={count}")));
    words.extend((until != from).then(|| format!("until={until}")));
    names.before(words.join(" "))
}

/// The `let` names that have been written, with their numbers.
#[derive(Default)]
struct Names<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Names<'a> {
    fn node(&mut self, node: &'a Node) -> String {
        match &node.kind {
            Kind::Word(word) => word.clone(),
            Kind::Quoted(text) => flat::quoted(text),
            Kind::Named { name, number } => {
                self.0.insert(name, number);
                name.clone()
            }
            Kind::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|item| self.node(item))).join(","))
            }
            Kind::Map(entries) => format!("{{{}}}", self.pairs("", entries).join(" ")),
        }
    }

    fn pairs(&mut self, prefix: &str, entries: &'a [Entry]) -> Vec<String> {
        let pairs = entries.iter().flat_map(|Entry { key, value, dotted, .. }| {
            let key = format!("{prefix}{}", spell::key(key));
            match value.entries().filter(|_| *dotted) {
                Some(inner) => self.pairs(&(key + "."), inner),
                None => vec![format!("{key}={}", self.node(value))],
            }
        });
        pairs.collect()
    }

    fn before(self, line: String) -> String {
        let lets = self.0.iter().map(|(name, number)| format!("let {name}={number}\n"));
        lets.chain([line]).collect()
    }
}
