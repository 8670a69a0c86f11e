//! Another build of the same game, which `--against` plays beside this one through the protocol.

use std::fmt;
use std::io::{self, Write};
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, bail, ensure};
use daystep_replay::diff::{self, Change};
use daystep_replay::recording::ShapeChanges;
use daystep_replay::script::is_fresh;
use daystep_replay::text::of_json;
use daystep_replay::{Simulation, Tick, flat, tree};
use serde::Serialize;
use serde_json::{Value, json};

use super::described::Described;
use super::pool::{Lease, Reply};
use super::process::{IS_MUTED, Misbehaviour};
use super::project::Program;
use super::request::{self, Load, SAVED};
use crate::boundary::{AnyCommand, AnyConfig, AnyGame};
use crate::terminal::difference;

pub struct OtherBuild(Described);

/// The first tick that the two builds play differently.
#[derive(Serialize)]
pub struct Comparison {
    pub tick: Tick,
    /// From the other build's value to this one's.
    pub changes: Vec<Change>,
    /// Those that only the other build gives, then those that only this one does.
    pub events: [Vec<Value>; 2],
    /// Whether both give the same events, but in another order.
    pub reordered: bool,
    #[serde(skip)]
    pub their_events: Vec<Value>,
}

/// A world of each build, in the same state so far.
pub struct Pair {
    ours: AnyGame,
    theirs: Lease,
    /// Whether the game has a hash of its own, which stands for a state that is dear to send.
    has_own_hash: bool,
    /// The paths, with `*` for any part, of the fields that are not the same in both versions.
    ignored: Vec<String>,
}

impl OtherBuild {
    /// Starts it. `command` is a binary, or a command with its arguments.
    pub fn start(command: &str) -> Result<Self> {
        let was_muted = IS_MUTED.swap(true, Ordering::Relaxed);
        let started = Program::typed(command).and_then(Described::start);
        IS_MUTED.store(was_muted, Ordering::Relaxed);
        let other = match started {
            Err(error) if error.is::<Misbehaviour>() => bail!(
                "--against: {command} does not speak the protocol. A binary that has no `serve` \
                 command never does: build its source again with today's daystep\n{error}"
            ),
            started => started.context("--against")?,
        };
        let name = AnyGame::identity().name;
        ensure!(
            other.name == name,
            "--against: {command} is the game `{}`, not `{name}`",
            other.name
        );
        Ok(Self(other))
    }

    /// Gives the other build the state of `ours`. If it was `stored`, as a version and a save, that
    /// is what the other build gets, since it may be too old to read today's saves.
    pub fn pair(&self, ours: AnyGame, stored: Option<(u32, &[u8])>) -> Result<Pair> {
        let (mut theirs, save) = (self.0.pool.lease()?, ours.save());
        let mut config = self.0.description.default_config();
        let reply = if stored.is_none() && is_fresh(&ours) {
            // It may not know a setting that is new, so it gets only those that were changed.
            let defaults = flat::config(&AnyConfig::default());
            for (key, value) in flat::config(ours.config()).as_object().into_iter().flatten() {
                if defaults[key] != *value {
                    config[key] = value.clone();
                }
            }
            theirs.begin(&request::new(&config), "new", &config)?
        } else {
            let (version, save) = stored.unwrap_or((AnyGame::identity().format, &save));
            theirs.begin(&Load::of(version, save)?, "load", &config)?
        };
        if let Some(error) = reply.error {
            bail!("{self} refuses the starting state: {}", of_json(&error));
        }
        let state = serde_json::from_str(theirs.state(reply.state, "its start")?.get())?;
        // The two stand for one state, so what differs now is a difference of their versions.
        let ignored = diff::views(&state, &ours.view("")?).into_iter().map(|it| it.path).collect();
        Ok(Pair { has_own_hash: ours.hash() != tree::hash(&save), ours, theirs, ignored })
    }
}

impl Pair {
    /// Leaves out of the comparison the fields that a recording has shown to have changed.
    pub fn ignore(&mut self, shape: &ShapeChanges) {
        let renamed = shape.renamed_fields.iter().flat_map(|(old, new)| [old, new]);
        let others = [&shape.new_fields, &shape.dropped_fields, &shape.migrated_fields];
        self.ignored.extend(others.into_iter().flatten().chain(renamed).cloned());
    }

