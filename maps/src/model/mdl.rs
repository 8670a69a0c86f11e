//! Reads a text model. People edit these by hand, so counts, letter case, last commas and unknown
//! fields do not matter.

use std::str::FromStr;

use wc3::model::mdl::{Lexer, TokenKind};

use super::{Key, Light, Model, Node, PROPERTIES, Property, Remark, Track};
use crate::notes::{excerpt, line_at};

const MAX_DEPTH: usize = 64;

const INTERPOLATIONS: [(&str, &str); 4] =
    [("DontInterp", "none"), ("Linear", "linear"), ("Hermite", "hermite"), ("Bezier", "bezier")];

/// Words up to a comma or a block: `static Intensity 1,` or `333: { 0, 0, 1 }`.
#[derive(Default)]
struct Entry<'a> {
    offset: usize,
    words: Vec<&'a str>,
    block: Vec<Entry<'a>>,
}

/// A byte offset, and what is wrong there.
type Fault = (usize, String);

pub fn read(text: &str) -> Result<Model, Remark> {
    let model = block(&mut Lexer::new(text), 0).and_then(|entries| model(&entries));
    model.map_err(|(offset, problem)| Remark::at(line_at(text, offset), problem))
}

fn block<'a>(lexer: &mut Lexer<'a>, depth: usize) -> Result<Vec<Entry<'a>>, Fault> {
    let opened = Lexer::position(lexer);
    let (mut entries, mut entry) = (Vec::new(), Entry::default());
    loop {
        let token = lexer.next().transpose().map_err(|e| (e.span.start, e.kind.to_string()))?;
        let (kind, here) = (token.map(|token| token.kind), Lexer::position(lexer));
        match kind {
            Some(TokenKind::Ident(word) | TokenKind::Number(word) | TokenKind::Quoted(word)) => {
                if entry.words.is_empty() {
                    entry.offset = here;
                }
                entry.words.push(word);
                continue;
            }
            Some(TokenKind::Colon | TokenKind::Slot) => continue,
            Some(TokenKind::OpenBrace) if depth == MAX_DEPTH => {
                return Err((here, format!("blocks nest over {MAX_DEPTH} levels")));
            }
            Some(TokenKind::OpenBrace) => entry.block = block(lexer, depth + 1)?,
            Some(TokenKind::CloseBrace) if depth == 0 => {
                return Err((here, "this `}` closes nothing".into()));
            }
            None if depth > 0 => return Err((opened, "this `{` is never closed".into())),
            _ => {}
        }
        // Only a mesh has blocks without a name, and they are most of a large file.
        entries.extend(Some(std::mem::take(&mut entry)).filter(|entry| !entry.words.is_empty()));
        if matches!(kind, None | Some(TokenKind::CloseBrace)) {
            return Ok(entries);
        }
    }
}

fn model(entries: &[Entry]) -> Result<Model, Fault> {
    let top = |name| entries.iter().find(|entry| entry.is(name));
    if top("Version").or(top("Model")).is_none() {
        return Err((0, "this is not a text model: it has no `Version` block".into()));
    }
    let mut model = Model::default();
    if let Some(sequence) = top("Sequences").and_then(|sequences| sequences.field("Anim")) {
        let interval =
            sequence.field("Interval").ok_or_else(|| sequence.fault("has no Interval"))?;
        model.interval = interval.numbers(2)?.try_into().ok();
    }
    for duration in top("GlobalSequences").iter().flat_map(|globals| &globals.block) {
        model.globals.push(duration.number()?);
    }
    for entry in entries {
        if let Some(id) = entry.field("ObjectId") {
            model.nodes.insert(id.number()?, node(entry)?);
        }
    }
    model.light = top("Light").map(light).transpose()?;
    Ok(model)
}

fn node(entry: &Entry) -> Result<Node, Fault> {
    Ok(Node {
        parent: entry.reference("Parent")?,
        rotation: entry.field("Rotation").map(|rotation| track(rotation, 4)).transpose()?,
    })
}

fn light(entry: &Entry) -> Result<Light, Fault> {
    let mut properties =
        PROPERTIES.map(|(.., value)| Property { value: value.into(), track: None });
    for ((_, name, _), property) in PROPERTIES.iter().zip(&mut properties) {
        let width = property.value.len();
        for field in entry.block.iter().filter(|field| field.is(name)) {
            if interpolation(field).is_some() {
                property.track = Some(track(field, width)?.blue_last());
            } else {
                // Unlike a binary model, a text model has its static colours blue first too.
                property.value = field.numbers(width)?.into_iter().rev().collect();
            }
        }
    }
    Ok(Light { node: node(entry)?, properties })
}

fn interpolation(entry: &Entry) -> Option<&'static str> {
    INTERPOLATIONS.iter().find(|(word, _)| entry.field(word).is_some()).map(|&(_, name)| name)
}

fn track(entry: &Entry, width: usize) -> Result<Track, Fault> {
    let interpolation = interpolation(entry).ok_or_else(|| entry.fault("has no interpolation"))?;
    let tangents: &[&str] =
        if matches!(interpolation, "hermite" | "bezier") { &["InTan", "OutTan"] } else { &[] };
    let mut keys = Vec::new();
    for (at, key) in entry.block.iter().enumerate() {
        if key.words[0].starts_with(char::is_alphabetic) {
            continue;
        }
        let mut vectors = vec![key.numbers(width)?];
        for name in tangents {
            let tangent = entry.block[at + 1..].iter().take(2).find(|entry| entry.is(name));
            vectors
                .push(tangent.ok_or_else(|| key.fault(&format!("has no {name}")))?.numbers(width)?);
        }
        keys.push(Key { frame: key.parse(key.words[0])?, vectors });
    }
    Ok(Track { interpolation, global: entry.reference("GlobalSeqId")?, keys })
}

impl Entry<'_> {
    /// The words after any `static`.
    fn named(&self) -> &[&str] {
        let is_static = self.words.len() > 1 && self.words[0].eq_ignore_ascii_case("static");
        &self.words[usize::from(is_static)..]
    }

    fn is(&self, name: &str) -> bool {
        self.named()[0].eq_ignore_ascii_case(name)
    }

    fn field(&self, name: &str) -> Option<&Self> {
        self.block.iter().find(|entry| entry.is(name))
    }

    /// An id, where −1 means none.
    fn reference(&self, name: &str) -> Result<Option<u32>, Fault> {
        let id = self.field(name).map(Self::number::<i64>).transpose()?;
        Ok(id.and_then(|id| id.try_into().ok()).filter(|&id| id != u32::MAX))
    }

    fn number<T: FromStr>(&self) -> Result<T, Fault> {
        Ok(self.numbers(1)?.remove(0))
    }

    /// The `count` numbers that follow the name, bare or in a block.
    fn numbers<T: FromStr>(&self, count: usize) -> Result<Vec<T>, Fault> {
        let words =
            self.named()[1..].iter().chain(self.block.iter().flat_map(|entry| &entry.words));
        let numbers: Vec<T> = words.map(|word| self.parse(word)).collect::<Result<_, _>>()?;
        if numbers.len() != count {
            return Err(self.fault(&format!("has {} values, but needs {count}", numbers.len())));
        }
        Ok(numbers)
    }

    fn parse<T: FromStr>(&self, word: &str) -> Result<T, Fault> {
        word.parse().map_err(|_| self.fault(&format!("cannot be `{}`", excerpt(word))))
    }

    fn fault(&self, problem: &str) -> Fault {
        (self.offset, format!("`{}` {problem}", excerpt(self.named()[0])))
    }
}
