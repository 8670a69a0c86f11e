//! What a script's lines ask to have checked, and when.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::condition::Condition;
use super::de;
use super::matcher::Matcher;
use super::pattern::Patterns;
use super::report::Warning;
use super::source::{Fault, Site, Source, Sources, Span};
use super::tree::{Entry, Kind, Node};
use crate::{Tick, flat};

/// A script's expectations at their ticks, for a [`Runner`](super::Runner) or a
/// [`Checker`](super::Checker).
#[derive(Clone, Debug, Default)]
pub struct Checks {
    /// The tick that the world is at.
    pub(super) now: Tick,
    pub(super) timed: Vec<Timed>,
    pub(super) snapshot: Option<Subjects>,
    /// How many expectations lie before `now`.
    pub(super) skipped: usize,
    pub(super) warnings: Vec<Warning>,
    /// Each command's tick, [`fingerprint`] and place, to find the line of one that is rejected.
    pub(super) commands: Vec<(Tick, u64, Span)>,
    pub(super) sources: Sources,
}

impl Checks {
    /// Only the `always` lines, which should hold under any commands.
    pub fn only_always(&self) -> Self {
        let always = self.timed.iter().filter(|timed| matches!(timed.check, Check::Always { .. }));
        Self { now: self.now, timed: always.cloned().collect(), ..Self::default() }
    }

    /// Whether there is no expectation and no snapshot.
    pub fn is_empty(&self) -> bool {
        self.snapshot.is_none() && !self.timed.iter().any(|timed| timed.check.is_expectation())
    }
}

#[derive(Clone, Debug)]
pub struct Timed {
    pub tick: Tick,
    /// The last tick, or `None` for the run's end.
    pub until: Option<Tick>,
    pub site: Site,
    pub check: Check,
}

#[derive(Clone, Debug)]
pub enum Check {
    Expect(Condition),
    Always { condition: Condition, when: Option<Box<Condition>> },
    Eventually(Condition),
    Events { name: &'static str, fields: Vec<Entry>, count: u64, matcher: Matcher },
    Show { path: String },
}

impl Check {
    pub fn is_expectation(&self) -> bool {
        !matches!(self, Self::Show { .. })
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let (own, when) = match self {
            Self::Expect(condition) | Self::Eventually(condition) => (Some(condition), None),
            Self::Always { condition, when } => (Some(condition), when.as_deref()),
            Self::Events { .. } | Self::Show { .. } => (None, None),
        };
        own.into_iter().chain(when)
    }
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
    pub fn add(
        &mut self,
        [events, paths]: [Option<Node>; 2],
        patterns: &mut Patterns,
        source: &Arc<Source>,
    ) -> Result<(), Fault> {
        fn items(list: &Node) -> &[Node] {
            if let Kind::List(items) = &list.kind { items } else { std::slice::from_ref(list) }
        }
        self.all_events |= events.is_none();
        for name in events.iter().flat_map(items) {
            self.events.insert(patterns.fit(name, &[])?.0);
        }
        for path in paths.iter().flat_map(items) {
            self.paths.push((de::value(path)?, Site(source.clone(), path.span)));
        }
        Ok(())
    }

    pub fn holds(&self, event: &str) -> bool {
        self.all_events || self.events.contains(event)
    }
}

/// Tells a command from the others of its tick. It is the same for the command and for its JSON.
pub fn fingerprint(command: &impl serde::Serialize, buffer: &mut Vec<u8>) -> u64 {
    buffer.clear();
    flat::write_line(buffer, command);
    // The key of its name is left out, since a wrapped game's rejection has that game's key.
    let start = buffer.iter().position(|&byte| byte == b':').unwrap_or(0);
    let mut hasher = DefaultHasher::new();
    buffer[start..].hash(&mut hasher);
    hasher.finish()
}
