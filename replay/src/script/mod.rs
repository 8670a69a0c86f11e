//! Scripts: config, timed commands and expectations, as `.day` lines or JSON Lines.
//!
//! Both spellings parse into one tree, which one deserializer reads as the game's own types. So
//! nothing here knows a command, and a new one needs no change here.
//!
//! ```
//! # use std::path::Path;
//! # use daystep_replay::Simulation;
//! # use daystep_replay::script::{Checker, Report, Script, ScriptError};
//! fn play<S: Simulation>(path: &Path) -> Result<Report, ScriptError> {
//!     let script = Script::<S>::open(path)?;
//!     let mut world = script.start(None, &serde_json::Value::Null)?;
//!     let plan = script.plan(world.timeline());
//!     let mut checker = Checker::new(plan.checks, |path| world.view(path))?;
//!     for tick in 1..=plan.last_tick {
//!         let events = world.tick(plan.schedule.at(tick));
//!         checker.observe(&events, |path| world.view(path))?;
//!     }
//!     Ok(checker.finish())
//! }
//! ```

mod checker;
mod cursor;
mod de;
mod expectation;
mod include;
mod layers;
mod matcher;
mod pattern;
mod plan;
mod quotes;
mod reader;
mod report;
mod restate;
mod source;
pub mod spell;
mod statement;
mod tally;
mod tree;
mod vocabulary;
mod when;
mod word;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use checker::Checker;
pub use expectation::Checks;
pub use include::{read_bytes, read_file};
pub use plan::Plan;
pub use reader::{Line, Reader};
pub use report::{Failure, Mismatch, Report};
pub use source::{Place, ScriptError};
pub use statement::KEYWORDS;
pub use vocabulary::vocabulary;
pub use when::{When, WhenError};

use crate::{ConfigError, Simulation, flat, text};
use expectation::{Check, Subjects};
use layers::Layers;
use source::{Fault, Site, Sources, Span};
use tree::Node;

const MAX_LINE_BYTES: usize = 1 << 20;

/// A script that has been read, with all that it includes. The default one has no lines.
pub struct Script<S: Simulation> {
    sources: Sources,
    load: Option<PathBuf>,
    config: Vec<Node>,
    /// The times that lines give, after the one for lines at the top that give none.
    moments: Vec<Moment>,
    /// Each with the index of its moment.
    commands: Vec<(usize, Span, S::Command)>,
    /// Each with the indices of its first and last moment.
    checks: Vec<([usize; 2], Site, Check)>,
    snapshot: Option<Subjects>,
}

#[derive(Clone, Copy, PartialEq)]
struct Moment {
    when: When,
    /// The index of the moment that it counts from.
    after: Option<usize>,
}

impl<S: Simulation> Default for Script<S> {
    fn default() -> Self {
        let (sources, load, config, commands, checks, snapshot) = Default::default();
        let moments = vec![Moment { when: When::Tick(1), after: None }];
        Self { sources, load, config, moments, commands, checks, snapshot }
    }
}

impl<S: Simulation> Script<S> {
    /// Reads a script file, in any encoding that [`text::decode`] knows.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ScriptError> {
        let path = path.as_ref();
        let text = File::open(path)
            .and_then(read_bytes)
            .map(|bytes| text::decode(&bytes))
            .map_err(|cause| ScriptError {
                place: None,
                problem: format!("cannot read {}: {cause}", path.display()),
            })?;
        Self::parse(path, text, read_file)
    }

    /// Parses decoded text. Errors name `path`, and the files that lines name lie beside it.
    /// Those that it includes are fetched with `read`, for which [`read_file`] is the usual choice.
    pub fn parse(
        path: &Path,
        text: impl Into<String>,
        read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self, ScriptError> {
        Reader::default().script(path, text, read)
    }

    /// The save that its `load` line names. Load it, and pass it to [`start`](Self::start).
    pub fn save_path(&self) -> Option<&Path> {
        self.load.as_deref()
    }

    /// Whether it has a `snapshot` line.
    pub fn has_snapshot(&self) -> bool {
        self.snapshot.is_some()
    }

    /// The script's own file, then those that it includes.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.paths()
    }

    /// The world to play in: `saved`, else a fresh one. The script's config is merged over that
    /// world's, and `overrides` (part of a config as JSON, or `null`) over both.
    pub fn start(&self, saved: Option<S>, overrides: &Value) -> Result<S, ScriptError> {
        let overrides = overrides.is_object().then(|| Node::from_json(overrides, Span::HOST));
        let changes: Vec<_> = self.config.iter().chain(&overrides).collect();
        let base = saved.as_ref().map_or_else(S::Config::default, |saved| saved.config().clone());
        let config = if changes.is_empty() {
            base
        } else {
            let base = Node::from_json(&flat::config(&base), Span::BASE);
            de::value(Layers::stack(&base, &changes)).map_err(|fault| self.sources.error(fault))?
        };
        let world = match saved {
            Some(world) if changes.is_empty() => Ok(world),
            Some(mut world) => world.reconfigure(config).map(|()| world),
            None => S::new(config),
        };
        world.map_err(|error| self.sources.error(blame(&error, &changes)))
    }
}

/// Points at the last line that set the key at fault.
fn blame(error: &ConfigError, changes: &[&Node]) -> Fault {
    fn find(node: &Node, key: &str) -> Option<Span> {
        let Some(entries) = node.entries().filter(|_| !key.is_empty()) else {
            return Some(node.span);
        };
        entries.iter().rev().find_map(|entry| {
            let (head, rest) = key.split_at_checked(entry.key.len())?;
            let rest = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
            find(&entry.value, entry.is(head).then_some(rest)?)
        })
    }
    let span = changes.iter().rev().find_map(|change| find(change, &error.key));
    Fault::new(span.unwrap_or(Span::BASE), error)
}
