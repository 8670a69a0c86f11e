//! Tells what one line says, in either spelling. It knows no command of the game.

use super::When;
use super::cursor::{Cursor, Within, is_space};
use super::source::{Fault, Span, brief};
use super::tree::{Entry, Kind, Node};
use crate::flat::{COMMAND_TAG, EVENT_TAG};

/// The words that begin a line of a script's own, rather than a command.
pub const KEYWORDS: &[&str] =
    &["config", "let", "expect", "expect_event", "snapshot", "include", "load", "note"];

/// A line's time.
#[derive(Clone, Copy, Debug)]
pub struct At {
    pub when: When,
    /// It counts from the line before.
    pub relative: bool,
    pub span: Span,
}

pub enum Statement {
    Nothing,
    Config(Node),
    Let(Vec<Entry>),
    Command(Node),
    Expect { path: Node, value: Node },
    ExpectEvent { name: Node, fields: Vec<Entry>, count: Option<Node>, until: Option<At> },
    Snapshot { events: Option<Node>, paths: Option<Node> },
    Include(Node),
    Load(Node),
}

impl At {
    pub fn is_start(self) -> bool {
        !self.relative && matches!(self.when, When::Tick(0 | 1) | When::Time(0))
    }

    fn parse(text: &str, span: Span) -> Result<Self, Fault> {
        let length = text.strip_prefix('+');
        let when = length.unwrap_or(text).parse().map_err(|cause| Fault::new(span, cause))?;
        Ok(Self { when, relative: length.is_some(), span })
    }

    fn from_node(node: Node) -> Result<Self, Fault> {
        match node.number()?.and_then(|number| number.whole()) {
            Some(tick) if !node.figure().is_some_and(|text| text.starts_with('+')) => {
                Self::parse(&tick.to_string(), node.span)
            }
            _ => Self::parse(node.figure().unwrap_or_default().trim_start_matches('@'), node.span),
        }
    }
}

impl Cursor<'_> {
    /// `@T` or `@+T`, if the line starts so.
    pub fn time(&mut self) -> Result<Option<At>, Fault> {
        if !self.eat('@') {
            return Ok(None);
        }
        let start = self.offset() - 1;
        let relative = self.eat('+');
        self.peek();
        let number = self.take_while(|c| !is_space(c));
        let mut after = self.clone();
        after.peek();
        let unit = after.take_while(|c| !is_space(c));
        // A unit may stand apart, as in `@10 s`.
        let spaced = (!unit.is_empty()).then(|| [number, " ", unit].concat());
        let spaced = spaced.filter(|spaced| spaced.parse::<When>().is_ok());
        if spaced.is_some() {
            *self = after;
        }
        let text = spaced.as_deref().unwrap_or(number);
        At::parse(text, self.since(start)).map(|at| Some(At { relative, ..at }))
    }

    /// A JSON line, a line that begins with a keyword, or a blank one; `None` for any other.
    pub fn statement(&mut self, at: &mut Option<At>) -> Result<Option<Statement>, Fault> {
        let statement = match self.peek() {
            None => Statement::Nothing,
            // The fence of a script that was pasted from Markdown.
            Some('`') if self.rest().starts_with("```") => return Ok(Some(Statement::Nothing)),
            Some('{') => from_json(self.value(0, Within::Line)?, at)?,
            Some('[') => return Err(self.fault("write one JSON object on each line, with no [ ]")),
            Some(_) => {
                let (start, mut after) = (self.offset(), self.clone());
                let word = after.take_while(|c| !is_space(c) && !matches!(c, '{' | '=' | ':'));
                let Some(keyword) = KEYWORDS.iter().find(|k| k.eq_ignore_ascii_case(word)) else {
                    return Ok(None);
                };
                *self = after;
                if *keyword == "note" {
                    return Ok(Some(Statement::Nothing));
                }
                self.after_keyword(keyword, self.since(start))?
            }
        };
        self.end()?;
        Ok(Some(statement))
    }

    fn after_keyword(&mut self, keyword: &str, span: Span) -> Result<Statement, Fault> {
        let subject = match keyword {
            "expect" => Some(self.name("a path, as in `expect day.night is true`")?),
            "include" | "load" => Some(self.file_name()?),
            _ if self.peek() == Some('{') => Some(self.value(1, Within::Line)?),
            "expect_event" => Some(self.name("the name of an event")?),
            _ => None,
        };
        let mut entries = Vec::new();
        if keyword == "expect" {
            entries.push(Entry::new("is", self.expected_value()?));
        }
        self.fields(0, &mut entries)?;
        let mut fields = Fields(entries);
        fields.take("note")?;
        let subject = subject.unwrap_or_else(|| {
            // The fields are themselves the subject of `config`, `let` and `snapshot`.
            Node { span, kind: Kind::Map(std::mem::take(&mut fields.0)) }
        });
        build(keyword, subject, fields)
    }

    fn expected_value(&mut self) -> Result<Node, Fault> {
        if self.eat('=') {
            self.eat('=');
        } else if !self.eat_keyword("is") {
            return Err(self.fault("expected `is`, as in `expect day.night is true`"));
        }
        if self.peek().is_none() {
            return Err(self.fault("expected a value; one that starts with # goes in quotes"));
        }
        self.value(1, Within::Line)
    }

    /// A backslash in a file's name is never an escape.
    fn file_name(&mut self) -> Result<Node, Fault> {
        let (_, start) = (self.peek(), self.offset());
        match self.quoted(false)? {
            Some(name) => Ok(Node { span: self.since(start), kind: Kind::Quoted(name) }),
            None => self.name("the name of a file"),
        }
    }

    /// The rest of the line, without a `#` comment.
    pub fn uncommented(&self) -> &str {
        let (mut quoted, mut before) = (false, ' ');
        let comment = self.rest().find(|c| {
            let starts = c == '#' && !quoted && is_space(before);
            quoted ^= c == '"' && before != '\\';
            before = if before == '\\' && c == '\\' { '/' } else { c };
            starts
        });
        self.rest()[..comment.unwrap_or(self.rest().len())].trim_end_matches(is_space)
    }
}

