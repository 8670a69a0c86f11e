//! Turns lines into a [`Script`], following `include`.

use std::io;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::cursor::{Cursor, Names};
use super::expectation::{Check, Checks};
use super::include::{Files, beside};
use super::source::{Fault, ScriptError, Site, Source, Span};
use super::statement::{At, Statement};
use super::tree::{Entry, Node};
use super::vocabulary::variants;
use super::{MAX_LINE_BYTES, Moment, Script, When, de};
use crate::{Expansion, NameCounts, Simulation, Tick, Timeline};

/// The uses of names may stand for this much text, and [`GROWTH`] times the script's own. So a
/// short script cannot fill the memory by naming a long list over and over.
const SPARE_BYTES: usize = 16 << 20;
const GROWTH: usize = 16;

/// Reads scripts and single lines, and remembers their `let` names from one to the next.
pub struct Reader<S> {
    names: Names,
    counts: NameCounts,
    supplied: Vec<Entry>,
    /// How much more text the uses of names may stand for.
    spare_bytes: usize,
    game: PhantomData<fn() -> S>,
}

/// What one line at a console asks for. A `tick` of `None` means that the line gave no time.
#[derive(Debug)]
#[non_exhaustive]
pub enum Line<C> {
    /// A blank line, a comment or a `let`.
    Nothing,
    /// Commands to play.
    Commands {
        /// When.
        tick: Option<Tick>,
        /// In order.
        commands: Vec<C>,
    },
    /// A view path to print.
    Show {
        /// After which tick.
        tick: Option<Tick>,
        /// The path.
        path: String,
    },
    /// An expectation, for [`Checker::add`](super::Checker::add). With no time, `expect` is of the
    /// current tick and `expect_event` of the next.
    Checks(Checks),
}

impl<S> Default for Reader<S> {
    fn default() -> Self {
        let (names, counts, supplied) = Default::default();
        Self { names, counts, supplied, spare_bytes: SPARE_BYTES, game: PhantomData }
    }
}

impl<S: Simulation> Reader<S> {
    /// From now on, a command that has `field` and leaves it out gets `value`.
    pub fn supply(&mut self, field: &str, value: impl Into<Value>) {
        self.supplied.retain(|entry| !entry.is(field));
        self.supplied.push(Entry::new(field, Node::from_json(&value.into(), Span::HOST)));
    }