    /// Plays a tick in both, and compares them.
    pub fn play(&mut self, commands: &[AnyCommand]) -> Result<Option<Comparison>> {
        let mut request = request::tick(commands.iter().map(flat::command));
        request["state"] = (!self.has_own_hash).into();
        self.theirs.request(&request);
        let our_events = Vec::from_iter(self.ours.tick(commands).iter().map(flat::event));
        let tick = self.ours.timeline().tick;
        let asked = format!("tick {tick}");
        let Reply { state, events, hash, .. } = self.theirs.ticked(&asked)?;

        let their_events = events.unwrap_or_default();
        let our_events = without_new_fields(our_events, &their_events);
        let has_same_hash = hash.is_some_and(|hash| hash == diff::hex(&self.ours.hash()));
        let changes = match state {
            _ if has_same_hash => Vec::new(),
            Some(state) => self.changes(&serde_json::from_str(state.get())?)?,
            None => {
                self.theirs.request(&json!({"ask": "state"}));
                let reply: Value = self.theirs.receive(&asked)?;
                self.changes(&reply["state"])?
            }
        };
        let has_same_events = tree::digest(&their_events) == tree::digest(&our_events);
        if has_same_events && changes.is_empty() && (has_same_hash || !self.has_own_hash) {
            return Ok(None);
        }
        let events = diff::unshared(&their_events, &our_events);
        let reordered = events.iter().all(Vec::is_empty) && !has_same_events;
        Ok(Some(Comparison { tick, changes, events, reordered, their_events }))
    }

    fn changes(&self, theirs: &Value) -> Result<Vec<Change>> {
        let ours = self.ours.view("")?;
        let mut changes = diff::views(theirs, &ours);
        changes.retain(|change| {
            !self.ignored.iter().any(|pattern| is_under(&change.path, pattern))
                && ![theirs, &ours].into_iter().any(|view| is_new_field(&change.path, view))
        });
        // What the view does not show is in the stored state, if this build can read theirs.
        if changes.is_empty()
            && self.has_own_hash
            && let Some(saved) = theirs[SAVED].as_str().and_then(request::decode)
            && let Ok(theirs) = AnyGame::reload(&saved)
        {
            changes = diff::fields(&theirs, &self.ours);
        }
        Ok(changes)
    }
}

fn is_under(path: &str, pattern: &str) -> bool {
    let mut parts = path.split('.');
    pattern
        .split('.')
        .all(|wanted| parts.next().is_some_and(|part| wanted == part || wanted == "*"))
}

/// Whether `path` is a named field of the whole, or of a numbered thing, that `view` lacks. Any other
/// key that it lacks may be an entry of a map, which is a real difference.
fn is_new_field(path: &str, view: &Value) -> bool {
    let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
    let is_number = |part: &str| part.parse::<i64>().is_ok();
    let fields = match owner.rsplit('.').next() {
        Some("") => Some(view),
        Some(last) if is_number(last) => view.pointer(&format!("/{}", owner.replace('.', "/"))),
        _ => None,
    };
    !is_number(name) && fields.and_then(Value::as_object).is_some_and(|it| !it.contains_key(name))
}

/// Takes out of our events the fields that theirs of the same name do not have.
fn without_new_fields(mut ours: Vec<Value>, theirs: &[Value]) -> Vec<Value> {
    for (ours, theirs) in ours.iter_mut().zip(theirs).filter(|(a, b)| a["event"] == b["event"]) {
        if let Some(fields) = ours.as_object_mut() {
            fields.retain(|key, _| theirs.get(key).is_some());
        }
    }
    ours
}

impl Comparison {
    pub fn print(&self, out: &mut impl Write, other: &str) -> io::Result<()> {
        let mut lines = vec![format!("{other} at tick {} (old -> now)", self.tick)];
        lines.extend(diff::table(&self.changes));
        lines.extend(difference::one_sided(["old", "now"], &self.events));
        if self.reordered {
            lines.push("the same events, in another order".into());
        }
        if lines.len() == 1 {
            lines.push("no field or event differs".into());
        }
        difference::part(out, "against", &lines)
    }
}

impl fmt::Display for OtherBuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.pool.program.fmt(f)
    }
}

impl Drop for OtherBuild {
    fn drop(&mut self) {
        self.0.pool.empty();
    }
}