fn is_word(node: &Node, word: &str) -> bool {
    node.text().is_some_and(|text| text.eq_ignore_ascii_case(word))
}

fn from_json(line: Node, at: &mut Option<At>) -> Result<Statement, Fault> {
    let span = line.span;
    let mut fields = Fields::of(line)?;
    if let Some(tick) = fields.take("tick")?.filter(|tick| !tick.is_null()) {
        let tick = At::from_node(tick)?;
        if at.replace(tick).is_some() {
            return Err(Fault::new(tick.span, "this line has two times"));
        }
    }
    if let Some(name) = fields.0.iter().find(|entry| entry.is(COMMAND_TAG)) {
        return Ok(Statement::Command(Node { span: name.value.span, kind: Kind::Map(fields.0) }));
    }
    fields.take("note")?;
    for keyword in KEYWORDS {
        if let Some(subject) = fields.take(keyword)? {
            return build(keyword, subject, fields);
        }
    }
    if fields.0.iter().any(|entry| entry.is(EVENT_TAG)) {
        return Err(Fault::new(
            span,
            "this is an event; to expect it, put it under `expect_event`",
        ));
    }
    fields.finish(&[&[COMMAND_TAG, "tick"], KEYWORDS].concat())?;
    Ok(Statement::Nothing)
}

fn build(keyword: &str, subject: Node, mut fields: Fields) -> Result<Statement, Fault> {
    let (statement, known): (_, &[&str]) = match keyword {
        "config" => {
            let span = subject.span;
            (Statement::Config(Node { span, kind: Kind::Map(Fields::of(subject)?.0) }), &[])
        }
        "let" => (Statement::Let(names(subject)?), &[]),
        "include" => (Statement::Include(subject), &[]),
        "load" => (Statement::Load(subject), &[]),
        "snapshot" => (snapshot(subject)?, &[]),
        "expect_event" => (expect_event(subject, &mut fields)?, &["count", "until"]),
        _ => match fields.take("is")? {
            Some(value) => (Statement::Expect { path: subject, value }, &["is"]),
            None => {
                fields.finish(&["is"])?;
                return Err(Fault::new(subject.span, "`expect` needs a value under `is`"));
            }
        },
    };
    fields.finish(known)?;
    Ok(statement)
}

fn names(subject: Node) -> Result<Vec<Entry>, Fault> {
    let Fields(entries) = Fields::of(subject)?;
    let is_bad = |entry: &&Entry| {
        entry.dotted
            || !entry.key.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || ["true", "false", "null"].iter().any(|word| entry.is(word))
    };
    match entries.iter().find(is_bad) {
        Some(bad) => {
            let problem = "a name starts with a letter, has no dot, and is not true, false or null";
            Err(Fault::new(bad.key_span, problem))
        }
        None => Ok(entries),
    }
}

fn snapshot(subject: Node) -> Result<Statement, Fault> {
    let mut fields =
        if is_word(&subject, "true") { Fields(Vec::new()) } else { Fields::of(subject)? };
    let (events, paths) = (fields.take("events")?, fields.take("paths")?);
    fields.finish(&["events", "paths"])?;
    Ok(Statement::Snapshot { events, paths })
}

fn expect_event(subject: Node, rest: &mut Fields) -> Result<Statement, Fault> {
    let count = rest.take("count")?;
    let until = rest.take("until")?.map(At::from_node).transpose()?;
    if subject.entries().is_none() {
        let fields = std::mem::take(&mut rest.0);
        return Ok(Statement::ExpectEvent { name: subject, fields, count, until });
    }
    let span = subject.span;
    let mut fields = Fields::of(subject)?;
    let name = fields.take(EVENT_TAG)?.ok_or_else(|| Fault::new(span, "this needs an `event`"))?;
    Ok(Statement::ExpectEvent { name, fields: fields.0, count, until })
}

/// The fields of a line that nothing has taken yet.
struct Fields(Vec<Entry>);

impl Fields {
    fn of(node: Node) -> Result<Self, Fault> {
        match node.kind {
            Kind::Map(entries) => Ok(Self(entries)),
            _ => Err(Fault::new(node.span, "expected an object")),
        }
    }

    fn take(&mut self, key: &str) -> Result<Option<Node>, Fault> {
        let mut found = self.0.extract_if(.., |entry| entry.is(key));
        match (found.next(), found.next()) {
            (_, Some(second)) => Err(twice(&second)),
            (first, None) => Ok(first.map(|entry| entry.value)),
        }
    }

    fn finish(&self, known: &[&str]) -> Result<(), Fault> {
        let unknown = |entry: &Entry| Fault::unknown(entry.key_span, "field", &entry.key, known);
        self.0.first().map(unknown).map_or(Ok(()), Err)
    }
}

pub fn twice(entry: &Entry) -> Fault {
    Fault::new(entry.key_span, format_args!("`{}` is given twice", brief(&entry.key)))
}
