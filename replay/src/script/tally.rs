//! Counts events for the `expect_event` lines whose ticks have begun. An event is compared only
//! with the lines whose values hash like its own, so many lines and many events are not quadratic.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::matcher::{self, Matcher};
use super::pattern::EventPattern;
use super::report::{Failure, Mismatch};
use super::source::Site;
use super::tree::{self, Kind, Node};
use super::word::{self, Number};
use crate::text::dotted;
use crate::{Tick, flat, view};

/// How many events of a name are kept, to show beside a failure.
const NEAR_MISSES: usize = 3;

/// One `expect_event` line.
#[derive(Debug)]
pub struct Tally {
    pub pattern: EventPattern,
    pub site: Site,
    pub from: Tick,
    pub expected: u64,
    pub actual: u64,
}

/// A tally's last tick, and its place in the order of opening.
type Id = (Tick, usize);

#[derive(Debug, Default)]
pub struct Tallies {
    open: BTreeMap<Id, Tally>,
    opened: usize,
    by_name: BTreeMap<&'static str, Index>,
}

#[derive(Debug)]
struct Index {
    matcher: Matcher,
    /// By the fields that are hashed, then by their hash.
    ids: BTreeMap<Vec<String>, BTreeSet<(u64, Id)>>,
    latest: VecDeque<(Tick, Value)>,
}

impl Tallies {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn wants(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn open(&mut self, tally: Tally, until: Tick) {
        let (id, (keys, hash)) = ((until, self.opened), tally.hashed_fields());
        let index =
            Index { matcher: tally.pattern.matcher, ids: BTreeMap::new(), latest: VecDeque::new() };
        let index = self.by_name.entry(tally.pattern.name).or_insert(index);
        index.ids.entry(keys).or_default().insert((hash, id));
        self.open.insert(id, tally);
        self.opened += 1;
    }

    /// Counts a flat event, and says whether any line matched it.
    pub fn count(&mut self, tick: Tick, name: &str, event: &Value) -> bool {
        let Some(index) = self.by_name.get_mut(name) else { return false };
        let mut matched = false;
        for (keys, ids) in &index.ids {
            let part = |key| view::part(event, key).unwrap_or(&Value::Null);
            let hash = hash_all(keys.iter().map(|key| hash_actual(part(key), key, index.matcher)));
            for (_, id) in ids.range((hash, (0, 0))..=(hash, (Tick::MAX, usize::MAX))) {
                let tally = self.open.get_mut(id).filter(|tally| tally.pattern.has_fields(event));
                matched |= tally.map(|tally| tally.actual += 1).is_some();
            }
        }
        if index.latest.len() == NEAR_MISSES {
            index.latest.pop_front();
        }
        index.latest.push_back((tick, event.clone()));
        matched
    }

    /// Takes out a tally whose last tick is at most `until`, with its failure if it fails at `now`.
    pub fn close(&mut self, until: Tick, now: Tick) -> Option<(Tally, Option<Failure>)> {
        let id = *self.open.keys().next().filter(|first| first.0 <= until)?;
        self.take_out(id, now)
    }

    /// Takes out the tallies of which `doubt` has something to say, each with that and its last tick.
    pub fn take_doubted(
        &mut self,
        doubt: impl Fn(&EventPattern) -> Option<Mismatch>,
    ) -> Vec<(Tally, Tick, Mismatch)> {
        let doubted = self.open.iter().filter_map(|(&id, it)| Some((id, doubt(&it.pattern)?)));
        let doubted = Vec::from_iter(doubted).into_iter();
        doubted.filter_map(|(id, why)| Some((self.take_out(id, id.0)?.0, id.0, why))).collect()
    }

    fn take_out(&mut self, id: Id, now: Tick) -> Option<(Tally, Option<Failure>)> {
        let tally = self.open.remove(&id)?;
        let (index, (keys, hash)) =
            (self.by_name.get_mut(tally.pattern.name)?, tally.hashed_fields());
        let failure = (tally.actual != tally.expected).then(|| tally.failure(now, &index.latest));
        index.ids.get_mut(&keys)?.remove(&(hash, id));
        index.ids.retain(|_, ids| !ids.is_empty());
        self.by_name.retain(|_, index| !index.ids.is_empty());
        Some((tally, failure))
    }
}

impl Tally {
    fn hashed_fields(&self) -> (Vec<String>, u64) {
        let hashed = tree::leaves(&self.pattern.fields).into_iter().filter_map(|(keys, value)| {
            let path = keys.join(".");
            let hash = hash_expected(value, &path, self.pattern.matcher)?;
            Some((path, hash))
        });
        let (paths, hashes): (_, Vec<_>) = hashed.unzip();
        (paths, hash_all(hashes))
    }

    fn failure(&self, tick: Tick, latest: &VecDeque<(Tick, Value)>) -> Failure {
        let Self { from, expected, actual, .. } = *self;
        let event = self.pattern.to_json();
        let is_miss =
            |(tick, event): &&(Tick, Value)| *tick >= from && !self.pattern.has_fields(event);
        let near_misses = latest.iter().filter(is_miss).cloned().collect();
        let mismatch = Mismatch::Count { event, from, expected, actual, near_misses };
        let line = self.pattern.restate(from, tick, expected);
        Failure::new(tick, Some(self.site.place()), mismatch, line)
    }
}

/// What [`hash_actual`] gives for all that matches `expected`, if that is one number.
fn hash_expected(expected: &Node, path: &str, matcher: Matcher) -> Option<u64> {
    match &expected.kind {
        // Numbers that are only near each other hash apart.
        Kind::Word(text)
            if matcher.tolerance.is_some() && matcher::number_in(text, path).is_some() =>
        {
            None
        }
        Kind::List(items) => {
            let hashes = items.iter().map(|item| hash_expected(item, path, matcher));
            hashes.collect::<Option<Vec<_>>>().map(hash_all)
        }
        Kind::Map(entries) => {
            let mut present = entries.iter().filter(|entry| !entry.value.is_null());
            present.try_fold(0_u64, |sum, entry| {
                let hash = hash_expected(&entry.value, &dotted(path, &entry.key), matcher)?;
                (!entry.dotted && !entry.key.contains('.')).then_some(sum.wrapping_add(hash))
            })
        }
        Kind::Word(text) | Kind::Quoted(text) => Some(hash_text(text, path, matcher)),
        Kind::Named { .. } => None,
    }
}

fn hash_actual(actual: &Value, path: &str, matcher: Matcher) -> u64 {
    match actual {
        Value::Array(items) => hash_all(items.iter().map(|item| hash_actual(item, path, matcher))),
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, field)| !field.is_null());
            let hashes = present.map(|(key, it)| hash_actual(it, &dotted(path, key), matcher));
            hashes.fold(0, u64::wrapping_add)
        }
        Value::String(text) => hash_text(text, path, matcher),
        _ => hash_text(&actual.to_string(), path, matcher),
    }
}

/// The same for all the ways to write one value: `1`, `1.0` and `ON`, `0:01` and `60000`, or a
/// number before and after the game has rounded it.
fn hash_text(text: &str, path: &str, matcher: Matcher) -> u64 {
    let number = matcher::number_in(text, path).map(Number::decimal);
    match number.or_else(|| word::switch(text).map(f64::from)) {
        Some(number) => ((matcher.as_stored)(path, number) as f32).abs().to_bits().into(),
        None => {
            let text = word::not_finite(text).and_then(flat::float_word).unwrap_or(text);
            hash_all(text.bytes().map(|byte| byte.to_ascii_lowercase()))
        }
    }
}

fn hash_all(parts: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.into_iter().for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}