    /// As [`Script::parse`].
    pub fn script(
        &mut self,
        path: &Path,
        text: impl Into<String>,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Script<S>, ScriptError> {
        let mut script = Script::default();
        let mut files = Files::new(&mut read, path);
        let outcome = self.file(&mut script, &mut files, path, text.into(), 0);
        outcome.map_err(|fault| script.sources.error(fault))?;
        Ok(script)
    }

    /// Reads one line, in either spelling, for a world at `now`, from which `@+T` counts.
    pub fn line(&mut self, text: &str, now: Timeline) -> Result<Line<S::Command>, ScriptError> {
        let mut script = Script::<S>::default();
        script.moments[0].when = When::Tick(now.tick);
        let source = script.sources.add(Path::new("console"), text.replace(['\r', '\n'], " "));
        let mut moment = 0;
        let outcome = self.read_line(&mut script, &source, &source.text, 0, &mut moment);
        let include = outcome.map_err(|fault| script.sources.error(fault))?;
        let is_setup = !script.config.is_empty() || script.load.is_some();
        if is_setup || include.is_some() || script.snapshot.is_some() {
            let site = Site(source, Span { line: 0, start: 0, end: text.len() });
            return Err(site.error("config, include, load and snapshot belong in a script file"));
        }
        Ok(script.into_line(moment, now))
    }

    fn file(
        &mut self,
        script: &mut Script<S>,
        files: &mut Files,
        path: &Path,
        text: String,
        mut moment: usize,
    ) -> Result<(), Fault> {
        let source = script.sources.add(path, text);
        let mut start = source.base;
        for line in source.text.split('\n') {
            if let Some(name) = self.read_line(script, &source, line, start, &mut moment)? {
                let path = beside(path, &name)?;
                let text = files.enter(&path).map_err(|cause| Fault::new(name.span, cause))?;
                self.file(script, files, &path, text, moment)?;
                files.leave();
            }
            start += line.len() + 1;
        }
        Ok(())
    }

    /// Adds a line to `script`, or gives the name of the file that it includes.
    fn read_line(
        &mut self,
        script: &mut Script<S>,
        source: &Arc<Source>,
        text: &str,
        line: usize,
        moment: &mut usize,
    ) -> Result<Option<Node>, Fault> {
        if text.len() > MAX_LINE_BYTES {
            let problem = "this line is past the limit of 1 MiB";
            return Err(Fault::new(Span { line, start: 0, end: 1 }, problem));
        }
        let mut cursor = Cursor::new(text, line, &self.names);
        let mut at = cursor.time()?;
        let statement = cursor.statement(&mut at)?;
        *moment = at.map_or(*moment, |at| script.add_moment(at, *moment));
        let statement = match statement {
            Some(statement) => statement,
            None if expand(script, source, &cursor, *moment, &mut self.counts)? => return Ok(None),
            None => Statement::Command(cursor.whole_call(variants::<S::Command>())?),
        };
        let named_bytes = cursor.length - text.len();
        let spare_bytes = self.spare_bytes.saturating_add(GROWTH * text.len());
        self.spare_bytes = spare_bytes.checked_sub(named_bytes).ok_or_else(|| {
            let problem = "written out, names are past the limit of 16 MiB and 16 times the script";
            Fault::new(cursor.since(0), problem)
        })?;
        match statement {
            Statement::Include(name) => return Ok(Some(name)),
            Statement::Let(entries) => self.name_values(entries, named_bytes),
            Statement::Command(call) => {
                script.commands.push((*moment, call.span, de::command(&call, &self.supplied)?));
            }
            Statement::Config(_) | Statement::Load(_) if at.is_some_and(|at| !at.is_start()) => {
                let problem = "this line holds from the start, so it takes no time";
                return Err(Fault::new(at.map_or(cursor.since(0), |at| at.span), problem));
            }
            other => script.add(other, *moment, source)?,
        }
        Ok(None)
    }

    /// `named_bytes` is how much text the names that the values use stand for.
    fn name_values(&mut self, entries: Vec<Entry>, named_bytes: usize) {
        self.names.extend(entries.into_iter().map(|Entry { key, value, .. }| {
            let bytes = value.span.end - value.span.start + named_bytes;
            (key, (value, bytes))
        }));
    }
}

/// Offers a line to the game's own syntax, and says whether that took it.
fn expand<S: Simulation>(
    script: &mut Script<S>,
    source: &Arc<Source>,
    cursor: &Cursor,
    moment: usize,
    counts: &mut NameCounts,
) -> Result<bool, Fault> {
    let (text, here) = (cursor.uncommented(), cursor.since(cursor.offset()));
    let part = |start: usize, end: usize| Span {
        start: here.start.saturating_add(start),
        end: here.start.saturating_add(end),
        ..here
    };
    let span = part(0, text.len());
    match S::expand_line(text, counts) {
        None => return Ok(false),
        Some(Err(error)) => return Err(Fault::new(part(error.span.start, error.span.end), error)),
        Some(Ok(Expansion::Commands(commands))) => {
            script.commands.extend(commands.into_iter().map(|command| (moment, span, command)));
        }
        Some(Ok(Expansion::Show(path))) => {
            script.checks.push(([moment; 2], Site(source.clone(), span), Check::Show { path }));
        }
    }
    Ok(true)
}

impl<S: Simulation> Script<S> {
    /// Takes in a statement that needs nothing from the reader.
    fn add(
        &mut self,
        statement: Statement,
        moment: usize,
        source: &Arc<Source>,
    ) -> Result<(), Fault> {
        let site = |node: &Node| Site(source.clone(), node.span);
        match statement {
            Statement::Config(settings) => self.config.push(settings),
            Statement::Load(name) if self.load.is_some() => {
                return Err(Fault::new(name.span, "a script loads only one save"));
            }
            Statement::Load(name) => self.load = Some(beside(&source.path, &name)?),
            Statement::Expect { path, value } => {
                self.checks.push(([moment; 2], site(&path), Check::value(&path, value)?));
            }
            Statement::ExpectEvent { name, fields, count, until } => {
                let check = Check::events::<S>(&name, fields, count.as_ref())?;
                let until = until.map_or(moment, |until| self.add_moment(until, moment));
                self.checks.push(([moment, until], site(&name), check));
            }
            Statement::Snapshot { events, paths } => {
                self.snapshot.get_or_insert_default().add::<S>(events, paths, source)?;
            }
            Statement::Nothing
            | Statement::Let(_)
            | Statement::Command(_)
            | Statement::Include(_) => {}
        }
        Ok(())
    }

    fn add_moment(&mut self, at: At, before: usize) -> usize {
        let moment = Moment { when: at.when, after: at.relative.then_some(before) };
        // The first stands for lines with no time, which name no tick.
        if self.moments[1..].last() != Some(&moment) {
            self.moments.push(moment);
        }
        self.moments.len() - 1
    }
}
