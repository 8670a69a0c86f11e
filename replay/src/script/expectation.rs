//! What a line asks to have checked, held against the game's types as it is read: a misspelt name
//! must be an error, or `count=0` could never fail.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::layers::Layers;
use super::matcher::Matcher;
use super::source::{Fault, Site, Source, Sources, Span};

use super::tree::{Entry, Kind, Node};
use super::{de, pattern, vocabulary};
use crate::flat::{self, EVENT_TAG};
use crate::{Simulation, Tick};

/// The event that reports a command that did not apply.
pub const REJECTED: &str = "rejected";

/// A script's expectations at their ticks, for a [`Checker`](super::Checker).
#[derive(Clone, Debug, Default)]
pub struct Checks {
    /// The tick that the world is at.
    pub(super) now: Tick,
    pub(super) timed: Vec<Timed>,
    pub(super) snapshot: Option<Subjects>,
    /// How many expectations lie before `now`.
    pub(super) skipped: usize,
    /// Each command's tick, [`fingerprint`] and place, to find the line of one that is rejected.
    pub(super) commands: Vec<(Tick, u64, Span)>,
    pub(super) sources: Sources,
}

#[derive(Clone, Debug)]
pub struct Timed {
    pub tick: Tick,
    pub until: Tick,
    pub site: Site,
    pub check: Check,
    pub matcher: Matcher,
}

#[derive(Clone, Debug)]
pub enum Check {
    Value { path: String, expected: Node },
    Events { name: &'static str, fields: Vec<Entry>, count: u64 },
    Show { path: String },
}

/// What a snapshot holds.
#[derive(Clone, Debug, Default)]
pub struct Subjects {
    all_events: bool,
    events: BTreeSet<&'static str>,
    pub paths: Vec<(String, Site)>,
}

impl Subjects {
    /// Takes in one `snapshot` line.
    pub fn add<S: Simulation>(
        &mut self,
        events: Option<Node>,
        paths: Option<Node>,
        source: &Arc<Source>,
    ) -> Result<(), Fault> {
        fn items(list: &Node) -> &[Node] {
            if let Kind::List(items) = &list.kind { items } else { std::slice::from_ref(list) }
        }
        self.all_events |= events.is_none();
        for name in events.iter().flat_map(items) {
            self.events.insert(event_name::<S>(name)?);
        }
        for path in paths.iter().flat_map(items) {
            self.paths.push((de::value(Layers::new(path))?, Site(source.clone(), path.span)));
        }
        Ok(())
    }

    pub fn holds(&self, event: &str) -> bool {
        self.all_events || self.events.contains(event)
    }
}

impl Check {
    pub fn value(path: &Node, expected: Node) -> Result<Self, Fault> {
        if expected.text().is_some() {
            expected.literal()?;
        }
        Ok(Self::Value { path: de::value(Layers::new(path))?, expected })
    }

    pub fn events<S: Simulation>(
        name: &Node,
        mut fields: Vec<Entry>,
        count: Option<&Node>,
    ) -> Result<Self, Fault> {
        let event = event_name::<S>(name)?;
        pattern::fit_event::<S>(event, &mut fields)?;
        let count = count.map_or(Ok(1), |count| de::value(Layers::new(count)))?;
        Ok(Self::Events { name: event, fields, count })
    }
}

fn event_name<S: Simulation>(name: &Node) -> Result<&'static str, Fault> {
    de::choose(name, EVENT_TAG, vocabulary::variants::<S::Event>())
}

/// Tells a command from the others of its tick. It is the same for the command and for its JSON.
pub fn fingerprint(command: &impl serde::Serialize, buffer: &mut Vec<u8>) -> u64 {
    buffer.clear();
    flat::write_line(buffer, command);
    let mut hasher = DefaultHasher::new();
    buffer.hash(&mut hasher);
    hasher.finish()
}
